"""What is still undone, and what could not be done. Later stages work from these, not from jobs."""

import json
import time
from dataclasses import dataclass

from ..embedding.chunks import NOT_EMBEDDED
from .database import Database, first_column, scalar, set_meta

PURGE_KEY = "purge_due"  # in `meta`, until the index worker has erased the bytes
REBUILD_KEY = "rebuild_due"  # in `meta`, until the index worker has begun
SET_ASIDE_KEPT = 1_000
_NOT_EMBEDDED = ", ".join(f"'{each}'" for each in NOT_EMBEDDED)


@dataclass(frozen=True, kw_only=True)
class IndexTask:
    """A wording to index, or a receipt to send once all before it is searchable."""

    id: int
    urgent: bool
    queued_at: float
    seq: int | None
    reply_key: str  # empty, like the reply, unless it is a receipt
    reply: str  # JSON


@dataclass(frozen=True, kw_only=True)
class SetAsideRow:
    """An event or a task that a stage could not process."""

    key: str
    time: float
    stage: str
    reason: str
    payload: str
    arrival: str | None  # JSON: for a hook's payload, the event that says how and when it came


def queue_for_index(db: Database, seq: int | None, *, urgent: bool) -> None:
    """Queues a wording. With None, the index worker only looks at what `meta` asks of it."""
    db.execute(
        "INSERT INTO index_queue (seq, urgent, queued_at) VALUES (?, ?, ?)", (seq, urgent, time.time())
    )


def queue_receipt(db: Database, reply_key: str, reply: object, *, urgent: bool) -> None:
    """Queues a reply, which is sent once all that was queued before it is searchable."""
    db.execute(
        "INSERT INTO index_queue (reply_key, reply, urgent, queued_at) VALUES (?, ?, ?, ?)",
        (reply_key, json.dumps(reply), urgent, time.time()),
    )


def queue_all_for_index(db: Database) -> None:
    """Queues every current record, newest first, since recent work is asked for while the index fills."""
    db.execute("DELETE FROM index_queue WHERE seq IS NOT NULL")
    db.execute(
        """INSERT INTO index_queue (seq, urgent, queued_at)
        SELECT seq, 0, ? FROM records WHERE state = 'current' ORDER BY time DESC""",
        (time.time(),),
    )


def request_rebuild(db: Database, *, embed: bool) -> int:
    """Notes that both indexes are due, and returns how many records they will hold."""
    db.execute("DELETE FROM segments")
    if embed:
        db.execute("DELETE FROM pieces")
        db.execute("DELETE FROM embeddings")
        queue_for_embedding(db, None, urgent=False)
    set_meta(db, REBUILD_KEY, str(time.time()))
    return scalar(db, "SELECT count(*) FROM records WHERE state = 'current'")


def requeue_receipts(db: Database) -> None:
    """Puts the waiting receipts behind a rebuild, so that whoever gets one finds the index whole."""
    rows = db.execute(
        "DELETE FROM index_queue WHERE reply_key IS NOT NULL RETURNING reply_key, reply"
    ).fetchall()
    for reply_key, reply in rows:
        queue_receipt(db, reply_key, json.loads(reply), urgent=False)


def next_for_index(db: Database, limit: int) -> list[IndexTask]:
    query = """SELECT id, urgent, queued_at, seq, coalesce(reply_key, '') AS reply_key,
        coalesce(reply, '') AS reply FROM index_queue ORDER BY urgent DESC, id LIMIT ?"""
    return [IndexTask(**row) for row in db.execute(query, (limit,))]


def count_waiting_for_index(db: Database, most: int) -> int:
    return scalar(db, "SELECT count(*) FROM (SELECT 1 FROM index_queue LIMIT ?)", most)


def finish_indexing(db: Database, tasks: list[IndexTask]) -> None:
    db.executemany("DELETE FROM index_queue WHERE id = ?", [(task.id,) for task in tasks])


def queue_for_embedding(db: Database, seq: int | None, *, urgent: bool) -> None:
    """Queues one record to be embedded, or with None all of them. A candidate has vectors too."""
    _queue_for_embedding(db, "seq = :seq" if seq else "1", seq, urgent)


def queue_all_after(db: Database, seq: int) -> None:
    """Queues for both indexes, behind live events, every record that was stored after this one."""
    insert = "INSERT INTO index_queue (seq, urgent, queued_at) SELECT seq, 0, ? FROM records WHERE seq > ?"
    db.execute(insert, (time.time(), seq))
    _queue_for_embedding(db, "seq > :seq", seq, urgent=False)


def _queue_for_embedding(db: Database, condition: str, seq: int | None, urgent: bool) -> None:
    """The newest go first. Commits go last, those with a reason first, and a routine one needs no vector."""
    db.execute(
        f"""INSERT OR IGNORE INTO embed_queue
        SELECT seq, :urgent, :now, coalesce(-(max(0, :now - time) + 86400) / (reason * reason), max(0, time))
        FROM records LEFT JOIN commits ON record = id
        WHERE state IN ('current', 'candidate') AND reason IS NOT 0
        AND type NOT IN ({_NOT_EMBEDDED}) AND {condition}""",
        {"seq": seq, "urgent": urgent, "now": time.time()},
    )


def queue_candidates_without_vectors(db: Database) -> None:
    """Queues the candidates that an earlier release stored, which gave them no vectors."""
    db.execute(
        """INSERT OR IGNORE INTO embed_queue SELECT seq, 0, ?, 0 FROM records r
        WHERE kind = 'memory' AND state = 'candidate'
        AND NOT EXISTS (SELECT 1 FROM pieces WHERE seq = r.seq)""",
        (time.time(),),
    )


def next_for_embedding(db: Database, limit: int, *, urgent: bool, besides: set[int]) -> list[int]:
    query = "SELECT seq FROM embed_queue WHERE urgent = ? ORDER BY priority DESC, seq DESC LIMIT ?"
    return [seq for seq in first_column(db, query, urgent, limit + len(besides)) if seq not in besides][
        :limit
    ]


def awaits_embedding(db: Database, record_id: str) -> bool:
    query = "SELECT count(*) FROM embed_queue JOIN records USING (seq) WHERE id = ?"
    return bool(scalar(db, query, record_id))


def has_undone(db: Database) -> bool:
    query = "SELECT EXISTS (SELECT 1 FROM index_queue) OR EXISTS (SELECT 1 FROM embed_queue)"
    return bool(scalar(db, query))


def set_aside(
    db: Database, key: str, *, stage: str, reason: str, payload: str, arrival: object = None
) -> None:
    """Keeps what a stage could not process. Beyond `SET_ASIDE_KEPT`, the oldest are dropped."""
    db.execute(
        "INSERT OR IGNORE INTO set_aside VALUES (?, ?, ?, ?, ?, ?)",
        (key, time.time(), stage, reason, payload, json.dumps(arrival) if arrival else None),
    )
    db.execute(
        "DELETE FROM set_aside WHERE rowid <= (SELECT max(rowid) FROM set_aside) - ?", (SET_ASIDE_KEPT,)
    )


def delete_set_aside(db: Database, key: str) -> None:
    db.execute("DELETE FROM set_aside WHERE key = ?", (key,))


def all_set_aside(db: Database) -> list[SetAsideRow]:
    return [SetAsideRow(**row) for row in db.execute("SELECT * FROM set_aside ORDER BY rowid")]
