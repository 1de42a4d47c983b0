"""Memories, and what hangs on them: recalls, conflicts, earlier wordings and anchors."""

import json
import time
from collections.abc import Iterable
from dataclasses import dataclass
from heapq import nlargest

from ..model.memory_types import STATEMENT_TYPES
from ..model.records import Origin, State
from .columns import StoredRecord
from .database import IN_LIST, Database, first_column
from .queues import queue_for_index
from .records import (
    IN_PROJECT,
    stored_where,
)

DAY = 86_400


@dataclass(frozen=True, kw_only=True)
class StoredAnchor:
    """A file or symbol that a memory names. The memory is stale once all of those are gone."""

    record: str
    name: str
    seen: bool  # whether it was ever found in a checkout
    project: int  # the memory's scope
    stale: bool  # whether the memory is marked so


def note_recall(db: Database, record_id: str, when: float) -> None:
    """Notes that a record was of use, which counts at most once a day."""
    if db.execute("UPDATE records SET used_at = max(used_at, ?) WHERE id = ?", (when, record_id)).rowcount:
        db.execute("INSERT OR IGNORE INTO recalls VALUES (?, ?)", (record_id, int(when // DAY)))


def recall_days(db: Database, record_id: str) -> list[int]:
    return first_column(db, "SELECT day FROM recalls WHERE record = ?", record_id)


def add_conflict(db: Database, record_id: str, other: str) -> None:
    db.execute("INSERT OR IGNORE INTO conflicts VALUES (?, ?)", (record_id, other))


def settle_pair(db: Database, one: str, other: str) -> bool:
    """Takes one pair out of the review, and tells whether it was there."""
    statement = "DELETE FROM conflicts WHERE record IN (?1, ?2) AND other IN (?1, ?2)"
    return db.execute(statement, (one, other)).rowcount > 0


def settle_reviews(db: Database, record_id: str) -> None:
    db.execute("DELETE FROM conflicts WHERE ? IN (record, other)", (record_id,))


def add_version(db: Database, record_id: str, text: str) -> None:
    """Keeps the wording that a record is about to lose."""
    db.execute("INSERT INTO versions VALUES (?, ?, ?)", (record_id, text, time.time()))


def versions_of(db: Database, record_id: str) -> list[str]:
    return first_column(db, "SELECT text FROM versions WHERE record = ? ORDER BY rowid", record_id)


def pop_version(db: Database, record_id: str, *, kept_by: float) -> str | None:
    """Deletes and returns a record's last earlier wording, unless that was kept after then."""
    query = """DELETE FROM versions WHERE rowid = (SELECT max(rowid) FROM versions WHERE record = ?)
        AND replaced_at <= ? RETURNING text"""
    return next(iter(first_column(db, query, record_id, kept_by)), None)


def rivals_of(
    db: Database, new: StoredRecord, words: list[str], limit: int, others: list[str]
) -> list[StoredRecord]:
    """Returns up to `limit` statements that hold the most of these lower-case words, and those of `others`.

    All are in its scope, by its speaker, and not superseded.
    """
    comparable = """kind = 'memory' AND project = :project AND state != 'superseded' AND id != :id
        AND speaker IS :speaker AND type IN (SELECT value FROM json_each(:types))"""
    common = vars(new) | {"types": json.dumps(STATEMENT_TYPES)}
    rows = db.execute(
        f"SELECT id, seq, text FROM records INDEXED BY records_by_kind WHERE {comparable}", common
    )
    ranked = (
        (text == new.text, sum(map(text.lower().__contains__, words)), seq, id_) for id_, seq, text in rows
    )
    ids = json.dumps([id_ for same, shared, _, id_ in nlargest(limit, ranked) if same or shared] + others)
    condition = f"id IN (SELECT value FROM json_each(:ids)) AND +({comparable}) ORDER BY +seq"
    return stored_where(db, condition, ids=ids, **common)


def live_statements(db: Database, scopes: list[int], said_by: float) -> list[StoredRecord]:
    """Returns the current and candidate statements in these scopes that held at that time."""
    condition = f"""kind = 'memory' AND state IN ('current', 'candidate') AND project {IN_LIST}
        AND type {IN_LIST} AND stated_at <= ? AND coalesce(expires_at > ?, 1) ORDER BY seq"""
    return stored_where(db, condition, json.dumps(scopes), json.dumps(STATEMENT_TYPES), said_by, said_by)


def unweighed_memories(db: Database, limit: int) -> list[StoredRecord]:
    """Returns the oldest memories that have not been compared by meaning with the others."""
    return stored_where(db, "unweighed ORDER BY seq LIMIT ?", limit)


def mark_weighed(db: Database, seq: int) -> bool:
    """Takes a wording off that list. Returns False if it was edited, forgotten or weighed meanwhile."""
    return db.execute("UPDATE records SET unweighed = 0 WHERE seq = ? AND unweighed", (seq,)).rowcount > 0


def marked_memories(db: Database) -> list[StoredRecord]:
    """Returns the current memories that are pinned or have triggers."""
    return stored_where(db, "kind = 'memory' AND state = 'current' AND (pinned OR triggers != '[]')")


def lines_from_files(db: Database, project: int, *, stored_after: float) -> list[StoredRecord]:
    """Returns the current memories that were imported since then from agents' own instruction files."""
    condition = """kind = 'memory' AND project = ? AND state = 'current'
        AND json_type(metadata, '$.in_files') = 'array' AND stored_at > ?"""
    return stored_where(db, condition, project, stored_after)


def anchors_in(db: Database, project: int | None, *, only_unweighed: bool) -> list[StoredAnchor]:
    """Returns the anchors of the current memories in a project, or with None in all."""
    query = f"""SELECT record, anchor AS name, seen, project, stale FROM anchors CROSS JOIN records
        WHERE id = record AND state = 'current' AND {IN_PROJECT} AND (unweighed OR NOT :only_unweighed)"""
    rows = db.execute(query, {"project": project, "only_unweighed": only_unweighed})
    return [StoredAnchor(**row) for row in rows]


def replace_anchors(db: Database, record_id: str, names: Iterable[str]) -> None:
    db.execute("DELETE FROM anchors WHERE record = ?", (record_id,))
    db.executemany("INSERT INTO anchors VALUES (?, ?, 0)", [(record_id, name) for name in names])


def mark_seen(db: Database, record_id: str, name: str) -> None:
    db.execute("UPDATE anchors SET seen = 1 WHERE record = ? AND anchor = ?", (record_id, name))


def mark_unseen(db: Database, record_id: str) -> None:
    db.execute("UPDATE anchors SET seen = 0 WHERE record = ?", (record_id,))


def fold_into(db: Database, old: str, kept: str) -> None:
    """Gives one memory the recalls, ratings, serves and count of another."""
    for statement in (
        "INSERT OR IGNORE INTO recalls SELECT :kept, day FROM recalls WHERE record = :old",
        "UPDATE ratings SET record = :kept WHERE record = :old",
        "UPDATE OR REPLACE serves SET record = :kept WHERE record = :old",
        """UPDATE records SET count = records.count + old.count, lasting = max(records.lasting, old.lasting)
        FROM records old WHERE old.id = :old AND records.id = :kept""",
    ):
        db.execute(statement, {"old": old, "kept": kept})


def saved_wordings(db: Database, record_id: str) -> list[str]:
    """Returns the saved wordings that were folded into a memory since its last edit, which also find it.

    They are joined to it only in the keyword index, so the store holds no second copy to forget.
    """
    rows = db.execute(
        """WITH RECURSIVE folded (id, origin, text) AS (
            SELECT :id, NULL, NULL
            UNION SELECT r.id, r.origin, r.text FROM folded f JOIN records r ON r.replaced_by = f.id
            WHERE r.id NOT IN (SELECT other FROM audit WHERE record = f.id AND action = 'replaced')
            AND NOT EXISTS (SELECT 1 FROM versions WHERE record = f.id AND replaced_at > r.state_at)
        ) SELECT text FROM folded WHERE origin = :saved""",
        {"id": record_id, "saved": Origin.SAVED},
    )
    return [text for (text,) in rows]


def index_again(db: Database, record_id: str | None) -> None:
    """Queues a memory whose saved wordings have changed, or the one that it has been folded into since."""
    query = "SELECT seq, state, replaced_by FROM records WHERE id = ?"
    while record_id and (row := db.execute(query, (record_id,)).fetchone()):
        if row["state"] == State.CURRENT:
            queue_for_index(db, row["seq"], urgent=True)
        record_id = row["replaced_by"]
