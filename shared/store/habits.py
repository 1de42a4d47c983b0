"""What each session did: its checks, the files that it edited, and its sequences of commands."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from .database import Database, first_column


@dataclass(frozen=True, kw_only=True)
class StoredRoutine:
    steps: Sequence[str]
    triggers: Sequence[str]
    sources: Sequence[str]  # the ids of its observations


def replace_habits(
    db: Database,
    project: int,
    session: int,
    counts: Mapping[tuple[str, str], int],
    routines: Iterable[tuple[str, StoredRoutine]],
) -> None:
    """Stores a session's counts, by what was counted and its value, and its routines with their keys."""
    rows = [(what, value, count, "{}") for (what, value), count in counts.items()]
    rows += [("routine", key, 1, json.dumps(vars(routine))) for key, routine in routines]
    delete_habits(db, session)
    db.executemany("INSERT INTO habits VALUES (?, ?, ?, ?, ?, ?)", [(project, session, *row) for row in rows])


def add_habits(
    db: Database, project: int, session: int, rows: Iterable[tuple[str, str, dict[str, str]]]
) -> None:
    """Adds rows of what was seen, its value and its details, to those of a session."""
    values = [(project, session, what, value, json.dumps(detail)) for what, value, detail in rows]
    db.executemany("INSERT INTO habits VALUES (?, ?, ?, ?, 1, ?)", values)


def delete_habits(db: Database, session: int | None) -> None:
    db.execute("DELETE FROM habits WHERE session = ?", (session,))


def delete_routines_with(db: Database, source: str) -> None:
    db.execute("DELETE FROM habits WHERE what = 'routine' AND instr(detail, ?)", (source,))


def commonest_habits(db: Database, project: int, what: str, limit: int) -> list[str]:
    """Returns the values of one kind of habit that most of the project's sessions had."""
    query = """SELECT value FROM habits WHERE project = ? AND what = ? GROUP BY value
        ORDER BY count(*) DESC, sum(count) DESC LIMIT ?"""
    return first_column(db, query, project, what, limit)


def routine_counts(db: Database, project: int) -> dict[str, int]:
    """Returns in how many sessions each of the project's routines was run, by its key."""
    query = "SELECT value, count(*) FROM habits WHERE project = ? AND what = 'routine' GROUP BY value"
    return dict(db.execute(query, (project,)).fetchall())


def latest_routine(db: Database, project: int, key: str) -> StoredRoutine:
    query = (
        "SELECT detail FROM habits WHERE project = ? AND what = 'routine' AND value = ? ORDER BY rowid DESC"
    )
    return StoredRoutine(**json.loads(db.execute(query, (project, key)).fetchone()[0]))
