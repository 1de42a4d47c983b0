"""Searching the vectors of some projects: their sealed segments, and the newest ones from SQLite."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...embedding.encoders import Vectors
from ...store.database import Database, scalar
from ...store.vectors import read_chunks
from .segments import Ints, Segment


class VectorReader:
    def __init__(self, folder: Path, projects: list[int], on_damage: Callable[[str], None]) -> None:
        self._folder, self._projects, self._on_damage = folder, projects, on_damage
        self._loaded: dict[object, Segment] = {}

    @property
    def segments(self) -> list[Segment]:
        return list(self._loaded.values())

    def refresh(self, db: Database) -> None:
        """Follows the store, and loads only the segments that are new."""
        current: dict[object, Segment | None] = {}
        for project in self._projects:
            after = 0
            for row in db.execute("SELECT * FROM segments WHERE project = ? ORDER BY last_piece", (project,)):
                file, after = row["file"], row["last_piece"]
                try:
                    current[file] = self._loaded.get(file) or Segment.load(
                        self._folder / file, row["checksum"]
                    )
                except OSError as error:
                    self._on_damage(str(error))
                    current[file] = _from_store(db, project, row["after_piece"], after)
            last = scalar(db, "SELECT max(id) FROM pieces WHERE project = ?", project)
            if last > after:
                tail = (project, after, last)
                current[tail] = self._loaded.get(tail) or _from_store(db, *tail)
        self._loaded = {key: segment for key, segment in current.items() if segment}

    def centre(self, prior: Vectors, prior_weight: int) -> Vectors:
        """Returns the mean vector, drawn toward `prior` while there are few."""
        total = sum((each.mean * len(each.owners) for each in self.segments), prior * prior_weight)
        count = prior_weight + sum(len(each.owners) for each in self.segments)
        return np.asarray(total / count, np.float32)

    def nearest(
        self, query: Vectors, count: int, allow: Callable[[Ints], NDArray[np.bool_]] | None
    ) -> tuple[Ints, Vectors]:
        """Returns the records of about the best `count` chunks, each scored by its best, best first."""
        total = sum(len(each.owners) for each in self.segments)
        found = [
            each.nearest(query, count, len(each.owners) / total, allow(each.owners) if allow else None)
            for each in self.segments
        ]
        if not found:
            return np.empty(0, np.int64), np.empty(0, np.float32)
        seqs, scores = (np.concatenate(column) for column in zip(*found, strict=True))
        best = np.argsort(-scores, kind="stable")[:count]
        best = best[np.sort(np.unique(seqs[best], return_index=True)[1])]
        return seqs[best], scores[best]

    def similarities(self, query: Vectors, centres: Vectors, seqs: Ints) -> Vectors:
        """Returns the cosine of each record's best chunk as seen from each centre, or NaN if it has none.

        Centring removes what all texts share, which differs from model to model and says nothing.
        """
        best = np.full((len(seqs), len(centres)), np.nan, np.float32)
        shifted = query - centres
        shifted /= np.linalg.norm(shifted, axis=1, keepdims=True) + 1e-9
        probes = np.concatenate([shifted, centres]).T
        found = [(each, *each.rows_of(seqs)) for each in self.segments]
        if found := [each for each in found if len(each[1])]:
            products = np.concatenate([segment.products(rows, probes) for segment, rows, _ in found])
            along, toward = np.hsplit(products, 2)
            # |v - c| follows from v·c, since |v| is 1.
            lengths = np.sqrt(np.maximum(1 - 2 * toward + np.sum(centres**2, axis=1), 1e-6))
            cosines = (along - np.sum(shifted * centres, axis=1)) / lengths
            np.fmax.at(best, np.concatenate([positions for _, _, positions in found]), cosines)
        return best


def _from_store(db: Database, project: int, after: int, last: int) -> Segment | None:
    owners, vectors = read_chunks(db, project, after, last)
    return Segment.build(owners, vectors) if len(owners) else None
