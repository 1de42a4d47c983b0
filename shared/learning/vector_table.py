"""Vectors of unit length by name, in one matrix, so that comparing with them all is a single product."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]


class VectorTable:
    def __init__(self, vectors: Mapping[str, Vector] | None = None) -> None:
        self._rows: dict[str, int] = {}
        self._names: list[str] = []
        self._matrix: Vector = np.empty((0, 0), np.float32)  # with room for more rows than are used
        for name, vector in (vectors or {}).items():
            self[name] = vector

    def __setitem__(self, name: str, vector: Vector) -> None:
        if name not in self._rows:
            self._rows[name] = len(self._names)
            self._names.append(name)
            if len(self._names) > len(self._matrix):
                self._matrix = np.resize(self._matrix, (2 * len(self._names), len(vector)))
        self._matrix[self._rows[name]] = vector

    def cosines(self, vector: Vector) -> dict[str, float]:
        return dict(zip(self._names, self._products(vector).tolist(), strict=True))

    def nearest(self, vector: Vector, centre: Vector, count: int) -> dict[str, Vector]:
        """Returns those that are nearest to the vector as seen from the centre, the nearest first."""
        seen = vector - centre
        lengths = np.sqrt(np.maximum(1 - 2 * self._products(centre) + centre @ centre, 1e-9))
        best = np.argsort((centre @ seen - self._products(seen)) / lengths, kind="stable")[:count]
        return {self._names[row]: self._matrix[row] for row in best}

    def _products(self, vector: Vector) -> Vector:
        return self._matrix[: len(self._names)].reshape(-1, len(vector)) @ vector
