"""Sessions, and how far consolidation has learned from each."""

import json
from dataclasses import dataclass

from ..model.errors import InvalidInput
from ..model.location import Location
from ..model.records import AMBIGUOUS_SESSION
from ..protocol.serving import UNHOOKED
from .database import IN_LIST, Database, first_column, scalar
from .imports import LAST_EARLIER_SESSION
from .projects import Project, project_named

PROGRAM = "client"  # the agent of a session that only the client library knows
ACTIVE_SECONDS = 3_600  # a session that was killed or imported never ends, so silence must end it too
# When the session `s` last stored or was served anything.
LAST_ACTIVE = """max(coalesce((SELECT max(time) FROM records WHERE session = s.id), 0),
    coalesce((SELECT max(time) FROM injections WHERE session = s.id), 0))"""

_SHORTEST_PREFIX = 8  # as much of a session's id as tables show
_SELECT = """SELECT s.id, s.project, p.name AS project_name, agent, s.name, root, machine, forgotten_at,
    unlearned, learned_to, episode, coalesce(s.first_project, p.first_name, p.name) AS first_project,
    (SELECT min(time) FROM records WHERE session = s.id) AS began_at, active_at, branch
    FROM sessions s JOIN projects p ON p.id = s.project"""


@dataclass(frozen=True, kw_only=True)
class Session:
    """One run of an agent, or one conversation, in one project."""

    id: int
    project: Project
    agent: str
    name: str  # the agent's own id for it
    root: str | None
    machine: str | None  # where `root` is, if not on the store's own
    began_at: float | None  # the time of the first record that it still has
    active_at: float | None  # the time of its last observation
    first_project: str  # the name from which its events' ids are derived, whatever is renamed or moved
    forgotten_at: float | None  # events up to then are kept out
    unlearned: int  # changes since consolidation last read it
    learned_to: int  # the last `seq` that consolidation saw
    episode: str | None
    branch: str | None  # the last that it worked on


def add_session(
    db: Database, project: int, agent: str, name: str, at: Location, author: str | None
) -> Session:
    insert = """INSERT INTO sessions (project, agent, name, root, machine, author) VALUES (?, ?, ?, ?, ?, ?)
        RETURNING id"""
    return get_session(db, scalar(db, insert, project, agent, name, at.root, at.machine, author))


def get_session(db: Database, session: int) -> Session:
    return _sessions_where(db, "s.id = ?", session)[0]


def session_with_id(db: Database, session: int | None) -> Session | None:
    return next(iter(_sessions_where(db, "s.id = ?", session)), None)


def sessions_in(db: Database, project: int) -> list[Session]:
    return _sessions_where(db, "s.project = ?", project)


def sessions_called(db: Database, agent: str | None, name: str | None) -> list[Session]:
    """Returns the sessions with that name, oldest first: one agent's, or with None those of all."""
    return _sessions_where(db, "s.name = ? AND coalesce(agent = ?, 1)", name, agent)


def session_from(db: Database, agent: str, name: str, project: Project) -> Session | None:
    """Finds the session that is in the project, or that the user has moved out of it."""
    known = sessions_called(db, agent, name)
    return next((each for each in known if each.project == project), None) or next(
        (each for each in known if project_named(db, each.first_project) == project), None
    )


def longer_name(project: str, session: str) -> str:
    """Returns the name that a conversation is stored under once it was moved beside one of its own name."""
    return f"{project.lower()}/{session}"


def sessions_named(db: Database, name: str, projects: list[int]) -> list[int]:
    """Returns the ids of the projects' sessions with that name, or with the one name that begins so."""
    condition = f"s.name >= ? AND s.name < ? || char(1114111) AND s.project {IN_LIST}"
    found = _sessions_where(db, condition, name, name, json.dumps(projects))
    if (exact := [each.id for each in found if each.name == name]) or len(name) < _SHORTEST_PREFIX:
        return exact
    if len({each.name for each in found}) > 1:
        raise InvalidInput(AMBIGUOUS_SESSION)
    return [each.id for each in found]


def sessions_perhaps_active(db: Database, agent: str, since: float, until: float) -> list[Session]:
    """Returns the agent's sessions that may have had an observation in that time.

    One that begins later may have had its opening forgotten, unless a running import has just stored it.
    """
    condition = f"""agent = ? AND coalesce(active_at >= ?, 1) AND (coalesce(s.id <= {LAST_EARLIER_SESSION}, 1)
        OR coalesce((SELECT min(time) FROM records WHERE session = s.id) <= ?, 1))"""
    return _sessions_where(db, condition, agent, since, until)


def live_sessions(
    db: Database, author: str | None, since: float, project: int | None = None
) -> list[Session]:
    """Returns an author's hooked sessions that have not ended and were active since then, latest first."""
    condition = f"""author IS ? AND ended_at IS NULL AND agent NOT IN ('conversation', ?, ?)
        AND coalesce(s.project = ?, 1) AND {LAST_ACTIVE} > ?"""
    return _sessions_where(
        db, condition, author, PROGRAM, UNHOOKED, project, since, order=f"{LAST_ACTIVE} DESC"
    )


def unmoved_sessions(db: Database) -> list[Session]:
    """Returns the sessions that did something in a folder, and are still in the project where they began."""
    return _sessions_where(db, "root IS NOT NULL AND active_at IS NOT NULL AND s.first_project IS NULL")


def latest_roots(db: Database, project: int, limit: int) -> list[str]:
    """Returns the folders on this machine in which agents last began a session of the project."""
    query = """SELECT root FROM sessions WHERE project = ? AND root IS NOT NULL AND machine IS NULL
        AND agent != 'conversation' GROUP BY root ORDER BY max(id) DESC LIMIT ?"""
    return first_column(db, query, project, limit)


def has_worked_in(db: Database, project: int, location: Location) -> bool:
    """Tells whether the very clone that is at the location has had a session in the project."""
    query = """SELECT EXISTS (SELECT 1 FROM sessions s WHERE project = ? AND root = ? AND machine IS ?
        AND first_project IS NULL
        AND EXISTS (SELECT 1 FROM records WHERE session = s.id AND stored_at >= ?))"""
    return bool(scalar(db, query, project, location.root, location.machine, location.made_at or 0))


def has_record_by(db: Database, session: int, when: float) -> bool:
    query = "SELECT EXISTS (SELECT 1 FROM records WHERE session = ? AND time <= ?)"
    return bool(scalar(db, query, session, when))


def last_worked_at(db: Database, session: int) -> int:
    """Returns the second of the session's last call or reply, or 0 if it holds no call."""
    query = """SELECT CASE WHEN count(tool) THEN max(time) END FROM records
        WHERE session = ? AND (tool IS NOT NULL OR type = 'reply')"""
    return scalar(db, query, session)


def set_ended(db: Database, session: Session, ended_at: float | None) -> None:
    db.execute("UPDATE sessions SET ended_at = ? WHERE id = ?", (ended_at, session.id))


def note_branch(db: Database, session: int, branch: str, when: float) -> None:
    """Notes the branch that an event of that time was on, unless a later event has told already."""
    update = """UPDATE sessions SET branch = :branch WHERE id = :session AND branch IS NOT :branch
        AND (branch IS NULL OR coalesce(active_at <= :when, 1))"""
    db.execute(update, {"branch": branch, "session": session, "when": when})


def mark_unlearned(db: Database, session: int | None) -> None:
    """Counts a change to the session, so that consolidation reads it again."""
    db.execute("UPDATE sessions SET unlearned = unlearned + 1 WHERE id = ?", (session,))


def mark_learned(db: Database, session: int, *, changes: int, up_to: int) -> None:
    """Takes so many changes off the session's count, and notes the last `seq` that was read."""
    db.execute(
        "UPDATE sessions SET unlearned = unlearned - ?, learned_to = ? WHERE id = ?",
        (changes, up_to, session),
    )


def skip_until_changed(db: Database, session: int) -> None:
    db.execute("UPDATE sessions SET unlearned = 0 WHERE id = ?", (session,))


def set_episode(db: Database, session: int, episode: str | None) -> None:
    db.execute("UPDATE sessions SET episode = ? WHERE id = ?", (episode, session))


def _sessions_where(db: Database, condition: str, *parameters: object, order: str = "s.id") -> list[Session]:
    sessions = []
    for values in map(dict, db.execute(f"{_SELECT} WHERE {condition} ORDER BY {order}", parameters)):
        project = Project(values.pop("project"), values.pop("project_name"))
        sessions.append(Session(project=project, **values))
    return sessions
