"""What a rescrub changes in each row that holds text."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ..model import identity
from ..model.errors import WRONG_SHAPE
from ..model.events import Event, ObservationType
from ..model.records import Kind
from ..model.stages import Stage
from ..scrub import Scrubber
from ..store import rescrub as stored
from ..store.database import Database
from ..store.rescrub import Attached, HabitTexts, ReceiptTexts, RecordTexts, SetAsideTexts, Texts
from ..store.sources import sources_of
from .reach import FoundIn, session_place
from .sweeper import Sweeper


class PendingChange(NamedTuple):
    """A write that has been worked out but not made, since only making it needs the store's lock."""

    apply: Callable[[], None]
    held_secret: str | None = None  # the id of the record, unless this is a mere precaution


def changes_to(db: Database, rowid: int, row: Texts, sweeper: Sweeper) -> list[PendingChange]:
    """Returns the writes that would take the secrets out of a row, and out of what hangs on it."""
    swept: Texts
    match row:
        case RecordTexts():
            return list(_record_changes(db, rowid, row, sweeper))
        case HabitTexts():
            value, detail = sweeper.habit(row.value, row.detail, row.session)
            swept = replace(row, value=value, detail=detail)
        case SetAsideTexts():
            swept = _swept_set_aside(row, sweeper)
        case ReceiptTexts():
            swept = _swept_receipt(row, sweeper)
    return [PendingChange(partial(_save, db, rowid, row, swept))] if swept != row else []


def _save(db: Database, rowid: int, before: Texts, after: Texts) -> None:
    stored.save_texts(db, rowid, before, after)
    if isinstance(before, HabitTexts) and isinstance(after, HabitTexts) and before.what == "routine":
        # A routine's memory is known by its commands, and must not be learned again under the new ones.
        name = stored.first_name_in_any_format(db, before.project)
        old, new = (identity.record_id("routine", name, each.value) for each in (before, after))
        stored.copy_identity(db, identity.digest(old), identity.digest(new))


def _record_changes(db: Database, rowid: int, row: RecordTexts, sweeper: Sweeper) -> Iterator[PendingChange]:
    sources = [] if row.kind == Kind.OBSERVATION else sources_of(db, row.id)
    found_before = len(sweeper.found)
    if (swept := sweeper.record(row, sources)) != row:
        is_precaution = swept == replace(row, left_out=swept.left_out) and len(sweeper.found) == found_before
        yield PendingChange(partial(_save, db, rowid, row, swept), None if is_precaution else row.id)
    own = [row.id, *sources, session_place(row.session)]
    for what in (Attached.VERSION, Attached.EVIDENCE):
        for before in stored.attached_texts(db, what, row.id):
            if (after := sweeper.text(before, own, was_said=True)) != before:
                yield PendingChange(partial(stored.replace_attached, db, what, row.id, before, after), row.id)
    if row.type == ObservationType.COMMIT:
        for what in (Attached.PATH, Attached.EARLIER_PATH):
            for before in stored.attached_texts(db, what, row.id):
                if (after := sweeper.text(before, own)) != before:
                    yield PendingChange(
                        partial(stored.replace_attached, db, what, row.id, before, after), row.id
                    )
    if row.kind == Kind.MEMORY:
        for what in (Attached.ANCHOR, Attached.SIGNATURE):  # with a marker in it, neither would match again
            for before in stored.attached_texts(db, what, row.id):
                if sweeper.text(before, own) != before:
                    yield PendingChange(partial(stored.delete_attached, db, what, row.id, before), row.id)


def _swept_set_aside(row: SetAsideTexts, sweeper: Sweeper) -> SetAsideTexts:
    payload, reason = row.payload, sweeper.text(row.reason, ())
    if sweeper.scrubber:
        payload = _scrubbed_payload(row, sweeper.scrubber)
        sweeper.note(row.payload, payload, FoundIn())
    return replace(row, payload=sweeper.known.remove_from(payload), reason=reason)


def _scrubbed_payload(row: SetAsideTexts, scrubber: Scrubber) -> str:
    """Scrubs a set-aside event so that it stays an event, and can still be retried."""
    if row.stage == Stage.DEDUP:
        try:
            event = Event.from_wire(json.loads(row.payload))
            scrubbed = scrubber.event(event)
            return row.payload if scrubbed == event else json.dumps(scrubbed.to_wire())
        except WRONG_SHAPE:
            pass
    return scrubber.unparsed(row.payload)


def _swept_receipt(row: ReceiptTexts, sweeper: Sweeper) -> ReceiptTexts:
    """Takes the known secrets out of a receipt that is not sent yet, since it quotes its record."""
    reply = json.loads(row.reply or "{}")
    swept = sweeper.without_known(reply, [(reply.get("record") or {}).get("id", "")])
    return row if swept == reply else ReceiptTexts(reply=json.dumps(swept))
