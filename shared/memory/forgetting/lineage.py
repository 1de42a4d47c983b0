"""Handling the memories around one that goes: those that it replaced, and those that say the same."""

import time

from ...learning.novelty import Relation, relate
from ...learning.wordings import fingerprints_of, passages
from ...model.memory_types import STATEMENT_TYPES
from ...model.records import Origin, State
from ...store.audit import audit, history_of
from ...store.columns import StoredRecord
from ...store.database import Database
from ...store.forgetting.finding import statements_beside
from ...store.memories import index_again
from ...store.records import find_stored, predecessors_of, update_record
from ...store.sources import copy_sources
from ..lifecycle import BY_USER, EXPIRED, change_state, has_faded
from ..reconciling import COMPARED_CHARS, RESTATES
from ..succession import REPLACED, pass_on
from ..synthesis import CAUSE as SYNTHESISED

_TOOK_OVER = "it took over from a memory that is gone"  # a cause in the audit trail


def restatements_of(db: Database, memory: StoredRecord) -> list[StoredRecord]:
    """Returns the memories that were folded into this one, and not those that it reversed."""
    return [each for each in predecessors_of(db, memory.id) if not _was_reversed(db, each, memory)]


def is_restatement(db: Database, memory: StoredRecord) -> bool:
    """Tells whether the memory was folded into a successor that says the same."""
    successor = find_stored(db, memory.replaced_by)
    return bool(successor and not _was_reversed(db, memory, successor))


def echoes_of(db: Database, memory: StoredRecord, *, purge: bool) -> list[str]:
    """Finds the memories that say the same and were never folded in, and an agent's that quote it."""
    words = fingerprints_of(memory.text)

    def is_echo(other: StoredRecord) -> bool:
        is_spared = not purge and (other.state is State.SUPERSEDED or other.origin in (Origin.SAVED, None))
        if other.pinned or other.guard or is_spared:
            return False
        if other.origin == Origin.AGENT:
            return {each.fingerprint for each in passages(other.text, words)} == words
        is_alike = other.speaker == memory.speaker and fingerprints_of(other.text) == words
        return is_alike and relate(other.text, memory.text, None) is Relation.RESTATES

    return [each.id for each in statements_beside(db, memory) if is_echo(each)] if words else []


def promote_restatement(db: Database, going: StoredRecord) -> StoredRecord | None:
    """Puts a restatement in a memory's place, the user's words first, and returns it as it was."""
    if not (said_again := restatements_of(db, going)):
        return None
    heir = min(said_again, key=lambda each: (each.origin != Origin.SAVED, each.origin == Origin.AGENT))
    if heir.origin == Origin.AGENT and (going.guard or going.pinned):
        return None
    rejected = going.state is State.ARCHIVED and not has_faded(db, going.id)
    cause = BY_USER if rejected else "the memory that stood for it is gone"
    change_state(db, heir.id, going.state, cause, time.time())
    update_record(db, heir.id, lasting=going.lasting, stated_at=going.stated_at)
    update_record(db, heir.id, count=max(1, going.count - 1), replaced_by=going.replaced_by)
    if going.replaced_by:
        audit(db, going.replaced_by, REPLACED, _TOOK_OVER, heir.id)
    pass_on(db, going, heir.id)
    copy_sources(db, going.id, heir.id)
    hand_predecessors_to(db, going, heir.id)
    return heir


def hand_predecessors_to(db: Database, going: StoredRecord, successor: str) -> None:
    """Makes `successor` the replacement of all that the going memory had replaced or absorbed."""
    for each in predecessors_of(db, going.id):
        if _was_reversed(db, each, going):
            audit(db, successor, REPLACED, _TOOK_OVER, each.id)
        update_record(db, each.id, replaced_by=successor)
    index_again(db, successor)


def reinstate(db: Database, memory: StoredRecord) -> bool:
    """Makes a memory current again once its successor is gone. Returns False if it has expired meanwhile."""
    now = time.time()
    if memory.has_expired(now):
        change_state(db, memory.id, State.ARCHIVED, EXPIRED, now)
        update_record(db, memory.id, replaced_by=None)
        return False
    change_state(db, memory.id, State.CURRENT, "what replaced it is gone", now)
    # Something that was said meanwhile may contradict it too.
    update_record(db, memory.id, unweighed=memory.type in STATEMENT_TYPES, replaced_by=None)
    return True


def _was_reversed(db: Database, earlier: StoredRecord, later: StoredRecord) -> bool:
    """Tells a memory that was replaced from one that was folded in. An import may say neither."""
    entries = history_of(db, earlier.id, "superseded")
    entries += [each for each in history_of(db, later.id, REPLACED) if each.other == earlier.id]
    last = max(entries, key=lambda each: (each.time, each.id), default=None)
    if last and last.action != REPLACED and last.cause in (RESTATES, SYNTHESISED):
        return False
    if max(len(earlier.text), len(later.text)) > COMPARED_CHARS:
        return earlier.text != later.text
    return relate(later.text, earlier.text, None) is not Relation.RESTATES
