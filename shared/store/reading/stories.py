"""Reading what has happened to memories: versions, ratings, serves, reviews and the audit trail."""

import json
import time
from collections.abc import Iterator
from dataclasses import fields
from functools import cache

from ...model.usefulness import Rating
from ...protocol.pages import ServedIn
from ...protocol.story import EarlierVersion, HistoryEntry, PastRating
from ..audit import AuditEntry, history_of
from ..database import IN_LIST, Database, first_column
from ..projects import GENERAL_ID
from ..ratings import COUNTED
from ..tombstones import buried_in
from . import select
from .servable import PROMISE

_AUDIT_COLUMNS = [each.name for each in fields(AuditEntry)]


def versions_of(db: Database, record_id: str) -> list[EarlierVersion]:
    """Returns the record's earlier wordings and the texts of the memories that it replaced, oldest first."""
    query = """SELECT text, replaced_at FROM versions WHERE record = ?
        UNION ALL SELECT text, state_at FROM records WHERE replaced_by = ? ORDER BY 2"""
    return select(db, EarlierVersion, query, record_id, record_id)


def changes_of(db: Database, record_id: str) -> list[HistoryEntry]:
    return select(db, HistoryEntry, "SELECT * FROM audit WHERE record = ? ORDER BY id", record_id)


def ratings_of(db: Database, record_id: str) -> list[PastRating]:
    query = """SELECT time, rating, inferred, evidence, name AS session FROM ratings
        LEFT JOIN sessions ON sessions.id = session WHERE record = ? ORDER BY time"""
    return select(db, PastRating, query, record_id)


def serves_by_channel(db: Database, record_id: str) -> dict[str, int]:
    query = (
        "SELECT channel, count(*) FROM serves JOIN injections ON id = injection WHERE record = ? GROUP BY 1"
    )
    return dict(db.execute(query, (record_id,)).fetchall())


def latest_serves(db: Database, record_id: str, limit: int) -> list[ServedIn]:
    query = """SELECT i.time, channel, s.name AS session, agent, p.name AS project FROM serves
        JOIN injections i ON i.id = injection JOIN sessions s ON s.id = i.session
        JOIN projects p ON p.id = s.project WHERE record = ? ORDER BY i.time DESC LIMIT ?"""
    return select(db, ServedIn, query, record_id, limit)


def source_seqs(db: Database, record_id: str, limit: int) -> list[int]:
    query = "SELECT r.seq FROM sources s JOIN records r ON r.id = s.source WHERE s.record = ? LIMIT ?"
    return first_column(db, query, record_id, limit)


def awaiting_review(db: Database, scopes: list[int], best: int) -> list[tuple[str, bool, str | None]]:
    """Returns flagged, stale and candidate memories: each one's id, whether it is stale, and its rival.

    Of the candidates that were picked out of turns, only the `best` are among them.
    """
    visible = "kind = 'memory' AND project IN (SELECT value FROM json_each(:scopes))"
    candidate = f"{visible} AND state = 'candidate' AND coalesce(expires_at > :now, 1)"
    candidate += " AND id NOT IN (SELECT record FROM conflicts)"  # that is the better question
    picked = "coalesce(origin, '') IN ('stated', 'agent')"
    rows = db.execute(
        f"""SELECT id, 0, other FROM conflicts JOIN records ON id = record WHERE {visible}
        UNION ALL SELECT id, 1, NULL FROM records WHERE {visible} AND state = 'current' AND stale
        UNION ALL SELECT id, 0, NULL FROM records WHERE {candidate} AND NOT {picked}
        UNION ALL SELECT * FROM (SELECT id, 0, NULL FROM records WHERE {candidate} AND {picked}
        AND importance > 0 ORDER BY {PROMISE} DESC, time DESC LIMIT :best)""",
        {"scopes": json.dumps(scopes), "now": time.time(), "best": best},
    )
    return [(record_id, bool(stale), other) for record_id, stale, other in rows]


def latest_changes(db: Database, scopes: list[int]) -> Iterator[AuditEntry]:
    """Yields the audit trail of these scopes' records, newest first, with that of those forgotten there."""

    @cache
    def was_here(record_id: str) -> bool:
        if (scope := buried_in(db, record_id)) is not None:
            return scope in scopes
        # A pruned memory leaves no trace of its project. Any other was only ever a second copy, or undone.
        return scopes[-1] == GENERAL_ID and bool(history_of(db, record_id, "pruned"))

    query = f"""SELECT a.*, r.id IS NULL FROM audit a LEFT JOIN records r ON r.id = a.record
        WHERE r.id IS NULL OR r.project {IN_LIST} ORDER BY a.id DESC"""
    for *columns, is_gone in db.execute(query, (json.dumps(scopes),)):
        entry = AuditEntry(**dict(zip(_AUDIT_COLUMNS, columns, strict=True)))
        if not is_gone or was_here(entry.record):
            yield entry


def wording_at(db: Database, record_id: str, moment: float) -> str | None:
    """Returns the words that a record had then, if they have been replaced since."""
    query = "SELECT text FROM versions WHERE record = ? AND replaced_at > ? ORDER BY replaced_at LIMIT 1"
    return next(iter(first_column(db, query, record_id, moment)), None)


def wording_replaced_by(db: Database, entry: AuditEntry) -> str | None:
    """Returns the words that a record lost between its previous entry and this one, if it lost any."""
    query = """SELECT text FROM versions WHERE record = ?1 AND replaced_at <= ?2 AND replaced_at >
        (SELECT coalesce(max(time), ?2 - 1) FROM audit WHERE record = ?1 AND id < ?3) ORDER BY replaced_at"""
    return next(iter(first_column(db, query, entry.record, entry.time, entry.id)), None)


def rating_counts(db: Database, scopes: list[int]) -> dict[str, int]:
    query = f"""SELECT rating, count(*) FROM ({COUNTED}) c CROSS JOIN records r ON r.id = c.record
        WHERE r.project {IN_LIST} GROUP BY rating"""
    return dict(db.execute(query, (json.dumps(scopes),)).fetchall())


def latest_misleading(db: Database, scopes: list[int], limit: int) -> list[str]:
    query = f"""SELECT c.record FROM ({COUNTED}) c CROSS JOIN records r ON r.id = c.record
        WHERE rating = '{Rating.MISLED}' AND r.project {IN_LIST} AND r.state = 'current'
        GROUP BY c.record ORDER BY max(c.time) DESC LIMIT ?"""
    return first_column(db, query, json.dumps(scopes), limit)


def turns_behind(db: Database, record_id: str) -> list[str]:
    """Returns the turns in which a memory was said: its own first, and then the others, the latest first."""
    query = """SELECT source FROM sources s CROSS JOIN records r ON r.id = source
        WHERE record = ? AND r.type IN ('prompt', 'reply') ORDER BY founding DESC, s.time DESC"""
    return first_column(db, query, record_id)
