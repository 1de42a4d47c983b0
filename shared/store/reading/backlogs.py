"""Reading how much is stored, how much waits, and what was set aside."""

from ...model.stages import Stage
from ...protocol.upkeep import SetAsideItem
from .. import schedule
from ..database import Database, first_column, scalar
from . import select


def backlogs(db: Database) -> dict[Stage, tuple[int, float | None]]:
    """Returns how many items wait for each stage that works from the store, and since when."""
    return {
        Stage.INDEX: db.execute("SELECT count(*), min(queued_at) FROM index_queue").fetchone()[:],
        Stage.EMBED: db.execute("SELECT count(*), min(queued_at) FROM embed_queue").fetchone()[:],
        Stage.CONSOLIDATE: schedule.backlog(db),
    }


def record_counts(db: Database) -> dict[str, int]:
    """Returns the total of current records, and their number by kind."""
    rows = db.execute("SELECT kind, count(*) FROM records WHERE state = 'current' GROUP BY kind").fetchall()
    return {"total": sum(count for _, count in rows)} | dict(rows)


def index_counts(db: Database, total: int) -> dict[str, int]:
    """Returns how many entries each index has, given the total of current records."""
    queued = "SELECT count(DISTINCT seq) FROM index_queue JOIN records USING (seq) WHERE state = 'current'"
    return {"keyword": total - scalar(db, queued), "vector": scalar(db, "SELECT count(*) FROM pieces")}


def set_aside_reasons(db: Database) -> list[str]:
    return first_column(db, "SELECT reason FROM set_aside ORDER BY rowid")


def set_aside_items(db: Database, chars: int) -> list[SetAsideItem]:
    query = "SELECT key, time, stage, reason, substr(payload, 1, ?) AS payload FROM set_aside ORDER BY rowid"
    return select(db, SetAsideItem, query, chars)
