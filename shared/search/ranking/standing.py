"""What moves a hit once its record is read: a memory's state of life, and a fix for this very error."""

import math
import sqlite3
import time

from ....config.settings import Settings
from ...learning.retention import strength
from ...model.records import Kind
from ...model.usefulness import Tally
from ...store.memories import DAY
from ...store.vitality import fades

# In the ranker's units, where a good hit is about 5 ahead of a poor one.
STALE_PENALTY = 8.0
FADED_PENALTY = 2.0  # at no strength at all
EPISODE_PENALTY = 3.0  # it quotes its session, whose own records say more
RATINGS_WEIGHT = 2.0  # up to 2.2 for a proven record, and -2.8 each time that it misled
SIGNATURE_LEAD = 1.0  # how far a fix for the error in the query is ahead of the next hit


def adjustments(row: sqlite3.Row, tally: Tally, settings: Settings) -> dict[str, float]:
    days = int((time.time() - row["used_at"]) // DAY)
    return {
        "stale": -STALE_PENALTY * row["stale"],
        "faded": -FADED_PENALTY * (1 - strength(days, settings)) if fades(row) else 0,
        "ratings": RATINGS_WEIGHT * math.log(tally.weight),
        "episode": -EPISODE_PENALTY * (row["kind"] == Kind.EPISODE),
    }


def has_expired(row: sqlite3.Row) -> bool:
    """It is gone from results at once, and archived by the next consolidation."""
    return bool(row["expires_at"]) and row["expires_at"] <= time.time()
