"""A segment: some of a project's vectors in an immutable FAISS index."""

import os
import zlib
from functools import cached_property
from pathlib import Path
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from ...embedding.encoders import Vectors
from .checksums import is_intact

Ints = NDArray[np.int64]

# From this size on, a 4-bit product code picks the candidates that the 8-bit vectors then score.
COARSE_FROM = 8_192
_TRAINING_VECTORS = 2_048

faiss.omp_set_num_threads(1)


class Segment:
    """An index whose rows are ordered by record, so that a record's chunks are neighbours."""

    def __init__(self, index: Any) -> None:
        self._index = index  # owns all below
        inner = faiss.downcast_index(index.index)
        refined = isinstance(inner, faiss.IndexRefine)
        self._fine = faiss.downcast_index(inner.refine_index) if refined else inner
        self._coarse = faiss.downcast_index(inner.base_index) if refined else None
        self.owners: Ints = faiss.vector_to_array(index.id_map)
        size = self._fine.codes.size()
        self._codes = faiss.rev_swig_ptr(self._fine.codes.data(), size).reshape(len(self.owners), -1)
        least, spread = faiss.vector_to_array(self._fine.sq.trained).reshape(2, -1)
        self._step, self._zero = spread / 255, least + spread / 510

    @classmethod
    def build(cls, owners: Ints, stored: NDArray[np.float16]) -> "Segment":
        order = np.argsort(owners, kind="stable")
        vectors = stored[order].astype(np.float32)
        dimensions = vectors.shape[1]
        inner = faiss.IndexScalarQuantizer(
            dimensions, faiss.ScalarQuantizer.QT_8bit, faiss.METRIC_INNER_PRODUCT
        )
        inner.train(np.stack([vectors.min(axis=0) - 1e-6, vectors.max(axis=0) + 1e-6]))
        if len(vectors) >= COARSE_FROM and dimensions % 2 == 0:
            coarse = faiss.IndexPQFastScan(dimensions, dimensions // 2, 4, faiss.METRIC_INNER_PRODUCT)
            coarse.pq.cp.niter = 8
            coarse.train(vectors[:: len(vectors) // _TRAINING_VECTORS])
            inner = faiss.IndexRefine(coarse, inner)
        index = faiss.IndexIDMap(inner)
        index.add_with_ids(vectors, owners[order])
        return cls(index)

    @classmethod
    def load(cls, path: Path, checksum: int) -> "Segment":
        """Reads a segment. It raises OSError if the file is missing or is not what was written."""
        if not is_intact(path, checksum):
            raise OSError(f"{path.name} is missing or damaged")
        with path.open("rb") as file:
            return cls(faiss.read_index(faiss.PyCallbackIOReader(file.read)))

    def save(self, path: Path) -> int:
        """Writes the segment, and returns the file's checksum."""
        content = faiss.serialize_index(self._index)
        with path.open("wb") as file:
            file.write(content)
            os.fsync(file.fileno())
        return zlib.crc32(content)

    @cached_property
    def mean(self) -> Vectors:
        sample = np.arange(0, len(self.owners), 1 + len(self.owners) // _TRAINING_VECTORS)
        return np.asarray(self._fine.reconstruct_batch(sample).mean(axis=0), np.float32)

    def nearest(
        self, query: Vectors, count: int, share: float, allowed: NDArray[np.bool_] | None
    ) -> tuple[Ints, Vectors]:
        """Returns the records of the best rows, among those allowed, and their inner products.

        `count` is wanted from all segments together, of whose vectors this one holds `share`.
        """
        faiss.omp_set_num_threads(1)  # it holds for one thread only, and each lane has its own
        passing = 1.0 if allowed is None else float(allowed.mean())
        if self._coarse is not None and passing > 0.2:
            rows = self._coarse.search(query[None], int(count * (1 + share) / passing))[1][0]
            rows = rows[rows >= 0]
            rows = rows if allowed is None else rows[allowed[rows]]
            return self.owners[rows], self.products(rows, query)
        parameters = None
        if allowed is not None:  # an exact scan, so that a narrow filter misses nothing
            bits = np.packbits(allowed, bitorder="little")
            parameters = faiss.SearchParameters(sel=faiss.IDSelectorBitmap(bits))
        scores, rows = self._fine.search(query[None], min(count, len(self.owners)), params=parameters)
        return self.owners[rows[rows >= 0]], scores[rows >= 0]

    def rows_of(self, seqs: Ints) -> tuple[Ints, Ints]:
        """Returns the rows of these records' chunks, and for each row its record's position in `seqs`."""
        first = np.searchsorted(self.owners, seqs)
        counts = np.searchsorted(self.owners, seqs, side="right") - first
        positions = np.repeat(np.arange(len(seqs)), counts)
        return np.arange(len(positions)) + (first - np.cumsum(counts) + counts)[positions], positions

    def products(self, rows: Ints, probes: Vectors) -> Vectors:
        """Returns inner products straight from the 8-bit codes, several times faster than decoding them."""
        return np.asarray(
            self._codes[rows].astype(np.float32) @ (probes.T * self._step).T + self._zero @ probes
        )
