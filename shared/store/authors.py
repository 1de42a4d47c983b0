"""Whose a record is, and who sees it.

What is personal lives in a scope of its owner's, which is a row of `projects` within a real one. Every
query and both indexes go by project, so none of them can show it to anyone else.
"""

import json

from .columns import StoredRecord
from .database import IN_LIST, Database, first_column, scalar
from .projects import row_named
from .records import stored_where


def personal_scope(db: Database, project: int, author: str) -> int:
    """Returns the author's scope within the project, and makes it if it is new."""
    # No name that a user can give has a control character. Names ignore case, and authors do not.
    name = f"{project}\t{author.encode().hex()}"
    insert = "INSERT OR IGNORE INTO projects (name, within, owner) VALUES (?, ?, ?)"
    db.execute(insert, (name, project, author))
    return row_named(db, name)


def personal_scopes(db: Database, projects: list[int], author: str) -> list[int]:
    query = f"SELECT id FROM projects WHERE owner = ? AND within {IN_LIST} ORDER BY id"
    return first_column(db, query, author, json.dumps(projects))


def project_of_scope(db: Database, scope: int) -> int:
    return scalar(db, "SELECT project FROM scopes WHERE id = ?", scope)


def own_scopes(db: Database, project: int, author: str | None) -> list[int]:
    """Returns the project's scopes that this author sees, without the general scope."""
    query = "SELECT id FROM scopes WHERE project = ? AND (owner IS NULL OR owner = ?)"
    return first_column(db, query, project, author)


def visible_anywhere(db: Database, author: str | None) -> list[int]:
    """Returns every scope but the personal ones of other authors."""
    return first_column(db, "SELECT id FROM projects WHERE owner IS NULL OR owner = ? ORDER BY id", author)


def common_memories(db: Database) -> list[StoredRecord]:
    """Returns the memories that lie in no personal scope, oldest first."""
    return stored_where(db, "kind = 'memory' AND owner IS NULL ORDER BY seq")


def sign_unsigned(db: Database, author: str) -> None:
    """Gives an author to each session, pause and record that has none."""
    for statement in (
        "UPDATE sessions SET author = ? WHERE author IS NULL",
        "UPDATE pauses SET author = ? WHERE author IS NULL",
        "UPDATE records SET author = ? WHERE author IS NULL AND session IS NULL AND kind != 'document'",
    ):
        db.execute(statement, (author,))


def rescope_identities(db: Database, ids: list[str]) -> None:
    """Puts the identities of these records in the scopes where the records now lie."""
    statement = f"""UPDATE OR IGNORE identities SET project = (SELECT project FROM records WHERE id = record)
        WHERE record {IN_LIST}"""
    db.execute(statement, (json.dumps(ids),))
