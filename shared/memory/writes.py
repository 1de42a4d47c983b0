"""Saving a record, and changing one, on request."""

import os
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..learning.checkout import FILE
from ..learning.limits import expiry_of
from ..model.errors import InvalidInput
from ..model.events import ObservationType
from ..model.memory_types import STATEMENT_TYPES, memory_type
from ..model.records import GENERAL, Kind, Origin, Record, State
from ..model.triggers import NEEDS_TRIGGER
from ..protocol.changes import Archive, Confirm, Edit, Observe, Pin, Remember, SetTriggers, Update
from ..store import memories
from ..store.audit import audit, history_of
from ..store.columns import StoredRecord
from ..store.database import Database
from ..store.records import (
    brief_of,
    delete_record,
    get_record,
    get_stored,
    insert_record,
    reword_record,
    update_record,
)
from ..store.sessions import mark_unlearned
from ..text.compress import files_named, title_of
from . import succession
from .context import RequestContext
from .lifecycle import BY_AGENT, BY_USER, add_memory, change_state, set_anchors
from .projects.recognising import folders_of
from .reconciling import reconcile
from .rescoping import move_on_request
from .rewordings import origin_before_rewording
from .scopes import scope_for
from .worded import attribute_to_prompt

NOTED_IMPORTANCE = 0.7
_KEPT = "kept from fading"  # an action in the audit trail


def remember(context: RequestContext, request: Remember) -> Record:
    """Saves a memory, and returns the one that stands for its text.

    Wording settles the plain cases at once; consolidation then looks again, by meaning.
    """
    db, caller, record_id, text, began = context.db, context.caller, context.new_id, request.text, time.time()
    project = context.ensure_project()
    files = files_named(text, caller.place.root)
    add_memory(
        db,
        record_id,
        f"saved {BY_AGENT if caller.is_agent else BY_USER}",
        [],
        project=scope_for(db, project, caller.author, request.type, text),
        session=context.ensure_session(),
        author=caller.author,
        type=request.type,
        origin=Origin.AGENT if caller.is_agent else Origin.SAVED,
        title=title_of(text),
        text=text,
        files=files,
        metadata=request.metadata,
        triggers=request.triggers,
        expires_at=request.expires_at or (expiry_of(text, began) if caller.is_agent else None),
        lasting=True,
        unweighed=True,
    )
    for file in files:
        if any(os.path.exists(os.path.join(folder, file)) for folder in folders_of(db, project)):
            memories.mark_seen(db, record_id, FILE + file)
    if caller.is_agent:
        attribute_to_prompt(db, record_id, context.find_session())
    if request.guard:
        _set_triggers(db, get_record(db, record_id), None, guard=True)
    reconcile(db, record_id, {}, context.settings.restatement_similarity, time.time(), is_told=True)
    survivor = get_record(db, get_record(db, record_id).replaced_by or record_id)
    if survivor.id != record_id and survivor.text == text:  # no wording of its own to keep
        delete_record(db, record_id)
    return _with_replaced(db, survivor.id, began)


def observe(context: RequestContext, request: Observe) -> Record:
    db, caller, session = context.db, context.caller, context.ensure_session()
    insert_record(
        db,
        urgent=True,
        id=context.new_id,
        project=context.ensure_project(),
        session=session,
        author=caller.author,
        kind=Kind.OBSERVATION,
        type=ObservationType.OTHER,
        origin=Origin.AGENT if caller.is_agent else Origin.SAVED,
        time=time.time(),
        importance=NOTED_IMPORTANCE,
        title=title_of(request.text),
        text=request.text,
        files=files_named(request.text, caller.place.root),
        outcome=request.outcome,
        metadata=request.metadata,
    )
    mark_unlearned(db, session)
    return get_record(db, context.new_id)


def edit(context: RequestContext, request: Edit) -> Record:
    db, began = context.db, time.time()
    if request.text is not None or request.metadata is not None:
        old = get_record(db, request.id)
        undoes = old.origin == Origin.AGENT and memories.versions_of(db, old.id)[-1:] == [request.text]
        if undoes and not context.caller.is_agent:
            update_record(db, old.id, origin=origin_before_rewording(db, old.id))
        _edit(context, old, request.text or old.text, request.metadata, BY_USER)
    if request.scope:
        move_on_request(context, get_stored(db, request.id), to_general=request.scope == GENERAL)
    return _with_replaced(db, request.id, began)


def update(context: RequestContext, request: Update) -> Record:
    db, began, record = context.db, time.time(), get_record(context.db, request.id)
    if record.kind is not Kind.MEMORY:
        raise InvalidInput(f"{record.id} is a record of what happened. Only a memory can be updated.")
    if record.state in (State.SUPERSEDED, State.ARCHIVED):
        instead = f"Update {record.replaced_by}" if record.replaced_by else "Remember it anew"
        raise InvalidInput(f"{record.id} is {record.state}. {instead} instead.")
    if request.text and request.text != record.text:
        earlier = get_stored(db, record.id)
        _edit(context, record, request.text, None, BY_AGENT)
        update_record(db, record.id, origin=Origin.AGENT)  # or its new words would be served as the user's
        attribute_to_prompt(db, record.id, context.find_session(), earlier)
    _set_triggers(db, record, request.triggers, None, BY_AGENT)
    return _with_replaced(db, record.id, began)


def archive(context: RequestContext, request: Archive) -> Record:
    db, now = context.db, time.time()
    change_state(db, get_record(db, request.id).id, State.ARCHIVED, BY_USER, now)
    succession.settle_in_favour_of_the_later(db, request.id)
    return _with_replaced(db, request.id, now)


def confirm(context: RequestContext, request: Confirm) -> Record:
    """Takes the user's word for a record, which is then no longer in question."""
    began = time.time()
    vouch_for(context.db, request.id)
    memories.settle_reviews(context.db, request.id)
    return _with_replaced(context.db, request.id, began)


def vouch_for(db: Database, record_id: str) -> None:
    """Makes a record current and lasting, on the user's word."""
    now, record = time.time(), get_stored(db, record_id)
    succession.restore(db, record, now)
    if record.stale:
        memories.mark_unseen(db, record.id)
    is_live = record.state in (State.CURRENT, State.CANDIDATE) and not record.has_expired(now)
    expires_at = record.expires_at if is_live else None
    update_record(db, record.id, lasting=True, stale=False, used_at=now, expires_at=expires_at)
    audit(db, record.id, "confirmed", BY_USER)
    succession.settle_in_favour_of_the_later(db, record.id)


def pin(context: RequestContext, request: Pin) -> Record:
    db, now, record = context.db, time.time(), get_stored(context.db, request.id)
    if request.pinned:
        succession.restore(db, record, now)
        if record.has_expired(now):
            update_record(db, record.id, expires_at=None)
    if request.pinned != record.pinned:
        update_record(db, record.id, pinned=request.pinned)
        audit(db, record.id, "pinned" if request.pinned else "unpinned", BY_USER)
    return _with_replaced(db, record.id, now)


def set_triggers(context: RequestContext, request: SetTriggers) -> Record:
    _set_triggers(context.db, get_record(context.db, request.id), request.triggers, request.guard)
    return get_record(context.db, request.id)


def _with_replaced(db: Database, record_id: str, began: float) -> Record:
    """Returns the record as it is now, with what it has replaced since this write began."""
    replaced = [brief_of(row) for row in succession.replaced_since(db, record_id, began)]
    return replace(get_record(db, record_id), replaced=replaced)


def _edit(
    context: RequestContext, old: Record, text: str, metadata: Mapping[str, Any] | None, cause: str
) -> None:
    db = context.db
    if text != old.text:
        memories.add_version(db, old.id, old.text)
        update_record(
            db, old.id, author=context.caller.author
        )  # new words are not their predecessor's author's
    # A fix's or a routine's title and files come from its commands, and not from its text.
    is_procedural = old.kind is Kind.MEMORY and memory_type(old.type).procedural
    files = old.files if old.tool else files_named(text, None)
    files = list(dict.fromkeys([*filter(text.__contains__, old.files), *files])) if is_procedural else files
    reword_record(
        db,
        old.id,
        urgent=True,
        text=text,
        title=old.title if is_procedural and _still_quotes(text, old) else title_of(text),
        left_out="",
        files=files,
        metadata=old.metadata if metadata is None else metadata,
        lasting=True,
        stated_at=time.time(),
        unweighed=old.type in STATEMENT_TYPES,
    )
    if old.kind is Kind.MEMORY:
        set_anchors(db, old.id, text, files)
        _follow_limit(db, old, text, cause)
        memories.settle_reviews(db, old.id)
        audit(db, old.id, "edited", cause)
        if old.state is State.CANDIDATE:
            change_state(db, old.id, State.CURRENT, cause, time.time())


def _still_quotes(text: str, old: Record) -> bool:
    """Tells whether the new text has kept all that the title shares with the old, which may be a secret."""
    return all(word in text for word in old.title.rstrip("…").split() if word in old.text.split())


def _follow_limit(db: Database, old: Record, text: str, cause: str) -> None:
    """Gives a memory the limit of its new words, if its limit came from its words or the agent wrote them."""
    now = time.time()
    before, after = expiry_of(old.text, now), expiry_of(text, now)
    was_given = old.expires and (old.origin == Origin.SAVED or not expiry_of(old.text, old.time.timestamp()))
    is_by_words = not was_given and (cause == BY_AGENT or old.origin != Origin.SAVED)
    # A corrected typo does not move "until Friday" on by a week.
    if is_by_words and (before != after or not after):
        update_record(db, old.id, expires_at=after)


def _set_triggers(
    db: Database, record: Record, triggers: list[str] | None, guard: bool | None, cause: str = BY_USER
) -> None:
    """Sets a memory's triggers, and whether it is a guard. None leaves either as it is."""
    triggers = record.triggers if triggers is None else triggers
    if record.kind is not Kind.MEMORY:
        raise InvalidInput("Only a memory has triggers. `afterword remember` saves one.")
    if guard and not triggers:
        raise InvalidInput(NEEDS_TRIGGER)
    guard = bool(triggers) and (record.guard if guard is None else guard)
    if (triggers, guard) != (record.triggers, record.guard):
        update_record(db, record.id, triggers=triggers, guard=guard)
        audit(db, record.id, "made a guard" if guard > record.guard else "triggers set", cause)
        _last_while_triggered(db, get_stored(db, record.id))


def _last_while_triggered(db: Database, memory: StoredRecord) -> None:
    """Keeps a memory from fading for as long as it has the triggers that it was given."""
    if memory.triggers and not memory.lasting:
        update_record(db, memory.id, lasting=True)
        audit(db, memory.id, _KEPT, "it has triggers")
    elif not memory.triggers:
        reasons = history_of(db, memory.id, _KEPT, "confirmed", "edited", "reinforced", succession.REPLACED)
        if reasons and reasons[-1].action == _KEPT:
            update_record(db, memory.id, lasting=False)
