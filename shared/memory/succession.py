"""Putting a memory in another's place, with that one's marks: its triggers, guard and pin."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..learning.novelty import EXCEPTION, Relation, relate
from ..model.memory_types import STATEMENT_TYPES
from ..model.records import Origin, Record, State
from ..model.triggers import MAX_TRIGGERS
from ..store.audit import AuditEntry, audit, flaggings_of, history_of
from ..store.columns import StoredRecord
from ..store.database import Database, get_meta, set_meta
from ..store.memories import add_version, lines_from_files, marked_memories
from ..store.records import find_stored, get_stored, predecessors_of, reword_record, update_record
from ..store.sources import copy_sources
from ..text.compress import files_named, title_of
from .lifecycle import BY_USER, RETIRED, RETIRED_CANDIDATE, change_state, flag_pair, set_anchors

INHERITED, QUALIFIED, REPLACED = "inherited", "qualified", "replaced"  # actions in the audit trail

_UPDATES = "it reverses or updates an earlier memory"
_AWAITED_KEY = "awaiting_successors"  # in `meta`: memories whose new wording an import has yet to bring
_IMPORT_SECONDS = 60  # within which a file's new line and the loss of the old one arrive
_CLOSE_WORDING = 0.5  # the share of their words that an edited line of a file has in common with the old


def supersede(db: Database, earlier: str, later: str, now: float, cause: str = _UPDATES) -> bool:
    """Puts one memory in the place of another, and tells whether any marks passed to it."""
    if get_stored(db, earlier).state is State.CANDIDATE:  # or forgetting the later would make it current
        change_state(db, earlier, State.ARCHIVED, "a later statement overrules it", now, later)
        return False
    change_state(db, earlier, State.SUPERSEDED, "a later statement replaces it", now, later)
    audit(db, later, REPLACED, cause, earlier)
    if (replaced := get_stored(db, earlier)).lasting:
        update_record(db, later, lasting=True)
    return pass_on(db, replaced, later)


def qualify(db: Database, rule: StoredRecord, exception: str, now: float) -> None:
    """Makes one memory of a rule and the exception to it, so that neither is ever served alone."""
    said = get_stored(db, exception).text
    text = rule.text.rstrip(".! ") + EXCEPTION + said
    add_version(db, exception, said)
    content = {"text": text, "title": title_of(text), "files": files_named(text, None), "type": rule.type}
    reword_record(db, exception, urgent=True, expires_at=rule.expires_at, unweighed=False, **content)
    if rule.origin in (Origin.AGENT, Origin.SHARED):  # or their words would be served as the user's
        update_record(db, exception, origin=rule.origin)
    set_anchors(db, exception, text, files_named(text, None))
    copy_sources(db, rule.id, exception, founding=True)
    audit(db, exception, QUALIFIED, "it has taken in the rule that it is an exception to", rule.id)
    supersede(db, rule.id, exception, now)


def retire(db: Database, memory: StoredRecord, turn: Record, now: float) -> None:
    """Archives a memory that a person took back in that turn. Only what they say later brings it back."""
    cause = RETIRED if memory.state is State.CURRENT else RETIRED_CANDIDATE
    change_state(db, memory.id, State.ARCHIVED, cause, now, turn.id)
    update_record(db, memory.id, stated_at=min(turn.time.timestamp(), now))


def restore(db: Database, memory: StoredRecord, now: float) -> None:
    """Makes a record current at the user's wish, in the place of the statement that had replaced it."""
    heir = find_stored(db, memory.replaced_by)
    while heir and heir.replaced_by:
        heir = find_stored(db, heir.replaced_by)
    # A summary of several memories says more than any one of them.
    was_summed_up = (
        any(each.other == memory.id for each in history_of(db, heir.id, "merged")) if heir else False
    )
    change_state(db, memory.id, State.CURRENT, BY_USER, now)
    if memory.state is State.CURRENT or memory.type not in STATEMENT_TYPES:
        return
    # It has yet to meet what was said while it was out of use.
    update_record(db, memory.id, stated_at=now, unweighed=not was_summed_up)
    if heir and heir.state is State.CURRENT and heir.project == memory.project and not was_summed_up:
        supersede(db, heir.id, memory.id, now, "the user restored it")


def pass_on(db: Database, earlier: StoredRecord, later: str) -> bool:
    """Gives the later memory the earlier one's marks, and tells whether it gained any.

    The earlier memory keeps its own, in case it comes back.
    """
    heir, offered = get_stored(db, later), earlier.triggers
    if heir.guard and earlier.origin == Origin.AGENT and not earlier.guard:
        offered = []  # only the user decides what a guard stops
    triggers = list(dict.fromkeys(offered + heir.triggers))[-MAX_TRIGGERS:]
    gained = {
        "guard": earlier.guard and not heir.guard,
        "triggers": set(triggers) != set(heir.triggers),
        "pin": earlier.pinned and not heir.pinned,
    }
    if not any(gained.values()):
        return False
    guard, pinned = heir.guard or earlier.guard, heir.pinned or earlier.pinned
    update_record(db, later, triggers=triggers, guard=guard, pinned=pinned)
    audit(db, later, INHERITED, ", ".join(mark for mark in gained if gained[mark]), earlier.id)
    return True


def replaced_since(db: Database, record_id: str, since: float) -> list[StoredRecord]:
    """Returns the memories that this one has replaced since then."""
    replaced = {entry.other for entry in history_of(db, record_id, REPLACED) if entry.time >= since}
    return [each for each in predecessors_of(db, record_id) if each.id in replaced]


def settle_in_favour_of_the_later(db: Database, record_id: str, *, leaving: bool = False) -> str | None:
    """Passes the marks on once the user has put away the earlier memory of a flagged pair.

    `record_id` is either of the two, and `leaving` says that it is about to be forgotten. Returns the id
    of the memory that took over, if one did.
    """
    for flagged in flaggings_of(db, record_id):
        new, old = find_stored(db, flagged.record), find_stored(db, flagged.other)
        if not new or not old or new.state is not State.CURRENT or old.replaced_by:
            continue
        old_since, new_since = (_done_by_user(db, each.id, after=flagged) for each in (old, new))
        put_away = (leaving and old.id == record_id) or (
            old.state is State.ARCHIVED and "archived" in old_since
        )
        # Another's words take the place of the user's only when the user vouches for them.
        vouched = new.origin not in (Origin.AGENT, Origin.SHARED) or "confirmed" in new_since
        if put_away and vouched and not old_since & {"confirmed", "edited"} and pass_on(db, old, new.id):
            if not leaving:
                update_record(db, old.id, replaced_by=new.id)
                audit(db, new.id, REPLACED, "the user chose it in the review", old.id)
            return new.id
    return None


@contextmanager
def keeping_marks(db: Database) -> Iterator[None]:
    """Wraps a batch of an import, which may replace a memory without knowing how it is marked here."""
    marked = marked_memories(db)
    yield
    awaited = json.loads(get_meta(db, _AWAITED_KEY) or "[]")
    waiting = []
    for before in [*marked, *filter(None, (find_stored(db, each) for each in awaited))]:
        if not (after := find_stored(db, before.id)) or after.state is State.CURRENT:
            continue
        successor = after.replaced_by or _reworded_in_its_file(db, after)
        if successor and not _succeed_by_import(db, before, successor):
            waiting.append(before.id)
    if waiting != awaited:
        set_meta(db, _AWAITED_KEY, json.dumps(waiting))


def _succeed_by_import(db: Database, before: StoredRecord, successor: str) -> bool:
    """Passes the marks to the imported wording, and tells whether that has arrived."""
    update_record(db, before.id, triggers=before.triggers, guard=before.guard, pinned=before.pinned)
    heir = find_stored(db, successor)
    while heir and heir.replaced_by:
        heir = find_stored(db, heir.replaced_by)
    if not heir:
        return False
    if heir.origin == Origin.AGENT and (before.guard or before.pinned):
        change_state(db, before.id, State.CURRENT, "only the user can replace it", time.time())
        flag_pair(db, heir.id, before.id)
    # The other home may have passed the marks on itself, and the user may have changed them since.
    elif not _inheritance(db, heir, before):
        pass_on(db, before, heir.id)
    return True


def _reworded_in_its_file(db: Database, old: StoredRecord) -> str | None:
    """Finds the line that took the place of one which left an agent's own file."""
    changes = [entry.time for entry in history_of(db, old.id) if entry.action != "archived"]
    if "in_files" not in old.metadata or not changes:
        return None
    words = set(old.text.casefold().split())
    for line in lines_from_files(db, old.project, stored_after=max(*changes, time.time() - _IMPORT_SECONDS)):
        others = set(line.text.casefold().split())
        is_close = len(words & others) / len(words | others) > _CLOSE_WORDING
        if is_close or relate(line.text, old.text, None) is not Relation.UNRELATED:
            return line.id
    return None


def _inheritance(db: Database, heir: StoredRecord, old: StoredRecord) -> AuditEntry | None:
    """Returns the entry for the last time that marks passed from `old` to `heir`."""
    return next((each for each in reversed(history_of(db, heir.id, INHERITED)) if each.other == old.id), None)


def _done_by_user(db: Database, record_id: str, *, after: AuditEntry) -> set[str]:
    return {each.action for each in history_of(db, record_id) if each.id > after.id and each.cause == BY_USER}
