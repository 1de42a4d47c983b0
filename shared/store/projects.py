"""Projects, and the sessions in them."""

import itertools
import json
from dataclasses import dataclass
from typing import Any

from ..model.errors import InvalidInput, NotFound
from ..model.events import Event, Route
from ..model.location import Location, named
from ..projects.locating import has_left, locate, locate_recorded
from ..projects.recognition import Checkout, is_at, recognise
from ..protocol.envelope import Caller
from .checkouts import checkouts_near, checkouts_of, note_checkout
from .database import Database, get_meta, scalar, set_meta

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
    first_project: str  # the name from which its events' ids are derived, whatever is renamed or moved
    forgotten_at: float | None = None


def project_named(db: Database, name: str) -> Project | None:
    """Finds a project by its name, or by one that it had before a rename or a merge."""
    row = db.execute(
        """SELECT known.id, known.name FROM projects p
        JOIN projects known ON known.id = iif(p.owner IS NULL, coalesce(p.within, p.id), p.id)
        WHERE p.name = ?""",
        (name,),
    ).fetchone()
    return Project(*row) if row else None


def project_with_id(db: Database, project: int) -> Project:
    return Project(*db.execute("SELECT id, name FROM projects WHERE id = ?", (project,)).fetchone())


def former_names(db: Database, project: int) -> list[str]:
    query = "SELECT name FROM projects WHERE within = ? AND NOT instr(name, char(9)) ORDER BY name"
    return [name for (name,) in db.execute(query, (project,))]


def add_former_name(db: Database, project: int, name: str) -> bool:
    """Lets the name lead to the project. Returns False if it leads somewhere already."""
    insert = "INSERT OR IGNORE INTO projects (name, within, first_name) VALUES (?, ?, ?)"
    return db.execute(insert, (name, project, first_name_of(db, project))).rowcount > 0


def require_project(db: Database, name: str) -> Project:
    if not (project := project_named(db, name)):
        raise NotFound(f"No project is called {name!r}. `afterword projects` lists them.")
    return project


def first_name_of(db: Database, project: int) -> str:
    """Returns the name from which ids in the project are derived, which a rename does not change."""
    query = "SELECT coalesce(first_name, name) FROM projects WHERE id = ?"
    return str(db.execute(query, (project,)).fetchone()[0])


def find_project(db: Database, location: Location) -> Project | None:
    location = as_accepted(db, location)
    if location.is_marked or not location.keys:
        return project_named(db, location.name)
    if checkout := recognise(checkouts_near(db, location), location):
        return project_with_id(db, checkout.project)
    # A folder takes over a project of its name that is no other's: one made by `import --project`.
    namesake = project_named(db, location.name)
    return namesake if namesake and _is_open_to(db, namesake, location) else None


def ensure_project(db: Database, location: Location) -> Project:
    location = as_accepted(db, location)
    project = find_project(db, location) or add_project(db, location)
    if location.keys:
        note_checkout(db, project.id, location)
    return project


def add_project(db: Database, location: Location) -> Project:
    """Makes a project under the location's name or, if that is taken, one like it."""
    numbered = (f"{location.name}-{number}" for number in itertools.count(2))
    names = itertools.chain((location.name, f"{location.parent}-{location.name}"), numbered)
    name = next(each for each in names if not project_named(db, each))
    return Project(scalar(db, "INSERT INTO projects (name) VALUES (?) RETURNING id", name), name)


def as_accepted(db: Database, location: Location) -> Location:
    """Returns the location without its marker, if that claims a project which is not its to claim."""
    claimed = project_named(db, location.name) if location.is_marked else None
    return location.unmarked() if claimed and not _may_claim(db, claimed, location) else location


def _may_claim(db: Database, project: Project, location: Location) -> bool:
    own = recognise(checkouts_near(db, location), location)
    older = "SELECT markers_before > ? FROM projects WHERE id = ?"
    return bool(
        _is_open_to(db, project, location)
        or (own and own.project == project.id)
        or scalar(db, older, location.marked_at, project.id)
        or _has_worked_in(db, project, location)
    )


def _is_open_to(db: Database, project: Project, location: Location) -> bool:
    """Tells whether the project is no repository's yet, or has been given to this one by a marker."""
    known = checkouts_of(db, project.id)
    if not known:
        return project.id != GENERAL_ID
    return bool(recognise([each for each in known if each.by_marker], location))


def _has_worked_in(db: Database, project: Project, location: Location) -> bool:
    """Tells whether this very clone has had a session in the project, which took the user's word."""
    query = """SELECT EXISTS (SELECT 1 FROM sessions s WHERE project = ? AND root = ? AND machine IS ?
        AND first_project IS NULL
        AND EXISTS (SELECT 1 FROM records WHERE session = s.id AND stored_at >= ?))"""
    return bool(scalar(db, query, project.id, location.root, location.machine, location.made_at or 0))


def erase_identity(db: Database, project: int) -> None:
    """Removes the remotes and folders by which a purged project was known."""
    db.execute("DELETE FROM checkouts WHERE project = ?", (project,))
    db.execute("UPDATE projects SET joined_origins = '[]' WHERE id = ?", (project,))
    db.execute("UPDATE sessions SET root = NULL, machine = NULL WHERE project = ?", (project,))
    set_meta(db, f"erased_{project}", "1")


def is_erased(db: Database, project: int) -> bool:
    """Tells whether the project was purged, and has not been worked in since."""
    return bool(get_meta(db, f"erased_{project}")) and not checkouts_of(db, project)


def sessions_called(db: Database, agent: str, name: str) -> list[Session]:
    rows = db.execute(
        """SELECT s.id, p.id, p.name, s.root, coalesce(s.first_project, p.first_name, p.name), s.forgotten_at
        FROM sessions s JOIN projects p ON p.id = s.project WHERE s.name = ? AND s.agent = ? ORDER BY s.id""",
        (name, agent),
    )
    return [Session(row[0], Project(row[1], row[2]), *row[3:]) for row in rows]


def session_from(db: Database, agent: str, name: str, project: Project) -> Session | None:
    """Finds the session that is in the project, or that the user has moved out of it."""
    known = sessions_called(db, agent, name)
    return next((each for each in known if each.project == project), None) or next(
        (each for each in known if project_named(db, each.first_project) == project), None
    )


def ensure_session(db: Database, event: Event) -> Session:
    """A session stays in the project where it began, wherever the agent goes, unless the user names one."""
    known = sessions_called(db, event.agent, event.session)
    if known and not event.project and event.channel is not Route.CONVERSATION:
        return known[0]
    found = location_of(event.location, event.folder, event.origin)
    if event.project:
        project = ensure_project(db, named(event.project))
    else:
        project = _project_there_before(db, found, event.time) or ensure_project(db, found)
    # A conversation that was moved to a project which had one of its name was given a longer name.
    asked_for = scalar(db, "SELECT id FROM projects WHERE name = ?", event.project or project.name)
    for name in (longer_name(first_name_of(db, asked_for), event.session), event.session):
        if session := session_from(db, event.agent, name, project):
            return session
    added = _add_session(db, project, event.agent, event.session, found, event.author)
    return Session(added, project, found.root, first_name_of(db, project.id))


def _project_there_before(db: Database, location: Location, when: float | None) -> Project | None:
    """Places an event that was spooled or is imported, if its folder has been given another clone since."""
    if not (when and location.made_at and when < location.made_at):
        return None
    held = [
        each for each in checkouts_of(db) if is_at(each, location) and each.made_at and each.made_at <= when
    ]
    return project_with_id(db, max(held, key=lambda each: each.made_at or 0).project) if held else None


def longer_name(project: str, session: str) -> str:
    return f"{project.lower()}/{session}"


def location_of(
    found_elsewhere: dict[str, Any] | None, folder: str | None, origin: str | None = None
) -> Location:
    if found_elsewhere:
        return Location.from_wire(found_elsewhere)
    return locate_recorded(folder, origin) if folder else named(UNKNOWN_PROJECT)


def session_of_caller(db: Database, caller: Caller) -> int | None:
    """Returns the session that an explicit write is made from, if it names one, and stores it if new."""
    if not caller.session:
        return None
    project = ensure_project(db, caller.place)
    return find_session(db, caller, project.id) or _add_session(
        db, project, caller.agent or PROGRAM, caller.session, caller.place, caller.author
    )


def find_session(db: Database, caller: Caller, project: int) -> int | None:
    """Returns the caller's session. What is saved to the general scope may come from any project's."""
    known = f"""SELECT id FROM sessions WHERE name = ? AND coalesce(agent = ?, 1)
        AND ? IN (project, {GENERAL_ID}) ORDER BY id"""
    return scalar(db, known, caller.session, caller.agent, project) or None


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
    """Returns the project's folders on this machine, and those where its latest sessions ran.

    A folder that has since been given to another repository is not among them.
    """
    known = [each for each in checkouts_of(db, project) if each.folder and not each.machine]
    held = {each.folder for each in known if each.folder and not _holds_another(db, each)}
    latest = db.execute(
        """SELECT root FROM sessions WHERE project = ? AND root IS NOT NULL AND machine IS NULL
        AND agent != 'conversation' GROUP BY root ORDER BY max(id) DESC LIMIT 3""",
        (project,),
    )
    return sorted(held | ({root for (root,) in latest} - {each.folder for each in known}))


def _holds_another(db: Database, checkout: Checkout) -> bool:
    if not (checkout.folder and checkout.made_at and has_left(checkout.folder, checkout.made_at)):
        return False
    now = find_project(db, locate(checkout.folder))
    return not now or now.id != checkout.project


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
        WHERE within IS NULL ORDER BY name""",
        (author,),
    )
    return [dict(row) for row in rows if row["records"]]
