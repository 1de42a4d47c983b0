"""Whether records helped: as the agent or the user states it, and as it is inferred."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from ..model import identity
from ..model.usefulness import USEFUL, Rating, Tally
from .database import Database
from .memories import note_recall

# A session has one say about a record. Ratings made outside any session all count.
COUNTED = """SELECT * FROM ratings r WHERE NOT EXISTS (SELECT 1 FROM ratings later
    WHERE later.record = r.record AND later.session = r.session
    AND (NOT later.inferred, later.time, later.id) > (NOT r.inferred, r.time, r.id))"""


def infer(db: Database, record_id: str, session: int, rating: Rating, event: str, when: float) -> bool:
    """False if that event was counted before."""
    rating_id = identity.record_id("inferred", record_id, event)
    return add_rating(db, rating_id, when, record_id, session, rating, True, event)


def tallies(db: Database, ids: Iterable[str]) -> defaultdict[str, Tally]:
    rows = db.execute(
        f"""SELECT record, rating, time > (SELECT coalesce(max(time), 0) FROM audit
        WHERE record = r.record AND action IN ('edited', 'confirmed')) FROM ({COUNTED}) r
        WHERE record IN (SELECT value FROM json_each(?)) ORDER BY time""",
        (json.dumps(list(ids)),),
    )
    found: defaultdict[str, Tally] = defaultdict(Tally)
    for record, rating, still_holds in rows:
        before, helped = found[record], rating in USEFUL
        misled = 0 if helped else before.misled + (rating == Rating.MISLED and still_holds)
        found[record] = Tally(before.total + 1, before.useful + helped, misled)
    return found


def ratings_of(db: Database, record_id: str) -> list[dict[str, Any]]:
    rows = db.execute(
        """SELECT time, rating, inferred, evidence, name AS session FROM ratings
        LEFT JOIN sessions ON sessions.id = session WHERE record = ? ORDER BY time""",
        (record_id,),
    )
    return [dict(row) | {"inferred": bool(row["inferred"])} for row in rows]


def add_rating(
    db: Database,
    rating_id: str,
    when: float,
    record_id: str,
    session: int | None,
    rating: str,
    inferred: bool,
    evidence: str,
) -> bool:
    added = db.execute(
        "INSERT OR IGNORE INTO ratings SELECT ?, ?, id, ?, ?, ?, ? FROM records WHERE id = ?",
        (rating_id, when, session, rating, inferred, evidence, record_id),
    ).rowcount
    if added and rating in USEFUL:
        note_recall(db, record_id, when)
    return bool(added)
