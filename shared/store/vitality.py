"""How far a stored memory has faded."""

import sqlite3

from ...config.settings import Settings
from ..learning import retention
from ..model.records import Kind
from .database import Database
from .memories import DAY


def fades(row: sqlite3.Row) -> bool:
    return row["kind"] == Kind.MEMORY and not (row["lasting"] or row["pinned"])


def vitality(db: Database, row: sqlite3.Row, now: float, settings: Settings) -> tuple[float, float]:
    """A memory's strength and retention."""
    if not fades(row):
        return 1, 1
    days = (now - row["used_at"]) / DAY
    recalls = db.execute("SELECT day FROM recalls WHERE record = ?", (row["id"],))
    reinforced = retention.reinforcement((now // DAY - day for (day,) in recalls), settings)
    return retention.strength(days, settings), retention.retention(row["type"], days, reinforced, settings)
