"""Counting an author's sessions, and what the projects that they worked in have learned."""

from ...protocol.projects import LearnedMemory, LearnedOfType
from ..database import Database
from . import select

_OWN_SESSIONS = "sessions s JOIN projects p ON p.id = s.project WHERE s.author IS ? AND s.active_at"
_MEMORIES = """records r INDEXED BY records_by_kind JOIN scopes ON scopes.id = r.project
    JOIN projects named ON named.id = scopes.project
    WHERE kind = 'memory' AND (scopes.owner IS NULL OR scopes.owner = ?1) AND type = ?2
    AND scopes.project IN (SELECT project FROM sessions WHERE author IS ?1)"""


def sessions_by_agent(db: Database, author: str | None) -> dict[str, int]:
    query = f"SELECT agent, count(*) FROM {_OWN_SESSIONS} GROUP BY 1 ORDER BY 2 DESC, 1"
    return dict(db.execute(query, (author,)).fetchall())


def sessions_by_project(db: Database, author: str | None) -> dict[str, int]:
    query = f"SELECT p.name, count(*) FROM {_OWN_SESSIONS} GROUP BY 1 ORDER BY 2 DESC, 1"
    return dict(db.execute(query, (author,)).fetchall())


def learned_of_type(db: Database, author: str | None, type_: str, shown: int) -> LearnedOfType:
    states = dict(
        db.execute(f"SELECT state, count(*) FROM {_MEMORIES} GROUP BY 1", (author, type_)).fetchall()
    )
    newest = f"""SELECT r.id, named.name AS project, title, text FROM {_MEMORIES} AND state = 'current'
        ORDER BY time DESC LIMIT ?3"""
    return LearnedOfType(
        current=states.get("current", 0),
        candidates=states.get("candidate", 0),
        newest=select(db, LearnedMemory, newest, author, type_, shown),
    )
