"""The examples as a matrix to fit on. A sentence has few of the cues, so those columns are sparse."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]


class Features:
    """The dense columns, then the sparse ones. Every row and every sparse column must have an entry."""

    def __init__(self, dense: Matrix, columns: Sequence[Sequence[int]], values: Sequence[float]) -> None:
        """For each row, `columns` lists its sparse columns, and `values` holds the one value of them all."""
        self._dense = dense
        self._values = np.array(values, np.float32)[:, None]
        self._columns = np.concatenate(columns)
        rows = np.repeat(np.arange(len(columns)), [len(each) for each in columns])
        self._row_starts = np.unique(rows, return_index=True)[1]
        by_column = np.argsort(self._columns, kind="stable")
        self._rows = rows[by_column]
        self._column_starts = np.unique(self._columns[by_column], return_index=True)[1]
        self.width = dense.shape[1] + len(self._column_starts)

    def times(self, weights: Matrix) -> Matrix:
        dense, sparse = np.split(weights, [self._dense.shape[1]])
        return self._dense @ dense + _sums(sparse, self._columns, self._row_starts) * self._values

    def transposed_times(self, errors: Matrix) -> Matrix:
        sparse = _sums(errors * self._values, self._rows, self._column_starts)
        return np.vstack([(errors.T @ self._dense).T, sparse])


def _sums(table: Matrix, picks: NDArray[np.intp], starts: NDArray[np.intp]) -> Matrix:
    # Along the last axis, where numpy is several times faster.
    sums: Matrix = np.add.reduceat(np.ascontiguousarray(table.T).take(picks, axis=1), starts, axis=1).T
    return sums
