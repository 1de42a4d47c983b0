"""Projects, and the sessions in them."""

import itertools
import json
from dataclasses import dataclass
from typing import Any

from ..errors import InvalidInput
from ..events import Channel, Event
from ..project import Location, locate, named
from .database import Database, scalar

GENERAL_ID = 0
_SHORTEST_PREFIX = 8  # as much of a session's id as tables show
PROGRAM = "client"  # the agent of a session that only the client library knows
UNKNOWN_PROJECT = "unknown"  # for an event that names neither a project nor a folder


@dataclass(frozen=True)
class Project:
    id: int
    name: str


@dataclass(frozen=True)
class Session:
    id: int
    project: Project
    root: str | None
    forgotten_at: float | None = None


def find_project(db: Database, location: Location) -> Project | None:
    for key in location.keys:
        row = db.execute(
            "SELECT id, name FROM project_keys JOIN projects ON id = project WHERE key = ?", (key,)
        ).fetchone()
        if row:
            return Project(*row)
    row = db.execute("SELECT id, name FROM projects WHERE name = ?", (location.name,)).fetchone()
    if not row:
        return None
    # A folder takes over a project of its name that no other folder has: one made by `import --project`.
    taken = row[0] == GENERAL_ID or scalar(db, "SELECT count(*) FROM project_keys WHERE project = ?", row[0])
    return None if location.keys and taken else Project(*row)


def ensure_project(db: Database, location: Location) -> Project:
    project = find_project(db, location)
    if not project:
        numbered = (f"{location.name}-{number}" for number in itertools.count(2))
        names = itertools.chain((location.name, f"{location.parent}-{location.name}"), numbered)
        name = next(n for n in names if not scalar(db, "SELECT count(*) FROM projects WHERE name = ?", n))
        project = Project(scalar(db, "INSERT INTO projects (name) VALUES (?) RETURNING id", name), name)
    db.executemany(
        "INSERT OR IGNORE INTO project_keys VALUES (?, ?)", [(key, project.id) for key in location.keys]
    )
    return project


def sessions_called(db: Database, agent: str, name: str) -> list[Session]:
    rows = db.execute(
        """SELECT s.id, p.id, p.name, s.root, s.forgotten_at
        FROM sessions s JOIN projects p ON p.id = s.project WHERE s.name = ? AND s.agent = ? ORDER BY s.id""",
        (name, agent),
    )
    return [Session(row[0], Project(row[1], row[2]), row[3], row[4]) for row in rows]


def ensure_session(db: Database, event: Event) -> Session:
    """A session stays in the project where it began, wherever the agent goes, unless the user names one."""
    known = sessions_called(db, event.agent, event.session)
    if known and not event.project and event.channel is not Channel.CONVERSATION:
        return known[0]
    found = location_of(event.location, event.folder)
    project = ensure_project(db, named(event.project) if event.project else found)
    if session := next((each for each in known if each.project.id == project.id), None):
        return session
    added = _add_session(db, project, event.agent, event.session, found, event.author)
    return Session(added, project, found.root)


def location_of(found_elsewhere: dict[str, Any] | None, folder: str | None) -> Location:
    if found_elsewhere:
        return Location.from_wire(found_elsewhere)
    return locate(folder) if folder else named(UNKNOWN_PROJECT)


def session_of_caller(db: Database, write: dict[str, Any]) -> int | None:
    """The session that an explicit write is made from, if it names one."""
    if not (caller := write.get("caller")):
        return None
    location = Location.from_wire(write["location"])
    project = ensure_project(db, location)
    return find_session(db, caller, project.id) or _add_session(
        db, project, caller.get("agent") or PROGRAM, caller["session"], location, write.get("author")
    )


def find_session(db: Database, caller: dict[str, Any], project: int) -> int | None:
    """What is saved to the general scope may come from a session of any project."""
    known = f"""SELECT id FROM sessions WHERE name = ? AND coalesce(agent = ?, 1)
        AND ? IN (project, {GENERAL_ID}) ORDER BY id"""
    return scalar(db, known, caller["session"], caller.get("agent"), project) or None


def _add_session(
    db: Database, project: Project, agent: str, name: str, at: Location, author: str | None
) -> int:
    insert = """INSERT INTO sessions (project, agent, name, root, machine, author) VALUES (?, ?, ?, ?, ?, ?)
        RETURNING id"""
    return scalar(db, insert, project.id, agent, name, at.root, at.machine, author)


def sessions_named(db: Database, name: str, projects: list[int]) -> list[int]:
    rows = db.execute(
        """SELECT id, name FROM sessions WHERE name >= :name AND name < :name || char(1114111)
        AND project IN (SELECT value FROM json_each(:projects))""",
        {"name": name, "projects": json.dumps(projects)},
    ).fetchall()
    if (exact := [row["id"] for row in rows if row["name"] == name]) or len(name) < _SHORTEST_PREFIX:
        return exact
    if len({row["name"] for row in rows}) > 1:
        raise InvalidInput(
            "Several sessions' ids begin that way. Give the whole id; `afterword show` prints it."
        )
    return [row["id"] for row in rows]


def checkouts(db: Database, project: int) -> list[str]:
    """The folders of this machine that the project is known to live in, and where its latest sessions ran."""
    rows = db.execute(
        """SELECT substr(key, 6) FROM project_keys WHERE project = :project AND key LIKE 'path:%'
        UNION SELECT * FROM (SELECT root FROM sessions WHERE project = :project AND root IS NOT NULL
        AND machine IS NULL AND agent != 'conversation' GROUP BY root ORDER BY max(id) DESC LIMIT 3)""",
        {"project": project},
    )
    return [root for (root,) in rows]


def agent_of(db: Database, session: int | None) -> str:
    row = db.execute("SELECT agent FROM sessions WHERE id = ?", (session,)).fetchone()
    return str(row[0]) if row else ""


def set_ended(db: Database, session: Session, ended_at: float | None) -> None:
    db.execute("UPDATE sessions SET ended_at = ? WHERE id = ?", (ended_at, session.id))


def list_projects(db: Database, author: str | None) -> list[dict[str, object]]:
    rows = db.execute(
        """SELECT name, (SELECT count(*) FROM records WHERE project IN
        (SELECT id FROM scopes WHERE project = p.id AND (owner IS NULL OR owner = ?))) AS records,
        (SELECT count(*) FROM sessions WHERE project = p.id) AS sessions FROM projects p
        WHERE owner IS NULL ORDER BY name""",
        (author,),
    )
    return [dict(row) for row in rows if row["records"]]
