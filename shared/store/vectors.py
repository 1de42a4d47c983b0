"""Vectors in SQLite: the cache by content hash, and each record's chunks (the table `pieces`)."""

import json
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ..model.memory_types import STATEMENT_TYPES
from .database import IN_LIST, Database, get_meta, scalar, set_meta
from .queues import queue_for_embedding

STORED_AS = np.dtype("<f2")
# A condition on the chunk `p` of `:project`. A candidate's vectors are in the store, and not in the index.
SEARCHED = """p.seq NOT IN (SELECT seq FROM records INDEXED BY records_by_kind
    WHERE kind = 'memory' AND project = :project AND state = 'candidate')"""


def current_model(db: Database) -> str | None:
    return get_meta(db, "model")


def switch_model(db: Database, model: str) -> None:
    """Deletes the old model's vectors and queues every record, since those of two models never mix."""
    db.execute("DELETE FROM segments")
    db.execute("DELETE FROM pieces")
    db.execute("DELETE FROM embeddings WHERE model != ?", (model,))
    db.execute("UPDATE stretches SET vector = NULL")
    db.execute(
        "INSERT OR IGNORE INTO undivided SELECT DISTINCT session FROM stretches JOIN records ON id = opener"
    )
    queue_for_embedding(db, None, urgent=False)
    set_meta(db, "model", model)


def cached_embeddings(db: Database, model: str, hashes: Iterable[bytes]) -> dict[bytes, int]:
    """Returns the ids of the vectors that are stored for these texts, by hash."""
    query = "SELECT id FROM embeddings WHERE model = ? AND hash = ?"
    return {key: found for key in hashes if (found := scalar(db, query, model, key))}


def attach_chunks(
    db: Database, model: str, seq: int, hashes: Sequence[bytes], fresh: Mapping[bytes, bytes]
) -> bool:
    """Gives a queued record its vectors, from `fresh` or the cache. Returns False if any is missing."""
    if not scalar(db, "SELECT count(*) FROM embed_queue WHERE seq = ?", seq):
        return True  # forgotten meanwhile, so its vectors are not kept either
    known = cached_embeddings(db, model, hashes)
    if any(key not in known and key not in fresh for key in hashes):
        return False
    for key in dict.fromkeys(hashes):
        insert = "INSERT INTO embeddings (model, hash, vector) VALUES (?, ?, ?) RETURNING id"
        embedding = known.get(key) or scalar(db, insert, model, key, fresh[key])
        db.execute(
            "INSERT INTO pieces (project, seq, embedding) SELECT project, seq, ? FROM records WHERE seq = ?",
            (embedding, seq),
        )
    db.execute("DELETE FROM embed_queue WHERE seq = ?", (seq,))
    return True


def read_chunks(
    db: Database, project: int, after: int, last: int
) -> tuple[NDArray[np.int64], NDArray[np.float16]]:
    """Returns the records and vectors of a project's searched chunks in a range of ids."""
    rows = db.execute(
        f"""SELECT p.seq, e.vector FROM pieces p JOIN embeddings e ON e.id = p.embedding
        WHERE p.project = :project AND p.id > :after AND p.id <= :last AND {SEARCHED}""",
        {"project": project, "after": after, "last": last},
    ).fetchall()
    vectors = np.frombuffer(b"".join(row[1] for row in rows), STORED_AS)
    return np.array([row[0] for row in rows], np.int64), vectors.reshape(len(rows) or 1, -1)


def statement_vectors(db: Database, project: int, model: str) -> dict[str, NDArray[np.float32]]:
    """Returns a vector for each embedded statement in a scope, current or a candidate, by its id."""
    rows = db.execute(
        f"""SELECT r.id, e.vector FROM records r JOIN pieces p USING (seq)
        JOIN embeddings e ON e.id = p.embedding
        WHERE r.kind = 'memory' AND r.project = ? AND r.type {IN_LIST} AND +e.model = ?""",
        (project, json.dumps(STATEMENT_TYPES), model),
    )
    return {record_id: np.frombuffer(vector, STORED_AS).astype(np.float32) for record_id, vector in rows}


def vectors_by_seq(db: Database, seqs: Iterable[int]) -> dict[int, NDArray[np.float32]]:
    """Returns a vector for each of these wordings that has one."""
    query = f"SELECT seq, vector FROM pieces JOIN embeddings e ON e.id = embedding WHERE seq {IN_LIST}"
    rows = db.execute(query, (json.dumps(list(seqs)),))
    return {seq: np.frombuffer(vector, STORED_AS).astype(np.float32) for seq, vector in rows}


def vectors_by_id(db: Database, ids: Iterable[str]) -> dict[str, NDArray[np.float32]]:
    """Returns the vector of the first chunk of each of these records that has one."""
    query = f"""SELECT r.id, vector FROM records r JOIN embeddings e
        ON e.id = (SELECT embedding FROM pieces WHERE seq = r.seq ORDER BY id LIMIT 1) WHERE r.id {IN_LIST}"""
    rows = db.execute(query, (json.dumps(list(ids)),))
    return {record_id: np.frombuffer(vector, STORED_AS).astype(np.float32) for record_id, vector in rows}


def outcome_vectors(db: Database, stretches: Iterable[str]) -> dict[str, NDArray[np.float32]]:
    """Returns the vector of each of these stretches that has one."""
    query = f"SELECT opener, vector FROM stretches WHERE opener {IN_LIST} AND vector IS NOT NULL"
    rows = db.execute(query, (json.dumps(list(stretches)),))
    return {opener: np.frombuffer(vector, STORED_AS).astype(np.float32) for opener, vector in rows}
