"""A person's acts on what a page showed them. Each reports every record that it changed, before and after."""

import time
from dataclasses import replace

from ..model.errors import InvalidInput
from ..model.location import named
from ..model.memory_types import STATEMENT_TYPES
from ..model.records import GENERAL, Kind, State
from ..protocol.changes import Archive, Edit, Pin, Remember, SetTriggers
from ..protocol.curating import Act, Curate, Curated, RecordChange, revision_of
from ..store import memories
from ..store.audit import audit, entries_after, last_entry
from ..store.conditions import condition_of
from ..store.database import savepoint
from ..store.records import get_record, get_stored, reword_record
from ..text.excerpt import one_line
from . import writes
from .context import RequestContext
from .lifecycle import BY_USER
from .projects.recognising import require_project
from .reconciling import reconcile

NAMED_CHARS = 60
RETYPED = "retyped"  # an action in the audit trail


def curate(context: RequestContext, request: Curate) -> Curated:
    db, began = context.db, last_entry(context.db)
    if context.caller.is_agent:
        raise InvalidInput("Only the user can curate.")
    _refuse_if_outdated(context, request)
    # Which other records it touches shows only once it is done, so it is first done and taken back.
    with savepoint(db, undo=True):
        touched = [*_do(context, request), *(entry.record for entry in entries_after(db, began))]
    before = {each: condition_of(db, each) for each in touched}
    subjects, entries = _do(context, request), entries_after(db, began)
    changes = [
        RecordChange(id=each, before=was, after=now, audited=[e.action for e in entries if e.record == each])
        for each, was in before.items()
        if (now := condition_of(db, each)) and now != was
    ]
    return Curated(subjects=subjects, changes=changes, time=time.time())


def _refuse_if_outdated(context: RequestContext, request: Curate) -> None:
    for seen in request.records:
        if revision_of(record := get_record(context.db, seen.id)) != seen.revision:
            raise InvalidInput(
                f"Nothing was changed, since “{one_line(record.title, NAMED_CHARS)}” was no longer as this "
                "page showed it. Look at it again."
            )


def _do(context: RequestContext, request: Curate) -> list[str]:
    """Does the act, and returns the ids of the records that it was about."""
    db, ids = context.db, [each.id for each in request.records]
    if request.act is Act.ADD:
        new = Remember(text=request.text, type=request.type, triggers=request.triggers, guard=request.guard)
        return [writes.remember(context, new).id]
    if request.act in (Act.PREFER, Act.KEEP_BOTH):
        _settle(context, *ids, keeps_both=request.act is Act.KEEP_BOTH)
        return ids
    for record_id in ids:
        _do_to(context, request, record_id)
    # Consolidation would do this a moment later, when nobody is told and nothing can be taken back.
    for record_id in ids:
        if (record := get_stored(db, record_id)).unweighed and record.state is State.CURRENT:
            reconcile(db, record_id, {}, context.settings.restatement_similarity, time.time())
    return ids


def _do_to(context: RequestContext, request: Curate, record_id: str) -> None:
    match request.act:
        case Act.EDIT if request.text != get_stored(context.db, record_id).text:
            writes.edit(context, Edit(id=record_id, text=request.text))
        case Act.SET_TRIGGERS:
            writes.set_triggers(
                context, SetTriggers(id=record_id, triggers=request.triggers, guard=request.guard)
            )
        case Act.RETYPE:
            _retype(context, record_id, request.type)
        case Act.MOVE:
            project = require_project(context.db, str(request.project)).name
            there = replace(context, caller=replace(context.caller, location=named(project)))
            writes.edit(there, Edit(id=record_id, scope=GENERAL if project == GENERAL else "project"))
        case Act.PIN | Act.UNPIN:
            writes.pin(context, Pin(id=record_id, pinned=request.act is Act.PIN))
        case Act.ARCHIVE:
            writes.archive(context, Archive(id=record_id))
        case Act.CONFIRM:
            writes.vouch_for(context.db, record_id)


def _retype(context: RequestContext, record_id: str, type_: str) -> None:
    db, record = context.db, get_stored(context.db, record_id)
    if record.kind is not Kind.MEMORY or record.type not in STATEMENT_TYPES:
        raise InvalidInput("Only a memory that somebody stated or saved can be given another type.")
    if type_ != record.type:
        reword_record(db, record_id, urgent=True, type=type_)
        audit(db, record_id, RETYPED, f"from {record.type} to {type_}, {BY_USER}")


def _settle(context: RequestContext, kept: str, rival: str, *, keeps_both: bool) -> None:
    """Settles one pair. Any other pair that a kept memory is in stays in the review."""
    if not memories.settle_pair(context.db, kept, rival):
        raise InvalidInput("Nothing was changed, since that pair has been settled already.")
    writes.vouch_for(context.db, kept)
    if keeps_both:
        writes.vouch_for(context.db, rival)
    else:
        writes.archive(context, Archive(id=rival))
