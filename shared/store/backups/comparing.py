"""Reading what one copy of the store has that another lacks, and carrying it over."""

from collections.abc import Callable

from ..database import Database, first_column, scalar
from ..sessions import Session, get_session
from .purging import record_ids


def lacking(source: Database, other: Database) -> list[str]:
    """Returns the records that only `source` has, oldest first. Documents are left to their own files."""
    held = set(record_ids(other))
    ids = first_column(source, "SELECT id FROM records WHERE kind != 'document' ORDER BY seq")
    return [each for each in ids if each not in held]


def has_only_documents(db: Database, scope: int) -> bool:
    return not scalar(db, "SELECT 1 FROM records WHERE project = ? AND kind != 'document'", scope)


def projects_first_called(db: Database, name: str) -> list[int]:
    """Returns the projects that began under the name, or into which such a one was merged."""
    query = """SELECT coalesce(within, id) FROM projects
        WHERE owner IS NULL AND coalesce(first_name, name) = ? COLLATE NOCASE ORDER BY within NOT NULL"""
    return first_column(db, query, name)


def set_first_name(db: Database, project: int, name: str) -> None:
    db.execute("UPDATE projects SET first_name = ? WHERE id = ?", (name, project))


def closed_sessions(db: Database) -> list[Session]:
    """Returns the sessions that were forgotten, wholly or up to some time."""
    return [get_session(db, each) for each in first_column(db, "SELECT id FROM sessions WHERE forgotten_at")]


def ensure_session_row(db: Database, project: int, agent: str, name: str, author: str | None = None) -> int:
    key = (project, agent, name)
    insert = "INSERT OR IGNORE INTO sessions (project, agent, name, author) VALUES (?, ?, ?, ?)"
    db.execute(insert, (*key, author))
    return scalar(db, "SELECT id FROM sessions WHERE (project, agent, name) = (?, ?, ?)", *key)


def copy_tombstones(source: Database, target: Database, project_there: Callable[[int], int]) -> None:
    rows = source.execute(
        """SELECT key, p.project, record FROM identities i JOIN scopes p ON p.id = i.project
        WHERE record NOT IN (SELECT id FROM records)"""
    )
    target.executemany(
        "INSERT OR IGNORE INTO identities VALUES (?, ?, ?)",
        [(key, project_there(project), record) for key, project, record in rows],
    )


def copy_pauses(source: Database, target: Database, project_there: Callable[[int], int]) -> None:
    """Copies every pause. One that the target has too takes the source's end."""
    for project, *rest, until in source.execute("SELECT project, what, since, author, until FROM pauses"):
        pause = (project and project_there(project), *rest)
        target.execute("DELETE FROM pauses WHERE (project, what, since, author) IS (?, ?, ?, ?)", pause)
        insert = "INSERT INTO pauses (project, what, since, author, until) VALUES (?, ?, ?, ?, ?)"
        target.execute(insert, (*pause, until))
