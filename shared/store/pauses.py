"""Pauses, which switch off capture or a channel in a project or for a while. Each is one author's."""

import time
from typing import Any

from ..model.location import Location
from ..protocol.feedback import PauseInForce
from .database import Database

_IN_FORCE = "author IS :author AND since <= :at AND coalesce(until > :at, 1)"


def add_pauses(
    db: Database, project: int | None, what: list[str], since: float, until: float | None, author: str | None
) -> None:
    db.executemany(
        "INSERT INTO pauses VALUES (?, ?, ?, ?, ?)", [(project, each, since, until, author) for each in what]
    )


def end_pauses(
    db: Database, project: int | None, what: list[str], at: float, author: str | None, *, everywhere: bool
) -> None:
    common = {"at": at, "project": project, "everywhere": everywhere, "author": author}
    db.executemany(
        f"""UPDATE pauses SET until = :at
        WHERE what = :what AND (:everywhere OR project IS :project) AND {_IN_FORCE}""",
        [common | {"what": each} for each in what],
    )


def paused(db: Database, project: int | None, at: float, author: str | None = None) -> set[str]:
    rows = db.execute(
        f"SELECT what FROM pauses WHERE (project IS NULL OR project = :project) AND {_IN_FORCE}",
        {"project": project, "at": at, "author": author},
    )
    return {what for (what,) in rows}


def pauses_in_force(db: Database, author: str | None) -> list[PauseInForce]:
    rows = db.execute(
        f"""SELECT name AS project, what, until FROM pauses LEFT JOIN projects ON id = project
        WHERE {_IN_FORCE} ORDER BY name, until, pauses.rowid""",
        {"at": time.time(), "author": author},
    )
    return [PauseInForce(**row) for row in rows]


def all_pauses(db: Database) -> list[dict[str, Any]]:
    """Returns past and present pauses, oldest first, each with its project's name as a location."""
    rows = db.execute(
        """SELECT name, what, since, until, author FROM pauses LEFT JOIN projects ON id = project
        ORDER BY since"""
    )
    return [
        {"location": row["name"] and vars(Location(name=row["name"]))}
        | {name: row[name] for name in ("what", "since", "until", "author")}
        for row in rows
    ]


def spans_of(
    db: Database, project: int | None, what: str, author: str | None
) -> list[tuple[float, float | None]]:
    """Returns from when until when something was switched off, in the project or everywhere."""
    query = """SELECT since, until FROM pauses
        WHERE (project IS NULL OR project = ?) AND what = ? AND author IS ?"""
    return [(since, until) for since, until in db.execute(query, (project, what, author))]
