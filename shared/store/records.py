"""Writing and reading records. Each write also queues what the indexes must do about it."""

import json
import sqlite3
import time
from collections.abc import Iterable, Sequence
from dataclasses import fields
from datetime import UTC, datetime
from typing import Any, TypeVar, Unpack, cast

from ..model.errors import NotFound
from ..model.events import Outcome
from ..model.records import Brief, Kind, Record, State, unknown_id
from .columns import Bookkeeping, StoredRecord
from .database import IN_LIST, Database, first_column, scalar
from .queues import queue_for_embedding, queue_for_index

# A condition on a record: it lies in one of the scopes of `:project`, or that is NULL.
IN_PROJECT = "(:project IS NULL OR project IN (SELECT id FROM scopes WHERE project = :project))"

AnyRecord = TypeVar("AnyRecord", bound=Record)

_SELECT = """SELECT r.*, p.name AS project_name, p.owner, s.name AS session_name, s.agent,
    s.author AS session_author,
    CASE WHEN r.kind != 'observation' THEN (SELECT json_group_array(source) FROM
        (SELECT source FROM sources WHERE record = r.id ORDER BY founding DESC, time LIMIT 20)) END AS sources
    FROM records r
    JOIN scopes p ON p.id = r.project LEFT JOIN sessions s ON s.id = r.session"""
_SELECT_STORED = f"""SELECT {", ".join(each.name for each in fields(StoredRecord))}
    FROM (SELECT *, (SELECT owner FROM projects WHERE id = records.project) AS owner FROM records) r"""
_JSON = ("files", "metadata", "triggers")
_FLAGS = ("lasting", "pinned", "guard", "stale", "unweighed")
_DEFAULTS = {"count": 1, "metadata": {}, "files": [], "left_out": ""}


def insert_record(db: Database, *, urgent: bool, **columns: Any) -> None:
    """Stores a record. An `urgent` one is indexed ahead of what an import has queued."""
    now = time.time()
    values = _stored(_DEFAULTS | {"stored_at": now, "used_at": now, "stated_at": columns["time"]} | columns)
    insert = f"INSERT INTO records ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
    _queue(db, cast(int, db.execute(insert, tuple(values.values())).lastrowid), urgent)


def reword_record(db: Database, record_id: str, *, urgent: bool, **columns: Any) -> None:
    """Changes columns that the indexes hold, which moves the record to a new `seq`."""
    _retire(db, seq_of(db, record_id), urgent)
    seq = _next_seq(db)
    _update(db, record_id, columns | {"seq": seq})
    _queue(db, seq, urgent)


def update_record(db: Database, record_id: str, **columns: Unpack[Bookkeeping]) -> None:
    """Changes columns in place, and leaves the indexes as they are."""
    _update(db, record_id, dict(columns))


def move_record(db: Database, record: StoredRecord, scope: int) -> int:
    """Puts a record in another scope with the vectors that it has, and returns its new `seq`."""
    embeddings, seq = _detach_vectors(db, record.seq), _next_seq(db)
    _update(db, record.id, {"seq": seq, "project": scope})
    if record.state is State.CURRENT:
        _retire(db, record.seq, urgent=False)
        queue_for_index(db, seq, urgent=False)
    if record.state in (State.CURRENT, State.CANDIDATE):
        db.executemany(
            "INSERT INTO pieces (project, seq, embedding) VALUES (?, ?, ?)",
            [(scope, seq, embedding) for embedding in embeddings],
        )
        if not embeddings:
            queue_for_embedding(db, seq, urgent=False)
    return seq


def set_state(db: Database, record_id: str, state: State, now: float) -> bool:
    """Takes a record out of the indexes, or puts it back under a new `seq`. Tells whether it changed."""
    row = db.execute("SELECT seq, state FROM records WHERE id = ?", (record_id,)).fetchone()
    if not row or row["state"] == state:
        return False
    if state is State.CURRENT:
        reword_record(db, record_id, urgent=True, state=state, state_at=now, used_at=now)
    else:
        _update(db, record_id, {"state": state, "state_at": now})
        _retire(db, row["seq"], urgent=True)
        queue_for_embedding(db, row["seq"], urgent=False)  # if it is a candidate now
    return True


def delete_record(db: Database, record_id: str) -> None:
    """Deletes a record. Its rows in `identities` stay, and keep it from coming back."""
    _retire(db, seq_of(db, record_id), urgent=True)
    db.execute("DELETE FROM records WHERE id = ?", (record_id,))


def last_removal(db: Database) -> int:
    return scalar(db, "SELECT max(id) FROM removals")


def removed_after(db: Database, removal: int | None) -> list[int]:
    """Returns each `seq` that has stopped being current since that removal, and nothing for None."""
    return first_column(db, "SELECT seq FROM removals WHERE id > ?", removal)


def count_stored(db: Database, seqs: Iterable[int]) -> int:
    """Returns how many of these wordings have been neither deleted nor edited."""
    return scalar(db, f"SELECT count(*) FROM records WHERE seq {IN_LIST}", json.dumps(list(seqs)))


def seq_of(db: Database, record_id: str) -> int:
    if seq := scalar(db, "SELECT seq FROM records WHERE id = ?", record_id):
        return seq
    raise NotFound(unknown_id(record_id))


def get_record(db: Database, record_id: str) -> Record:
    return to_record(rows_where(db, "r.seq = ?", seq_of(db, record_id))[0], Record)


def find_stored(db: Database, record_id: str | None) -> StoredRecord | None:
    return next(iter(stored_where(db, "id = ?", record_id)), None)


def get_stored(db: Database, record_id: str) -> StoredRecord:
    if record := find_stored(db, record_id):
        return record
    raise NotFound(unknown_id(record_id))


def is_stored(db: Database, record_id: str) -> bool:
    return bool(scalar(db, "SELECT count(*) FROM records WHERE id = ?", record_id))


def stored_among(db: Database, ids: Iterable[str]) -> set[str]:
    return set(first_column(db, f"SELECT id FROM records WHERE id {IN_LIST}", json.dumps(list(ids))))


def predecessors_of(db: Database, record_id: str) -> list[StoredRecord]:
    """Returns the memories that this one replaced or that were folded into it, oldest first."""
    return stored_where(db, "replaced_by = ? ORDER BY seq", record_id)


def wordings_of(db: Database, record_id: str) -> list[str]:
    """Returns the id of a memory, and those of all that it replaced, directly or not."""
    query = """WITH RECURSIVE wordings (id) AS (SELECT ?
        UNION SELECT r.id FROM wordings w JOIN records r ON r.replaced_by = w.id) SELECT id FROM wordings"""
    return first_column(db, query, record_id)


def stored_where(db: Database, condition: str, *parameters: object, **named: object) -> list[StoredRecord]:
    """Selects records for the store's own functions. The condition may call the record `r`."""
    return [_to_stored(row) for row in db.execute(f"{_SELECT_STORED} WHERE {condition}", named or parameters)]


def _to_stored(row: sqlite3.Row) -> StoredRecord:
    values = dict(row)
    values |= {name: json.loads(row[name]) for name in _JSON}
    values |= {name: bool(row[name]) for name in _FLAGS}
    values |= {"kind": Kind(row["kind"]), "state": State(row["state"])}
    return StoredRecord(**values)


def rows_where(db: Database, condition: str, *parameters: object) -> list[sqlite3.Row]:
    """Returns rows for `to_record`. The condition calls the record `r`."""
    return db.execute(f"{_SELECT} WHERE {condition}", parameters).fetchall()


def records_where(db: Database, condition: str, *parameters: object) -> dict[int, Record]:
    """Selects records for the store's own functions, by `seq`. The condition calls the record `r`."""
    return {row["seq"]: to_record(row, Record) for row in rows_where(db, condition, *parameters)}


def records_by_seq(db: Database, seqs: Iterable[int]) -> dict[int, Record]:
    return records_where(db, f"r.seq {IN_LIST}", json.dumps(list(seqs)))


def observations_of(db: Database, session: int | None) -> dict[int, Record]:
    """Returns a session's observations by `seq`, in the order that they happened."""
    return records_where(db, "r.session = ? AND +r.kind = 'observation' ORDER BY r.time, r.seq", session)


def latest_records(
    db: Database, projects: list[int], kind: Kind, state: State, limit: int | None, types: Sequence[str] = ()
) -> list[Record]:
    """Returns the newest records of a kind, a state and any given types. An expired one is not current."""
    newest = f"""r.seq IN (SELECT seq FROM records WHERE kind = ? AND state = ? AND project {IN_LIST}
        AND (? OR type {IN_LIST})
        AND (state != 'current' OR coalesce(expires_at > ?, 1)) ORDER BY time DESC, seq DESC LIMIT ?)
        ORDER BY r.time DESC, r.seq DESC"""
    values = kind, state, json.dumps(projects), not types, json.dumps(types), time.time(), limit or -1
    return list(records_where(db, newest, *values).values())


def to_record(row: sqlite3.Row, kind: type[AnyRecord], **more: Any) -> AnyRecord:
    """Returns a row as a `Record`, or as a subclass with `more` fields."""
    return kind(
        **more,
        id=row["id"],
        kind=Kind(row["kind"]),
        type=row["type"],
        title=row["title"],
        text=row["text"],
        project=row["project_name"],
        time=datetime.fromtimestamp(row["time"], UTC),
        session=row["session_name"],
        ref=row["ref"],
        agent=row["agent"],
        speaker=row["speaker"],
        tool=row["tool"],
        command=row["command"],
        files=json.loads(row["files"]),
        outcome=row["outcome"] and Outcome(row["outcome"]),
        importance=row["importance"],
        count=row["count"],
        metadata=json.loads(row["metadata"]),
        state=State(row["state"]),
        origin=row["origin"],
        sources=json.loads(row["sources"]) if row["sources"] else [],
        replaced_by=row["replaced_by"],
        triggers=json.loads(row["triggers"]),
        expires=row["expires_at"] and datetime.fromtimestamp(row["expires_at"], UTC),
        pinned=bool(row["pinned"]),
        guard=bool(row["guard"]),
        stale=bool(row["stale"]),
        author=row["author"] or row["session_author"],
        personal=bool(row["owner"]),
    )


def brief_of(record: StoredRecord) -> Brief:
    return Brief(**{each.name: getattr(record, each.name) for each in fields(Brief)})


def _update(db: Database, record_id: str, columns: dict[str, Any]) -> None:
    values = _stored(columns)
    assignments = ", ".join(f"{column} = ?" for column in values)
    db.execute(f"UPDATE records SET {assignments} WHERE id = ?", (*values.values(), record_id))


def _stored(columns: dict[str, Any]) -> dict[str, Any]:
    """Returns the values as SQLite takes them, with the columns that are derived from the text."""
    values = columns | {key: json.dumps(columns[key], ensure_ascii=False) for key in _JSON if key in columns}
    if (text := columns.get("text")) is not None:
        values |= {"chars": len(text), "asks": "?" in text[-80:] or "？" in text[-80:]}
    return values


def _queue(db: Database, seq: int, urgent: bool) -> None:
    queue_for_index(db, seq, urgent=urgent)
    queue_for_embedding(db, seq, urgent=urgent)


def _next_seq(db: Database) -> int:
    return scalar(db, "UPDATE sqlite_sequence SET seq = seq + 1 WHERE name = 'records' RETURNING seq")


def _detach_vectors(db: Database, seq: int) -> list[int]:
    db.execute("DELETE FROM embed_queue WHERE seq = ?", (seq,))
    return first_column(db, "DELETE FROM pieces WHERE seq = ? RETURNING embedding", seq)


def _retire(db: Database, seq: int, urgent: bool) -> None:
    """Takes a wording out of the indexes, and deletes the vectors that no other record uses."""
    db.executemany(
        """DELETE FROM embeddings WHERE id = ?
        AND NOT EXISTS (SELECT 1 FROM pieces WHERE embedding = embeddings.id)""",
        [(embedding,) for embedding in _detach_vectors(db, seq)],
    )
    db.execute("INSERT INTO removals (seq) VALUES (?)", (seq,))
    queue_for_index(db, seq, urgent=urgent)
