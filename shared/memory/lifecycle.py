"""The life of a memory. Every change here leaves an entry in the audit trail."""

import time
from collections.abc import Iterable
from typing import Any

from ..learning.checkout import anchors_of
from ..model import identity
from ..model.memory_types import FIX
from ..model.records import Kind, Record, State
from ..store.audit import audit, history_of
from ..store.columns import StoredRecord
from ..store.database import Database
from ..store.identities import claim, sightings_of
from ..store.memories import add_conflict, note_recall, replace_anchors, settle_reviews
from ..store.records import find_stored, get_stored, insert_record, is_stored, set_state, update_record
from ..store.sources import add_sources

IMPORTANCE = 0.9
BY_USER, BY_AGENT = "by the user", "by the agent"  # causes in the audit trail
EXPIRED = "it expired"  # the cause when a current memory is archived at its limit
RETIRED = "the user took it back"  # the cause when one is archived for what they typed
RETIRED_CANDIDATE = "the user took it back as a candidate"


def claim_derived(db: Database, record_id: str, project: int, sources: Iterable[Record]) -> bool:
    """Claims the id of a memory to be derived. Returns False if it was derived before, or a source is gone.

    A claim outlives its memory, so what was forgotten stays so. It holds in every scope, since a session
    may be moved, and a store that gains authors moves its preferences.
    """
    key = identity.digest(record_id)
    is_new = not sightings_of(db, key) and all(is_stored(db, each.id) for each in sources)
    return is_new and claim(db, key, project, record_id)


def add_memory(db: Database, record_id: str, cause: str, sources: list[Record], **columns: Any) -> None:
    """Stores a new memory. A derived one carries its first source's session, ref, time and author."""
    inherited: dict[str, Any] = {"time": time.time(), "importance": IMPORTANCE}
    if sources:
        first = sources[0]
        inherited |= {"ref": first.ref, "time": first.time.timestamp(), "author": first.author}
        inherited["session"] = get_stored(db, first.id).session
    # A source's wrong clock must not let it outrank all that is said from now on.
    inherited["stated_at"] = min(inherited["time"], time.time())
    insert_record(db, urgent=True, id=record_id, kind=Kind.MEMORY, **inherited | columns)
    add_sources(db, record_id, sources, founding=True)
    set_anchors(db, record_id, columns["text"], columns.get("files", []))
    audit(db, record_id, "created", cause, sources[0].id if sources else None)


def set_anchors(db: Database, record_id: str, text: str, files: Iterable[str]) -> None:
    """Ties a memory to the files and symbols that its new wording names, which ends its being stale."""
    replace_anchors(db, record_id, anchors_of(text, files))
    update_record(db, record_id, stale=False)


def reinforce(
    db: Database, record_id: str, cause: str, other: str | None, now: float, *, lasting: bool
) -> None:
    """Counts that a memory was said or seen again, in the record `other` if there is one."""
    memory, evidence = get_stored(db, record_id), find_stored(db, other)
    said_at = min(evidence.time, time.time()) if evidence and evidence.time else time.time()
    stated_at, lasting = max(memory.stated_at, said_at), memory.lasting or lasting
    update_record(db, record_id, count=memory.count + 1, lasting=lasting, stated_at=stated_at)
    note_recall(db, record_id, now)
    audit(db, record_id, "reinforced", cause, other)


def change_state(
    db: Database, record_id: str, state: State, cause: str, now: float, other: str | None = None
) -> None:
    """Changes a memory's state, which takes it out of the review. `other` is what supersedes it."""
    if set_state(db, record_id, state, now):
        update_record(db, record_id, replaced_by=other if state is State.SUPERSEDED else None)
        settle_reviews(db, record_id)
        audit(db, record_id, "restored" if state is State.CURRENT else state.value, cause, other)


def archive_if_over(db: Database, record_id: str, now: float) -> None:
    """Archives a new memory whose limit has already passed, as one from imported history may have."""
    if get_stored(db, record_id).has_expired(now):
        change_state(db, record_id, State.ARCHIVED, "it had expired when it was learned", now)


def has_faded(db: Database, record_id: str) -> bool:
    """Tells whether a memory is archived, and not by the user."""
    memory, archivings = find_stored(db, record_id), history_of(db, record_id, "archived")
    by_itself = archivings and archivings[-1].cause not in (BY_USER, RETIRED, RETIRED_CANDIDATE)
    return bool(memory and memory.state is State.ARCHIVED and by_itself)


def put_away_at(db: Database, memory: StoredRecord) -> float:
    """Returns when the user archived a memory, or else typed the words that took it back."""
    was_retired = any(each.cause != BY_USER for each in history_of(db, memory.id, "archived")[-1:])
    return memory.stated_at if was_retired else memory.state_at or 0


def revive(db: Database, record_id: str, cause: str, when: float) -> bool:
    """Makes a fix that had faded current again, and tells whether it was one."""
    record = find_stored(db, record_id)
    if not (record and record.type == FIX and has_faded(db, record_id)):
        return False
    change_state(db, record_id, State.CURRENT, cause, when)
    note_recall(db, record_id, when)
    return True


def flag_pair(db: Database, record_id: str, other: str) -> bool:
    """Puts two memories up for review. Returns False if these wordings were, so a settled pair stays so."""
    pair = (record_id, other)
    entries = [entry for each in pair for entry in history_of(db, each, "edited", "restored", "flagged")]
    relevant = [entry for entry in entries if entry.action != "flagged" or entry.other in pair]
    if relevant and max(relevant, key=lambda entry: entry.id).action == "flagged":
        return False
    add_conflict(db, record_id, other)
    audit(db, record_id, "flagged", "it may contradict another memory", other)
    return True
