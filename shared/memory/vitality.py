"""How far a stored memory has faded."""

from ...config.settings import Settings
from ..learning import retention
from ..model.memory_types import FIX
from ..model.records import Origin
from ..store.columns import StoredRecord
from ..store.database import Database
from ..store.memories import DAY, recall_days
from .lifecycle import IMPORTANCE

LEAST_WORTH = 0.1


def vitality(db: Database, record: StoredRecord, now: float, settings: Settings) -> tuple[float, float]:
    """Returns a memory's strength and its retention."""
    if not record.fades:
        return 1, 1
    days = (now - record.used_at) / DAY
    if record.type == FIX and record.origin == Origin.OBSERVED:  # the less it is worth, the sooner it fades
        days *= IMPORTANCE / max(record.importance, LEAST_WORTH)
    reinforced = retention.reinforcement((now // DAY - day for day in recall_days(db, record.id)), settings)
    return retention.strength(days, settings), retention.retention(record.type, days, reinforced, settings)
