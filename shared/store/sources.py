"""What memories and episodes were derived from. A source is founding if the derived text may quote it."""

from collections.abc import Iterable

from ..model.records import Record
from .database import Database, first_column


def sources_of(db: Database, record_id: str, *, only_founding: bool = False) -> list[str]:
    query = "SELECT source FROM sources WHERE record = ? AND founding >= ?"
    return first_column(db, query, record_id, only_founding)


def add_sources(db: Database, record_id: str, sources: Iterable[Record], *, founding: bool) -> None:
    db.executemany(
        "INSERT OR IGNORE INTO sources VALUES (?, ?, ?, ?)",
        [(record_id, source.id, founding, source.time.timestamp()) for source in sources],
    )


def copy_sources(db: Database, record_id: str, heir: str, *, founding: bool = False) -> None:
    """Gives `heir` a record's sources too. Its founding sources stay such only if `founding` says so."""
    db.execute(
        "INSERT OR IGNORE INTO sources SELECT ?, source, founding AND ?, time FROM sources WHERE record = ?",
        (heir, founding, record_id),
    )


def remove_as_source(db: Database, source: str) -> None:
    db.execute("DELETE FROM sources WHERE source = ?", (source,))


def clear_sources(db: Database, record_id: str) -> None:
    db.execute("DELETE FROM sources WHERE record = ?", (record_id,))
