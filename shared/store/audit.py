"""The audit trail: every change to a memory. It outlives the memory, so it holds ids and never text."""

import time
from dataclasses import dataclass

from .database import Database

NOTICES_FROM = "notices_from"  # in `meta`: the last entry of a release that told nobody of changes


@dataclass(frozen=True, kw_only=True)
class AuditEntry:
    id: int
    time: float
    record: str
    action: str
    cause: str
    other: str | None  # the other record that took part


def audit(db: Database, record_id: str, action: str, cause: str, other: str | None = None) -> None:
    """Adds an entry to the trail."""
    db.execute("INSERT OR IGNORE INTO meta SELECT ?, coalesce(max(id), 0) FROM audit", (NOTICES_FROM,))
    db.execute(
        "INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?)", (time.time(), record_id, action, cause, other)
    )


def history_of(db: Database, record_id: str, *actions: str) -> list[AuditEntry]:
    """Returns a record's entries, oldest first: those with the given actions, or else all."""
    rows = db.execute("SELECT * FROM audit WHERE record = ? ORDER BY id", (record_id,))
    return [AuditEntry(**row) for row in rows if not actions or row["action"] in actions]


def any_entry(db: Database, action: str, cause: str, since: float, until: float) -> bool:
    """Tells whether that was done to any record in that time."""
    query = "SELECT 1 FROM audit WHERE action = ? AND cause = ? AND time BETWEEN ? AND ?"
    return bool(db.execute(query, (action, cause, since, until)).fetchone())


def flaggings_of(db: Database, record_id: str) -> list[AuditEntry]:
    """Returns the entries that flagged a pair with this memory in it, newest first."""
    query = "SELECT * FROM audit WHERE action = 'flagged' AND ? IN (record, other) ORDER BY id DESC"
    return [AuditEntry(**row) for row in db.execute(query, (record_id,))]
