"""What moves a hit whatever the query, once its record is read. These weights are set by hand."""

import math
import time

from ....config.settings import Settings
from ...learning.retention import strength
from ...model.records import Kind
from ...model.usefulness import Tally
from ...store.memories import DAY
from ...store.reading.tracked import TrackedRecord

# In the ranker's units, where a good hit is about 5 ahead of a poor one.
STALE_PENALTY = 8.0
FADED_PENALTY = 2.0  # at no strength at all
EPISODE_PENALTY = 3.0  # it quotes its session, whose own records say more
RATINGS_WEIGHT = 2.0  # up to 2.2 for a proven record, and -2.8 each time that it misled


def adjustments(record: TrackedRecord, tally: Tally, settings: Settings) -> dict[str, float]:
    """Returns what is added to the record's score, by the name that an explanation gives it."""
    days = int((time.time() - record.used_at) // DAY)
    return {
        "stale": -STALE_PENALTY * record.stale,
        "faded": -FADED_PENALTY * (1 - strength(days, settings)) if record.fades else 0,
        "ratings": RATINGS_WEIGHT * math.log(tally.weight),
        "episode": -EPISODE_PENALTY * (record.kind is Kind.EPISODE),
    }
