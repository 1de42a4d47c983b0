"""Moving a memory between a project and `general`, so that no project is left with it twice."""

import time
from collections.abc import Iterable

from ..learning.novelty import Relation, relate
from ..model.errors import InvalidInput
from ..model.records import Kind, Origin, State
from ..store.audit import audit, history_of
from ..store.authors import visible_anywhere
from ..store.columns import StoredRecord
from ..store.database import Database
from ..store.memories import live_statements
from ..store.projects import GENERAL_ID
from ..store.records import get_stored, update_record, wordings_of
from ..store.sources import copy_sources
from .context import RequestContext
from .lifecycle import BY_USER, change_state, reinforce
from .projects.moving import move_records
from .reconciling import COMPARED_CHARS, RESTATES
from .scopes import is_general


def move_on_request(context: RequestContext, memory: StoredRecord, *, to_general: bool) -> None:
    """Moves a memory to `general` or to the caller's project. Nobody new gets to see a personal one."""
    db, author = context.db, context.caller.author
    if memory.kind is not Kind.MEMORY:
        raise InvalidInput("Only a memory has a scope to change. `afterword projects move` moves a session.")
    if context.caller.is_agent:
        raise InvalidInput("Only the user can move a memory, with `afterword edit --scope`.")
    if memory.replaced_by:
        raise InvalidInput(f"{memory.id} has been replaced. Move {memory.replaced_by} instead.")
    wordings = [each for each in wordings_of(db, memory.id) if get_stored(db, each).project == memory.project]
    if to_general or (project := context.ensure_project()) == GENERAL_ID:
        if author and memory.author != author and not is_general(db, memory):
            raise InvalidInput(
                f"{memory.id} is a teammate's, and your general scope is yours alone. "
                "`afterword remember --scope general` saves a copy there."
            )
        move_records(db, [each for each in wordings if each != memory.id], GENERAL_ID, owner=author)
        moved = move_to_general(db, memory, author, BY_USER)
    else:
        moved = bool(move_records(db, wordings, project))
    if moved:  # the user has vouched for it, so it outlives the session that it came from
        update_record(db, memory.id, lasting=True)
        audit(db, memory.id, "edited", BY_USER)


def move_to_general(db: Database, memory: StoredRecord, author: str | None, cause: str) -> bool:
    """Moves a memory there, and folds in its copies. What it replaced stays in its project."""
    if not move_records(db, [memory.id], GENERAL_ID, owner=author, cause=cause):
        return False
    if memory.state is State.CURRENT and not memory.expires_at and len(memory.text) <= COMPARED_CHARS:
        copies = (
            each
            for each in foldable_statements(db, author)
            if each.speaker == memory.speaker and relate(each.text, memory.text, None) is Relation.RESTATES
        )
        fold_in(db, memory.id, list(copies))
    return True


def foldable_statements(db: Database, author: str | None) -> list[StoredRecord]:
    """Returns the author's statements in projects that a general memory may stand for."""
    return [
        each
        for each in live_statements(db, visible_anywhere(db, author), time.time())
        if is_foldable(db, each, author)
    ]


def is_foldable(db: Database, memory: StoredRecord, author: str | None) -> bool:
    """Tells whether nobody has put the memory in its project on purpose, or relies on its being there."""
    is_the_teams = author and memory.state is State.CURRENT and not memory.owner
    is_plain = not (memory.pinned or memory.triggers or memory.metadata or memory.expires_at or is_the_teams)
    if not (is_plain and memory.origin == Origin.STATED and memory.author == author) or is_general(
        db, memory
    ):
        return False
    return not any(each.cause == BY_USER for each in history_of(db, memory.id, "moved", "edited", "restored"))


def fold_in(db: Database, general: str, copies: Iterable[StoredRecord]) -> None:
    """Lets a general memory stand for its copies. Each stays in its project, and is forgotten with that."""
    now = time.time()
    for copy in copies:
        copy_sources(db, copy.id, general)
        reinforce(db, general, "said in another project", copy.id, now, lasting=copy.state is State.CURRENT)
        change_state(db, copy.id, State.SUPERSEDED, RESTATES, now, general)
