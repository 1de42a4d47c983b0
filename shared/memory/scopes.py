"""Which scope a memory goes to, and which scopes an author sees."""

import re
from typing import Any

from ..model.location import Location
from ..model.memory_types import memory_type
from ..store import authors
from ..store.columns import StoredRecord
from ..store.database import Database, get_meta, set_meta
from ..store.memories import versions_of
from ..store.projects import GENERAL_ID, Project
from ..store.records import get_stored, predecessors_of, reword_record
from .projects.recognising import find_project

_ADOPTED = "adopted_by"  # in `meta`
_TASTE = re.compile(
    r"\b(?:I|user)(?:['’]d| would| \w+ly| always| never| do(?:es)?(?: not|n['’]t))* "
    r"(?:prefer|like|love|hate|dislike|favou?r|enjoy|rather)s?\b"
    r"|\bpersonally\b|\b(?:my|user['’]s) (?:own |personal )?preferences?\b",
    re.IGNORECASE,
)


def scope_for(db: Database, project: int, author: str | None, type_: str | None, text: str) -> int:
    """Returns the scope of a new memory. An author's general scope and their preferences are their own."""
    personal = project == GENERAL_ID or is_personal(type_, text)
    return authors.personal_scope(db, project, author) if author and personal else project


def is_personal(type_: str | None, text: str) -> bool:
    return memory_type(type_).personal or bool(_TASTE.search(text))


def make_personal(db: Database, record_id: str, author: str) -> bool:
    """Takes a new memory out of the team's sight, unless it stands for one of theirs. Tells if it is so."""
    memory = get_stored(db, record_id)
    if memory.owner:
        return True
    if versions_of(db, record_id) or not all(each.owner for each in predecessors_of(db, record_id)):
        return False
    scope = authors.personal_scope(db, memory.project, author)
    reword_record(db, record_id, urgent=True, project=scope, text=memory.text)
    authors.rescope_identities(db, [record_id])
    return True


def is_general(db: Database, memory: StoredRecord) -> bool:
    return authors.project_of_scope(db, memory.project) == GENERAL_ID


def scopes_seen(db: Database, project: int, author: str | None) -> list[int]:
    """Returns the scopes of the project and of `general` that this author sees."""
    return [scope for each in {GENERAL_ID, project} for scope in authors.own_scopes(db, each, author)]


def visible_from(
    db: Database, project: Project | None, author: str | None, submodule: dict[str, Any] | None = None
) -> list[int]:
    """Returns the scopes that are seen from a project, whose own id is last, or else the general scope's.

    In a submodule, what was learned in clones of that repository itself is seen too.
    """
    own = project.id if project else GENERAL_ID
    library = find_project(db, Location.from_wire(submodule)) if submodule else None
    common = [*sorted({GENERAL_ID, library.id if library else GENERAL_ID} - {own}), own]
    return [*(authors.personal_scopes(db, common, author) if author else []), *common]


def adopt(db: Database, author: str) -> None:
    """Makes all that a store holds this author's. It happens once, before others can see the store."""
    if get_meta(db, _ADOPTED):
        return
    set_meta(db, _ADOPTED, author)
    authors.sign_unsigned(db, author)
    moved = []
    for memory in authors.common_memories(db):
        if (scope := scope_for(db, memory.project, author, memory.type, memory.text)) != memory.project:
            reword_record(db, memory.id, urgent=True, project=scope, text=memory.text)
            moved.append(memory.id)
    authors.rescope_identities(db, moved)
