"""Reading what has happened to memories: versions, ratings, serves, reviews and the audit trail."""

import json
import time
from collections.abc import Iterator

from ...protocol.pages import ListedChange, ServedIn
from ...protocol.story import EarlierVersion, HistoryEntry, PastRating
from ..database import IN_LIST, Database, first_column
from . import select
from .servable import PROMISE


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


def latest_changes(db: Database, scopes: list[int]) -> Iterator[ListedChange]:
    """Yields the audit trail, newest first. A forgotten memory has no project, so it shows in each."""
    query = f"""SELECT a.time, a.record, a.action, a.cause, r.title FROM audit a
        LEFT JOIN records r ON r.id = a.record WHERE r.id IS NULL OR r.project {IN_LIST} ORDER BY a.id DESC"""
    return (ListedChange(**row) for row in db.execute(query, (json.dumps(scopes),)))
