"""The vector index, on SQLite and FAISS without the stack."""

import numpy as np
import pytest

from afterword.shared.search.vectors.reader import VectorReader
from afterword.shared.search.vectors.segments import COARSE_FROM
from afterword.shared.search.vectors.writer import SEAL_FROM, SegmentWriter
from afterword.shared.store.database import open_database, transaction
from afterword.shared.store.records import insert_record
from afterword.shared.store.vectors import STORED_AS, attach_chunks

DIMENSIONS = 64


class Store:
    def __init__(self, folder):
        self.db, self.folder = open_database(folder / "store.db"), folder / "vectors"
        self.writer = SegmentWriter(self.folder, self.db)
        self.writer.drop_damaged()
        self.damage = []
        self.reader = VectorReader(self.folder, [0], self.damage.append)
        self.vectors = np.empty((0, DIMENSIONS), np.float32)  # row n is the record with seq n + 1
        self._random = np.random.default_rng(0)

    def add(self, count):
        vectors = self._random.normal(size=(count, DIMENSIONS)).astype(np.float32)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        common = {"project": 0, "kind": "memory", "type": "note", "time": 0, "importance": 1, "title": ""}
        with transaction(self.db):
            for seq, vector in enumerate(vectors, len(self.vectors) + 1):
                insert_record(self.db, urgent=False, id=str(seq), text="x", **common)
                attach_chunks(
                    self.db, "m", seq, [b"%d" % seq], {b"%d" % seq: vector.astype(STORED_AS).tobytes()}
                )
        self.vectors = np.concatenate([self.vectors, vectors])
        while self.writer.seal_one():
            pass
        self.reader.refresh(self.db)

    def files(self):
        return set(self.folder.iterdir())

    def recall(self, allowed=None):
        seqs = np.arange(1, len(self.vectors) + 1)
        seqs = seqs if allowed is None else seqs[allowed(seqs)]
        shares = []
        for query in self.vectors[:: len(self.vectors) // 20]:
            exact = seqs[np.argsort(-self.vectors[seqs - 1] @ query)[:10]]
            shares.append(np.isin(exact, self.reader.nearest(query, 100, allowed)[0][:10]).mean())
        return np.mean(shares)


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path)


def test_search_agrees_with_an_exact_scan_with_and_without_filters(store):
    for count in (COARSE_FROM, SEAL_FROM, 30):
        store.add(count)
    assert len(store.reader.segments) == 3
    for allowed in (None, lambda seqs: seqs % 2 == 0, lambda seqs: seqs % 200 == 0):
        assert store.recall(allowed) >= 0.97


def test_new_vectors_neither_rewrite_nor_reload_a_large_segment(store):
    store.add(4 * SEAL_FROM)
    files, [large] = store.files(), store.reader.segments
    for count in (1, SEAL_FROM):
        store.add(count)
        assert files <= store.files() and store.reader.segments[0] is large
        assert store.reader.nearest(store.vectors[-1], 1, None)[0].tolist() == [len(store.vectors)]


def test_segments_merge_so_that_they_stay_few(store):
    for _ in range(8):
        store.add(SEAL_FROM)
    assert len(store.files()) == 1


def test_centred_similarity_is_the_cosine_seen_from_the_centre(store):
    store.add(50)
    centre, query = store.vectors[:3].mean(axis=0), store.vectors[7]
    shifted = store.vectors - centre
    shifted /= np.linalg.norm(shifted, axis=1, keepdims=True)
    found = store.reader.similarities(query, centre[None], np.array([2, 8, 30, 999]))[:, 0]
    assert found[:3] == pytest.approx(shifted[[1, 7, 29]] @ shifted[7], abs=0.01)
    assert np.isnan(found[3])


@pytest.mark.parametrize("content", [None, b"", b"\0" * 4096])
def test_a_damaged_segment_is_read_from_the_store_and_built_again(store, content):
    store.add(SEAL_FROM)
    [file] = store.files()
    file.unlink() if content is None else file.write_bytes(content)
    store.reader = VectorReader(store.folder, [0], store.damage.append)
    store.reader.refresh(store.db)
    assert store.damage and store.recall() >= 0.97
    assert store.writer.drop_damaged() == 1 and store.writer.seal_one()
    assert len(store.files() - {file}) == 1
