"""The life of a memory. Every change here leaves an audit entry, which holds ids and never text."""

import json
import time
from collections.abc import Iterable
from typing import Any

from ..learning.checkout import anchors_of
from ..model.records import Kind, Record, State
from .database import Database, first_column, scalar
from .records import insert_record, session_id_of, set_state

DAY = 86_400
IMPORTANCE = 0.9
BY_USER, BY_AGENT = "by the user", "by the agent"  # a cause in the audit trail


def audit(db: Database, record_id: str, action: str, cause: str, other: str | None = None) -> None:
    db.execute(
        "INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?)", (time.time(), record_id, action, cause, other)
    )


def claim(db: Database, key: bytes, project: int, record_id: str) -> bool:
    """False if this was derived before. That holds after its record is forgotten, so it stays forgotten."""
    return (
        db.execute("INSERT OR IGNORE INTO identities VALUES (?, ?, ?)", (key, project, record_id)).rowcount
        > 0
    )


def still_stored(db: Database, records: Iterable[Record]) -> bool:
    """A source may have been forgotten since it was read."""
    return all(scalar(db, "SELECT count(*) FROM records WHERE id = ?", each.id) for each in records)


def add_memory(db: Database, record_id: str, cause: str, sources: list[Record], **columns: Any) -> None:
    """A derived memory carries its first source's session, ref and time."""
    inherited: dict[str, Any] = {"time": time.time()}
    if sources:
        first = sources[0]
        inherited = {"session": session_id_of(db, first.id), "ref": first.ref, "time": first.time.timestamp()}
        inherited["author"] = first.author
    # A source's wrong clock must not let it outrank all that is said from now on.
    inherited["stated_at"] = min(inherited["time"], time.time())
    insert_record(
        db, urgent=True, id=record_id, kind=Kind.MEMORY, importance=IMPORTANCE, **inherited | columns
    )
    add_sources(db, record_id, sources, founding=True)
    set_anchors(db, record_id, columns["text"], columns.get("files", []))
    audit(db, record_id, "created", cause, sources[0].id if sources else None)


def add_sources(db: Database, record_id: str, sources: Iterable[Record], *, founding: bool) -> None:
    db.executemany(
        "INSERT OR IGNORE INTO sources VALUES (?, ?, ?, ?)",
        [(record_id, source.id, founding, source.time.timestamp()) for source in sources],
    )


def set_anchors(db: Database, record_id: str, text: str, files: Iterable[str]) -> None:
    db.execute("DELETE FROM anchors WHERE record = ?", (record_id,))
    db.executemany(
        "INSERT INTO anchors VALUES (?, ?, 0)", [(record_id, each) for each in anchors_of(text, files)]
    )
    db.execute("UPDATE records SET stale = 0 WHERE id = ?", (record_id,))


def note_recall(db: Database, record_id: str, when: float) -> None:
    """At most one a day counts."""
    if db.execute("UPDATE records SET used_at = max(used_at, ?) WHERE id = ?", (when, record_id)).rowcount:
        db.execute("INSERT OR IGNORE INTO recalls VALUES (?, ?)", (record_id, int(when // DAY)))


def reinforce(
    db: Database, record_id: str, cause: str, other: str | None, now: float, *, lasting: bool
) -> None:
    db.execute(
        """UPDATE records SET count = count + 1, lasting = max(lasting, ?), stated_at = max(stated_at, ?)
        WHERE id = ?""",
        (lasting, _stated_at(db, other) or time.time(), record_id),
    )
    note_recall(db, record_id, now)
    audit(db, record_id, "reinforced", cause, other)


def change_state(
    db: Database, record_id: str, state: State, cause: str, now: float, other: str | None = None
) -> None:
    if not set_state(db, record_id, state, now):
        return
    db.execute(
        "UPDATE records SET replaced_by = ? WHERE id = ?",
        (other if state is State.SUPERSEDED else None, record_id),
    )
    settle_reviews(db, record_id)
    audit(db, record_id, "restored" if state is State.CURRENT else state.value, cause, other)


def has_faded(db: Database, record_id: str) -> bool:
    """Whether it is archived, and not by the user."""
    query = """SELECT cause != ? FROM audit a JOIN records r ON r.id = a.record
        WHERE r.id = ? AND state = 'archived' AND a.action = 'archived' ORDER BY a.id DESC"""
    return bool(scalar(db, query, BY_USER, record_id))


def flag_pair(db: Database, record_id: str, other: str) -> bool:
    """False if these two wordings were flagged before, so that a settled pair stays settled."""
    last = db.execute(
        """SELECT action FROM audit WHERE record IN (:one, :other)
        AND (action IN ('edited', 'restored') OR (action = 'flagged' AND other IN (:one, :other)))
        ORDER BY id DESC""",
        {"one": record_id, "other": other},
    ).fetchone()
    if last and last[0] == "flagged":
        return False
    db.execute("INSERT OR IGNORE INTO conflicts VALUES (?, ?)", (record_id, other))
    audit(db, record_id, "flagged", "it may contradict another memory", other)
    return True


def settle_reviews(db: Database, record_id: str) -> None:
    db.execute("DELETE FROM conflicts WHERE ? IN (record, other)", (record_id,))


def set_triggers(db: Database, record_id: str, triggers: Iterable[str]) -> None:
    db.execute("UPDATE records SET triggers = ? WHERE id = ?", (json.dumps(list(triggers)), record_id))


def add_version(db: Database, record_id: str, text: str) -> None:
    """Keeps the wording that a record is about to lose."""
    db.execute("INSERT INTO versions VALUES (?, ?, ?)", (record_id, text, time.time()))


def versions_of(db: Database, record_id: str) -> list[str]:
    return first_column(db, "SELECT text FROM versions WHERE record = ? ORDER BY rowid", record_id)


def add_signatures(db: Database, fix: str, signatures: Iterable[str]) -> None:
    db.executemany("INSERT OR IGNORE INTO signatures VALUES (?, ?)", [(each, fix) for each in signatures])


def fixes_for(db: Database, signatures: list[str], projects: list[int]) -> list[tuple[str, str]]:
    """Ids and states: the most specific signature first, then the fix that worked most often, and last."""
    rows = db.execute(
        """SELECT r.id, r.state FROM json_each(?) wanted JOIN signatures s ON s.signature = wanted.value
        JOIN records r ON r.id = s.record WHERE r.project IN (SELECT value FROM json_each(?))
        GROUP BY r.id ORDER BY r.stale, min(wanted.key), count(*) DESC, r.count DESC, r.time DESC""",
        (json.dumps(signatures), json.dumps(projects)),
    )
    return [(record_id, state) for record_id, state in rows]


def _stated_at(db: Database, record_id: str | None) -> float | None:
    row = db.execute("SELECT time FROM records WHERE id = ?", (record_id,)).fetchone()
    return min(row[0], time.time()) if row else None
