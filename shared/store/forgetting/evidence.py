"""Reading the evidence that a fix or a routine has left, and resting it on that."""

import json
from collections.abc import Iterable

from ...model.records import Record
from ..database import Database, first_column
from ..habits import StoredRoutine


def routine_runs(db: Database, project: int) -> list[StoredRoutine]:
    """Returns each sequence of commands that the project's sessions ran, oldest first."""
    query = "SELECT detail FROM habits WHERE project = ? AND what = 'routine' ORDER BY rowid"
    return [StoredRoutine(**json.loads(detail)) for detail in first_column(db, query, project)]


def sessions_of_sources(db: Database, memory: str) -> dict[str, int]:
    """Returns the session of each source that has one, the founding sources first."""
    query = """SELECT source, r.session FROM sources s JOIN records r ON r.id = source
        WHERE s.record = ? AND r.session ORDER BY founding DESC, s.time"""
    return dict(db.execute(query, (memory,)).fetchall())


def set_founding_sources(db: Database, memory: str, sources: Iterable[Record]) -> None:
    """Makes these the memory's only founding sources. The earlier ones stay as plain sources."""
    db.execute("UPDATE sources SET founding = 0 WHERE record = ?", (memory,))
    rows = [(memory, source.id, source.time.timestamp()) for source in sources]
    db.executemany("INSERT OR REPLACE INTO sources VALUES (?, ?, 1, ?)", rows)


def tie_to_files(db: Database, memory: str) -> None:
    """Keeps only a fix's files as its anchors, marked as seen. The names in an error often never existed."""
    db.execute("DELETE FROM anchors WHERE record = ? AND anchor NOT LIKE 'file:%'", (memory,))
    db.execute("UPDATE anchors SET seen = 1 WHERE record = ?", (memory,))


def delete_signatures(db: Database, fix: str) -> None:
    db.execute("DELETE FROM signatures WHERE record = ?", (fix,))
