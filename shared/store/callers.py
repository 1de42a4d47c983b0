"""Which session makes a call of an MCP tool, and so which project the call is about."""

import sqlite3
import time
from dataclasses import replace

from ..model.location import Location
from ..protocol.envelope import Caller
from .database import Database
from .projects import PROGRAM, as_accepted, find_project

UNHOOKED = "mcp"  # the agent of a session that only its MCP server knows
ACTIVE_SECONDS = 3_600  # a session that was killed or imported never ends, so silence must end it too
_AT_WORK_SECONDS = 600

LAST_ACTIVE = """max(coalesce((SELECT max(time) FROM records WHERE session = s.id), 0),
    coalesce((SELECT max(time) FROM injections WHERE session = s.id), 0))"""


def identify(db: Database, known: Caller, otherwise: Caller, *, is_chosen: bool) -> Caller:
    """Completes a caller. A session stays in the project where it began, unless the user has chosen one."""
    if known.session and (row := _stored(db, known)):
        known = replace(known, agent=row["agent"])
        if not is_chosen:
            location = Location(name=row["project"], root=row["root"], submodule=known.place.submodule)
            known = replace(known, location=location)
    if known.location:
        known = replace(known, location=as_accepted(db, known.location))
    if known.session:
        return known
    found = (known.location and _last_active(db, known.location, known.author)) or otherwise
    return replace(known, agent=found.agent, session=found.session)


def only_one_at_work(db: Database, client: str, author: str | None) -> Caller | None:
    """Returns the latest session of the agent that `client` names, if all its live ones share a project."""
    rows = db.execute(
        f"""SELECT agent, name, project, {LAST_ACTIVE} AS active FROM sessions s
        WHERE instr(?, agent) AND author IS ? AND ended_at IS NULL AND agent NOT IN ('conversation', ?, ?)""",
        (client, author, PROGRAM, UNHOOKED),
    ).fetchall()
    live = [row for row in rows if row["active"] > time.time() - _AT_WORK_SECONDS]
    if len({row["project"] for row in live}) != 1:
        return None
    latest = max(live, key=lambda row: row["active"])
    return Caller(agent=latest["agent"], session=latest["name"])


def _stored(db: Database, caller: Caller) -> sqlite3.Row | None:
    row: sqlite3.Row | None = db.execute(
        """SELECT s.agent, s.root, p.name AS project FROM sessions s JOIN projects p ON p.id = s.project
        WHERE s.name = ? AND coalesce(s.agent = ?, s.agent != 'conversation') AND p.id != 0 ORDER BY s.id""",
        (caller.session, caller.agent),
    ).fetchone()
    return row


def _last_active(db: Database, location: Location, author: str | None) -> Caller | None:
    project = find_project(db, location)
    row = db.execute(
        f"""SELECT agent, name, {LAST_ACTIVE} AS active FROM sessions s WHERE project = ?
        AND author IS ? AND ended_at IS NULL AND agent NOT IN ('conversation', ?, ?)
        ORDER BY active DESC LIMIT 1""",
        (project and project.id, author, PROGRAM, UNHOOKED),
    ).fetchone()
    if row and row["active"] > time.time() - ACTIVE_SECONDS:
        return Caller(agent=row["agent"], session=row["name"])
    return None
