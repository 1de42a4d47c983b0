"""Sessions, and how far consolidation has learned from each."""

from dataclasses import dataclass

from .database import Database
from .projects import Project

_SELECT = """SELECT s.id, s.project, p.name AS project_name, agent, s.name, root, forgotten_at, unlearned,
    learned_to, episode, coalesce(s.first_project, p.first_name, p.name) AS first_project
    FROM sessions s JOIN projects p ON p.id = s.project"""


@dataclass(frozen=True, kw_only=True)
class Session:
    id: int
    project: Project
    agent: str
    name: str  # the agent's own id for it
    root: str | None
    first_project: str  # the name from which its events' ids are derived, whatever is renamed or moved
    forgotten_at: float | None  # events up to then are kept out
    unlearned: int  # changes since consolidation last read it
    learned_to: int  # the last `seq` that consolidation saw
    episode: str | None


def session_with_id(db: Database, session: int | None) -> Session | None:
    return next(iter(_sessions_where(db, "s.id = ?", session)), None)


def sessions_called(db: Database, agent: str, name: str) -> list[Session]:
    """Returns the agent's sessions with that name, oldest first. Each project may have one."""
    return _sessions_where(db, "s.name = ? AND agent = ?", name, agent)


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


def _sessions_where(db: Database, condition: str, *parameters: object) -> list[Session]:
    sessions = []
    for values in map(dict, db.execute(f"{_SELECT} WHERE {condition} ORDER BY s.id", parameters)):
        project = Project(values.pop("project"), values.pop("project_name"))
        sessions.append(Session(project=project, **values))
    return sessions
