"""Capture and the channels, switched off for a project or for a while. Each author has their own."""

import time
from typing import Any

from ..model.location import Location
from .database import Database
from .projects import ensure_project

CAPTURE = "capture"

_IN_FORCE = "author IS :author AND since <= :at AND coalesce(until > :at, 1)"


def pause(db: Database, write: dict[str, Any]) -> dict[str, Any]:
    """It replaces any pause of the same thing, so that a shorter one ends sooner."""
    resume(db, write | {"everywhere": False})
    project = _project(db, write)
    db.executemany(
        "INSERT INTO pauses VALUES (?, ?, ?, ?, ?)",
        [(project, what, write["since"], write["until"], write.get("author")) for what in write["what"]],
    )
    return {"pauses": pauses_in_force(db, write.get("author"))}


def resume(db: Database, write: dict[str, Any]) -> dict[str, Any]:
    common = {"at": write["since"], "project": _project(db, write), "everywhere": write["everywhere"]}
    db.executemany(
        f"""UPDATE pauses SET until = :at
        WHERE what = :what AND (:everywhere OR project IS :project) AND {_IN_FORCE}""",
        [common | {"what": what, "author": write.get("author")} for what in write["what"]],
    )
    return {"pauses": pauses_in_force(db, write.get("author"))}


def paused(db: Database, project: int | None, at: float, author: str | None = None) -> set[str]:
    rows = db.execute(
        f"SELECT what FROM pauses WHERE (project IS NULL OR project = :project) AND {_IN_FORCE}",
        {"project": project, "at": at, "author": author},
    )
    return {what for (what,) in rows}


def pauses_in_force(db: Database, author: str | None) -> list[dict[str, Any]]:
    rows = db.execute(
        f"""SELECT name AS project, what, until FROM pauses LEFT JOIN projects ON id = project
        WHERE {_IN_FORCE} ORDER BY name, until, pauses.rowid""",
        {"at": time.time(), "author": author},
    )
    return [dict(row) for row in rows]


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


def _project(db: Database, write: dict[str, Any]) -> int | None:
    return ensure_project(db, Location.from_wire(write["location"])).id if write["location"] else None
