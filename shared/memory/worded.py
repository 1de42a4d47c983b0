"""Memories that the agent, or the user's own model, has worded for what a person typed."""

import time
from itertools import count

from ..learning.closeness import SHARED, shared_words, stays_close
from ..model import identity
from ..model.memory_types import NOTE
from ..model.records import Origin, Record, State
from ..store.audit import audit, history_of
from ..store.columns import StoredRecord
from ..store.database import Database
from ..store.forgetting.finding import memories_derived_from
from ..store.identities import claim, sightings_of
from ..store.memories import add_version
from ..store.records import find_stored, get_stored, is_stored, reword_record, update_record
from ..store.sources import add_sources, copy_sources
from ..text.compress import files_named, title_of
from .lifecycle import add_memory, change_state, claim_derived, set_anchors
from .reconciling import RESTATES
from .scopes import scope_for
from .succession import QUALIFIED

WORDED = "worded"  # an action in the audit trail
_THE_PERSONS = (Origin.STATED, Origin.SAVED)


def add_worded(
    db: Database, project: int, turn: Record, text: str, cause: str, *, updates: str | None = None
) -> str | None:
    """Stores a model's wording of a turn, as a new memory or in place of the one that it `updates`.

    Returns its id, or None if it was stored before. Only the person's own words replace theirs.
    """
    record_id = identity.record_id(WORDED, turn.id, text)
    scope = scope_for(db, project, turn.author, NOTE, text)
    if not claim_derived(db, record_id, scope, [turn]):
        return None
    content = {"text": text, "title": title_of(text), "files": files_named(text, None), "unweighed": True}
    old = find_stored(db, updates)
    if old and _may_reword(old, turn) and stays_close(text, turn.text, _own_words(old)):
        add_version(db, old.id, old.text)
        reword_record(db, old.id, urgent=True, stated_at=turn.time.timestamp(), **content)
        set_anchors(db, old.id, text, files_named(text, None))
        audit(db, old.id, "edited", cause)
        attribute(db, old.id, turn, earlier=old)
        return old.id
    add_memory(db, record_id, cause, [turn], project=scope, type=NOTE, origin=Origin.AGENT, **content)
    attribute(db, record_id, turn)
    return record_id


def attribute(db: Database, record_id: str, turn: Record, *, earlier: StoredRecord | None = None) -> None:
    """Makes the turn a memory's source, and the memory the person's if it stays close to their words."""
    memory = get_stored(db, record_id)
    is_theirs = stays_close(memory.text, turn.text, _own_words(earlier))
    add_sources(db, record_id, [turn], founding=True)
    origin = Origin.STATED if is_theirs else Origin.AGENT
    update_record(
        db, record_id, origin=origin, lasting=memory.lasting or is_theirs, ref=memory.ref or turn.ref
    )
    cause = "close to the user's words" if is_theirs else "in words of its own"
    audit(db, record_id, WORDED, cause, turn.id)
    claim(db, _key(turn.id, len(_wordings_of(db, turn.id))), memory.project, record_id)
    join_wordings(db, turn.id)


def is_worded(db: Database, turn: str) -> bool:
    return bool(_wordings_of(db, turn))


def is_withdrawn(db: Database, turn: str) -> bool:
    """Tells whether the turn was worded and all of that has been put away, so that it is to teach nothing."""
    worded = [find_stored(db, each) for each in _wordings_of(db, turn)]
    return bool(worded) and all(not each or each.state is State.ARCHIVED for each in worded)


def join_wordings(db: Database, turn: str) -> None:
    """Makes one memory of each statement that was picked out of the turn and its wording."""
    ids = _wordings_of(db, turn)
    worded = [memory for each in ids if is_stored(db, each) and (memory := _standing_for(db, each))]
    picked = [
        get_stored(db, each)
        for each, founding in memories_derived_from(db, turn).items()
        if founding and each not in ids and not history_of(db, each, QUALIFIED)  # it says more than the turn
    ]
    for statement in filter(_is_untouched, picked if worded else []):
        wording = max(worded, key=lambda each: shared_words(each.text, statement.text))
        is_the_same = len(picked) == 1 or shared_words(wording.text, statement.text) >= SHARED
        if wording.id == statement.id or not is_the_same:
            continue
        # What the person declared is not given up for words that are not theirs.
        stays = statement.state is State.CURRENT and wording.origin not in _THE_PERSONS
        kept, folded = (statement, wording) if stays else (wording, statement)
        if stays and shared_words(wording.text, statement.text) < SHARED:
            continue
        copy_sources(db, folded.id, kept.id)
        if statement.expires_at and not wording.expires_at:
            update_record(db, kept.id, expires_at=statement.expires_at)
        change_state(db, folded.id, State.SUPERSEDED, RESTATES, time.time(), kept.id)


def _wordings_of(db: Database, turn: str) -> list[str]:
    """Returns the ids of the memories that were worded for a turn. The claims outlive them."""
    found: list[str] = []
    for number in count():
        if not (seen := sightings_of(db, _key(turn, number))):
            break
        found.append(seen[0].record)
    return found


def _key(turn: str, number: int) -> bytes:
    return identity.digest(WORDED, turn, number)


def _standing_for(db: Database, record_id: str) -> StoredRecord | None:
    """Returns the memory, or the one that it was folded into, if that is current."""
    memory = find_stored(db, record_id)
    while memory and memory.replaced_by:
        memory = find_stored(db, memory.replaced_by)
    return memory if memory and memory.state is State.CURRENT else None


def _is_untouched(memory: StoredRecord) -> bool:
    is_live = memory.state in (State.CURRENT, State.CANDIDATE)
    return is_live and memory.origin == Origin.STATED and not (memory.pinned or memory.triggers)


def _may_reword(memory: StoredRecord, turn: Record) -> bool:
    is_older = memory.stated_at <= turn.time.timestamp()
    return is_older and memory.state is State.CURRENT and not (memory.guard or memory.pinned)


def _own_words(memory: StoredRecord | None) -> str:
    return memory.text if memory and memory.origin in _THE_PERSONS else ""
