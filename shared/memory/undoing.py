"""Taking back an act of curating. Only what the act changed is put back, so what came since is kept."""

import time
from typing import Any

from ..model.errors import InvalidInput
from ..model.records import State
from ..protocol.curating import Condition, RecordChange, Undo
from ..protocol.messages import Done
from ..store import conditions, memories, moving
from ..store.audit import UNDONE, audit, history_of
from ..store.authors import personal_scope
from ..store.database import Database
from ..store.records import (
    delete_record,
    get_stored,
    is_stored,
    move_record,
    reword_record,
    set_state,
    update_record,
)
from ..text.excerpt import one_line
from .context import RequestContext
from .curating import NAMED_CHARS
from .projects.recognising import require_project
from .succession import REPLACED

_WORDING = ("type", "title", "text", "left_out", "files")
_PLACE = ("project", "owner")
_MARKS = ("replaced_by", "origin", "author", "expires_at", "lasting", "pinned", "guard", "stale", "triggers")
# These also change by themselves, which is no reason to refuse.
_COUNTERS = ("state_at", "count", "importance", "stated_at", "used_at", "unweighed")


def undo(context: RequestContext, request: Undo) -> Done:
    db, done = context.db, request.done
    if context.caller.is_agent:
        raise InvalidInput("Only the user can curate.")
    for change in done.changes:
        _refuse_if_overtaken(db, change, done.time)
    for change in done.changes:
        for action in reversed(change.audited):
            audit(db, change.id, UNDONE, action)
        if change.before:
            _put_back(db, change.id, change.before, change.after, done.time)
        else:
            delete_record(db, change.id)
    for change in done.changes:
        before = change.before.conflicts if change.before else []
        for pair in set(change.after.conflicts) - set(before):
            memories.settle_pair(db, *pair)
        conditions.put_back_conflicts(db, set(before) - set(change.after.conflicts))
    return Done()


def _refuse_if_overtaken(db: Database, change: RecordChange, since: float) -> None:
    before, after, now = change.before, change.after, conditions.condition_of(db, change.id)
    if not now or (before and before.replaced_by and not is_stored(db, before.replaced_by)):
        raise InvalidInput("That cannot be undone, since a record that took part in it has been forgotten.")
    guarded = (*_WORDING, *_PLACE, "state", *_MARKS)
    changed = _differing(before, after, guarded) if before else (*guarded, "sources")
    has_replaced = any(entry.time > since for entry in history_of(db, change.id, REPLACED))
    # Fewer versions mean that the earlier words were purged.
    if has_replaced or _differing(after, now, changed) or now.versions < after.versions:
        what = "replaced another memory" if has_replaced else "changed"
        raise InvalidInput(
            f"That cannot be undone, since “{one_line(now.title, NAMED_CHARS)}” has {what} meanwhile."
        )


def _put_back(db: Database, record_id: str, before: Condition, after: Condition, done_at: float) -> None:
    def earlier(names: tuple[str, ...]) -> dict[str, Any]:
        return {name: getattr(before, name) for name in _differing(before, after, names)}

    used_at = get_stored(db, record_id).used_at
    if earlier(_PLACE):
        project = require_project(db, before.project).id
        scope = personal_scope(db, project, before.owner) if before.owner else project
        move_record(db, get_stored(db, record_id), scope)
        moving.move_identities(db, [record_id])
    if wording := earlier(_WORDING):
        reword_record(db, record_id, urgent=True, **wording)
    if before.text != after.text:
        memories.settle_reviews(db, record_id)  # any that the other words have led to
        if conditions.was_served_since(db, record_id, done_at):  # then they are part of what happened
            memories.add_version(db, record_id, after.text)
        else:
            for _ in range(after.versions - before.versions):
                memories.pop_version(db, record_id, kept_by=done_at)
    if before.state != after.state:
        set_state(db, record_id, before.state, time.time())
        if before.state is not State.CURRENT:
            memories.settle_reviews(db, record_id)
    update_record(db, record_id, used_at=used_at)  # which becoming current has set
    if bookkeeping := earlier((*_MARKS, *_COUNTERS)):
        update_record(db, record_id, **bookkeeping)
    if before.anchors != after.anchors:
        conditions.put_back_anchors(db, record_id, before.anchors)
    conditions.put_back_evidence(db, record_id, before, after)


def _differing(one: Condition, other: Condition, names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in names if getattr(one, name) != getattr(other, name))
