"""Writing a fix or a routine anew from the evidence that is left, once some of it was forgotten."""

from collections.abc import Sequence
from typing import Any

from ...learning.fixes import Fix, fixes_in
from ...learning.fixes.routines import routine_wording
from ...model.memory_types import FIX
from ...model.records import Record
from ...store.audit import history_of
from ...store.columns import StoredRecord
from ...store.database import Database
from ...store.fixes import add_signatures, wrapping_in
from ...store.forgetting import evidence
from ...store.forgetting.quoting import delete_versions
from ...store.memories import versions_of
from ...store.records import get_record, get_stored, observations_of, reword_record, update_record
from ..lifecycle import set_anchors

FIX_TRIGGERS = 8
_SESSIONS_READ = 8


def refound(db: Database, memory: StoredRecord, *, purge: bool) -> bool:
    """Tells whether the memory can stand on other evidence, and if so puts it in that evidence's words."""
    return _refound_fix(db, memory, purge) if memory.type == FIX else _refound_routine(db, memory, purge)


def _refound_fix(db: Database, memory: StoredRecord, purge: bool) -> bool:
    if not (fixes := _occurrences(db, memory)):
        return False
    rest_on_fix(db, memory, fixes[0], purge=purge)
    # Signatures and triggers hold words of the sessions too.
    evidence.delete_signatures(db, memory.id)
    add_signatures(db, memory.id, fixes[0].signatures)
    if memory.triggers and not history_of(db, memory.id, "triggers set", "made a guard"):
        triggers = dict.fromkeys(each for fix in fixes for each in fix.triggers)
        update_record(db, memory.id, triggers=list(triggers)[:FIX_TRIGGERS])
    update_record(db, memory.id, count=max(memory.count - 1, len(fixes)))
    return True


def rest_on_fix(db: Database, memory: StoredRecord, fix: Fix, *, purge: bool) -> None:
    _rest_on(db, memory, fix.sources, purge, title=fix.title, text=fix.text, files=list(fix.files))
    evidence.tie_to_files(db, memory.id)


def _occurrences(db: Database, memory: StoredRecord) -> list[Fix]:
    """Finds the fix again in the sessions that it still names, the founding one first."""
    sessions, wrapping = evidence.sessions_of_sources(db, memory.id), wrapping_in(db, memory.project)
    return [
        fix
        for session in list(dict.fromkeys(sessions.values()))[:_SESSIONS_READ]
        for fix in fixes_in(list(observations_of(db, session).values()), wrapping)
        if all(each.id in sessions for each in fix.sources)
    ]


def _refound_routine(db: Database, memory: StoredRecord, purge: bool) -> bool:
    as_learned = [*versions_of(db, memory.id), memory.text][0]
    runs = evidence.routine_runs(db, memory.project)
    if not (runs := [each for each in runs if routine_wording(each.steps)["text"] == as_learned]):
        return False
    sources = [get_record(db, source) for source in runs[-1].sources]
    _rest_on(db, memory, sources, purge, **routine_wording(runs[-1].steps))
    update_record(db, memory.id, count=len(runs))
    return True


def _rest_on(
    db: Database, memory: StoredRecord, sources: Sequence[Record], purge: bool, **wording: Any
) -> None:
    """Gives a memory new sources and their wording. The user's own wording stays, except in a purge."""
    if purge:
        delete_versions(db, memory.id)
    elif history_of(db, memory.id, "edited"):
        wording = {"text": memory.text}
    first = sources[0]
    place = {"session": get_stored(db, first.id).session, "ref": first.ref, "time": first.time.timestamp()}
    reword_record(db, memory.id, urgent=True, author=first.author, **place | wording)
    evidence.set_founding_sources(db, memory.id, sources)
    if wording["text"] != memory.text:
        set_anchors(db, memory.id, wording["text"], wording.get("files", []))
