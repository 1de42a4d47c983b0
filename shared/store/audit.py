"""The audit trail: every change to a memory. It outlives the memory, so it holds ids and never text."""

import time
from dataclasses import dataclass

from .database import Database, scalar

NOTICES_FROM = "notices_from"  # in `meta`: the last entry of a release that told nobody of changes
UNDONE = "undone"  # an action. It cancels the record's latest standing entry whose action is its cause.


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
    """Returns a record's entries that were not undone, oldest first: all, or those with these actions."""
    standing: list[AuditEntry] = []
    for entry in whole_history_of(db, record_id):
        if entry.action != UNDONE:
            standing.append(entry)
        elif cancelled := next((each for each in reversed(standing) if each.action == entry.cause), None):
            standing.remove(cancelled)
    return [each for each in standing if not actions or each.action in actions]


def whole_history_of(db: Database, record_id: str) -> list[AuditEntry]:
    rows = db.execute("SELECT * FROM audit WHERE record = ? ORDER BY id", (record_id,))
    return [AuditEntry(**row) for row in rows]


def last_entry(db: Database) -> int:
    return scalar(db, "SELECT max(id) FROM audit")


def entries_after(db: Database, entry: int) -> list[AuditEntry]:
    return [AuditEntry(**row) for row in db.execute("SELECT * FROM audit WHERE id > ? ORDER BY id", (entry,))]


def any_entry(db: Database, action: str, cause: str, since: float, until: float) -> bool:
    """Tells whether that was done to any record in that time."""
    query = "SELECT 1 FROM audit WHERE action = ? AND cause = ? AND time BETWEEN ? AND ?"
    return bool(db.execute(query, (action, cause, since, until)).fetchone())


def flaggings_of(db: Database, record_id: str) -> list[AuditEntry]:
    """Returns the entries that flagged a pair with this memory in it, newest first."""
    query = "SELECT * FROM audit WHERE action = 'flagged' AND ? IN (record, other) ORDER BY id DESC"
    return [AuditEntry(**row) for row in db.execute(query, (record_id,))]
