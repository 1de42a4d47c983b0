"""Whose a record is, and who sees it.

What is personal lives in a scope of its owner's, which is a row of `projects` within a real one. Every
query and both indexes go by project, so none of them can show it to anyone else.
"""

import json
import re
from collections.abc import Iterable
from typing import Any

from ..model.errors import NotFound
from ..model.location import Location
from ..model.records import PREFERENCE
from .database import Database, get_meta, scalar, set_meta
from .projects import GENERAL_ID, Project, find_project
from .records import reword_record, unknown_id

_ADOPTED = "adopted_by"  # in `meta`
_TASTE = re.compile(
    r"\b(?:I|user)(?:['’]d| would| \w+ly| always| never| do(?:es)?(?: not|n['’]t))* "
    r"(?:prefer|like|love|hate|dislike|favou?r|enjoy|rather)s?\b"
    r"|\bpersonally\b|\b(?:my|user['’]s) (?:own |personal )?preferences?\b",
    re.IGNORECASE,
)


def scope_for(db: Database, project: int, author: str | None, type_: str | None, text: str) -> int:
    """Where a new memory goes. An author's general scope and their preferences are their own."""
    personal = project == GENERAL_ID or type_ == PREFERENCE or _TASTE.search(text)
    return personal_scope(db, project, author) if author and personal else project


def personal_scope(db: Database, project: int, author: str) -> int:
    # No name that a user can give has a control character. Names ignore case, and authors do not.
    name = f"{project}\t{author.encode().hex()}"
    db.execute(
        "INSERT OR IGNORE INTO projects (name, within, owner) VALUES (?, ?, ?)", (name, project, author)
    )
    return scalar(db, "SELECT id FROM projects WHERE name = ?", name)


def visible_from(
    db: Database, project: Project | None, author: str | None, submodule: dict[str, Any] | None = None
) -> list[int]:
    """Returns the scopes that are seen from a project, whose own id is last, or else the general scope's.

    In a submodule, what was learned in clones of that repository itself is seen too.
    """
    own = project.id if project else GENERAL_ID
    library = find_project(db, Location.from_wire(submodule)) if submodule else None
    common = [*sorted({GENERAL_ID, library.id if library else GENERAL_ID} - {own}), own]
    query = """SELECT id FROM projects WHERE owner = ? AND within IN (SELECT value FROM json_each(?))
        ORDER BY id"""
    personal = db.execute(query, (author, json.dumps(common))) if author else ()
    return [*(scope for (scope,) in personal), *common]


def own_scopes(db: Database, project: int, author: str | None) -> list[int]:
    """The project without the general scope, as this author sees it."""
    query = "SELECT id FROM scopes WHERE project = ? AND (owner IS NULL OR owner = ?)"
    return [scope for (scope,) in db.execute(query, (project, author))]


def visible_anywhere(db: Database, author: str | None) -> list[int]:
    query = "SELECT id FROM projects WHERE owner IS NULL OR owner = ? ORDER BY id"
    return [scope for (scope,) in db.execute(query, (author,))]


def refuse_if_anothers(db: Database, ids: Iterable[str], author: str | None) -> None:
    """Someone else's personal memory is as if it were not there."""
    query = """SELECT count(*) FROM records r JOIN projects p ON p.id = r.project
        WHERE r.id = ? AND owner IS NOT NULL AND owner IS NOT ?"""
    for record_id in ids:
        if scalar(db, query, record_id, author):
            raise NotFound(unknown_id(record_id))


def sign(db: Database, record_id: str, author: str | None) -> None:
    """New words must not be served as their predecessor's author's."""
    db.execute("UPDATE records SET author = ? WHERE id = ?", (author, record_id))


def adopt(db: Database, author: str) -> None:
    """Once, before others can see a store: all that it holds is this author's."""
    if get_meta(db, _ADOPTED):
        return
    set_meta(db, _ADOPTED, author)
    for statement in (
        "UPDATE sessions SET author = ? WHERE author IS NULL",
        "UPDATE pauses SET author = ? WHERE author IS NULL",
        "UPDATE records SET author = ? WHERE author IS NULL AND session IS NULL AND kind != 'document'",
    ):
        db.execute(statement, (author,))
    rows = db.execute(
        """SELECT r.id, project, type, text FROM records r JOIN projects p ON p.id = project
        WHERE kind = 'memory' AND owner IS NULL ORDER BY seq"""
    )
    moved = []
    for row in rows.fetchall():
        if (scope := scope_for(db, row["project"], author, row["type"], row["text"])) != row["project"]:
            reword_record(db, row["id"], urgent=True, project=scope, text=row["text"])
            moved.append(row["id"])
    db.execute(
        """UPDATE OR IGNORE identities SET project = (SELECT project FROM records WHERE id = record)
        WHERE record IN (SELECT value FROM json_each(?))""",
        (json.dumps(moved),),
    )
