"""Whether records helped: as the agent or the user states it, and as it is inferred."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ..model.usefulness import USEFUL, Rating, Tally
from .audit import history_of
from .database import Database

# A session has one say about a record. Ratings made outside any session all count.
COUNTED = """SELECT * FROM ratings r WHERE NOT EXISTS (SELECT 1 FROM ratings later
    WHERE later.record = r.record AND later.session = r.session
    AND (NOT later.inferred, later.time, later.id) > (NOT r.inferred, r.time, r.id))"""


@dataclass(frozen=True, kw_only=True)
class StoredRating:
    id: str
    time: float
    record: str
    session: int | None
    rating: Rating
    inferred: bool
    evidence: str  # a line of text or, if inferred, the id of an observation


def tallies(db: Database, ids: Iterable[str]) -> defaultdict[str, Tally]:
    """Returns the count of each record's ratings. Its having misled counts only until it is corrected."""
    rows = db.execute(
        f"""SELECT record, rating, time FROM ({COUNTED})
        WHERE record IN (SELECT value FROM json_each(?)) ORDER BY time""",
        (json.dumps(list(ids)),),
    )
    found: defaultdict[str, Tally] = defaultdict(Tally)
    for record, rating, rated_at in rows:
        before, helped = found[record], rating in USEFUL
        still_misleads = rating == Rating.MISLED and all(
            correction.time < rated_at for correction in history_of(db, record, "edited", "confirmed")
        )
        misled = 0 if helped else before.misled + still_misleads
        found[record] = Tally(before.total + 1, before.useful + helped, misled)
    return found


def add_rating(db: Database, rating: StoredRating) -> bool:
    """Stores a rating. Returns False if it is stored already, or its record is gone."""
    insert = """INSERT OR IGNORE INTO ratings SELECT :id, :time, id, :session, :rating, :inferred, :evidence
        FROM records WHERE id = :record"""
    return db.execute(insert, vars(rating)).rowcount > 0
