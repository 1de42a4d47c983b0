"""Memories that the agent, or the user's own model, has worded for what a person typed."""

import time
from itertools import count

from ..learning.closeness import SHARED, share_covered, shared_words, source_of, stays_close
from ..learning.judge.claims import claims_in
from ..learning.limits import expiry_of
from ..model import identity
from ..model.injections import Channel
from ..model.memory_types import NOTE
from ..model.records import OF_A_PERSON, Origin, Record, State
from ..store.audit import audit, history_of
from ..store.columns import StoredRecord
from ..store.database import Database
from ..store.forgetting.finding import memories_derived_from
from ..store.hearsay import has_answered, last_prompt, prompt_nearest, unattributed_notes
from ..store.identities import claim, sightings_of
from ..store.memories import add_version, versions_of
from ..store.records import find_stored, get_record, get_stored, is_stored, reword_record, update_record
from ..store.serves import injections_of
from ..store.sources import add_sources, copy_sources
from ..text.compress import files_named, title_of
from .lifecycle import add_memory, archive_if_over, change_state, claim_derived, set_anchors
from .reconciling import RESTATES
from .scopes import is_personal, make_personal, scope_for
from .succession import QUALIFIED

WORDED = "worded"  # an action in the audit trail
CLOSE = "close to the user's words"  # one of its causes
_CLOCK_SECONDS = 5  # between a prompt's hook and its row in the transcript
_WHOLE = 0.6  # the share of a statement's words from which a wording says all of it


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
        _attribute(db, old.id, turn, earlier=old)
        return old.id
    add_memory(db, record_id, cause, [turn], project=scope, type=NOTE, origin=Origin.AGENT, **content)
    _attribute(db, record_id, turn)
    return record_id


def attribute_to_prompt(
    db: Database, record_id: str, session: int | None, earlier: StoredRecord | None = None
) -> None:
    """Ties what the agent has saved to the prompt before it, if that asked for it to be saved.

    `earlier` is the memory as it was, if the agent has updated it.
    """
    memory = get_stored(db, record_id)
    if not (prompt := last_prompt(db, session, memory.stated_at)):
        return
    turn = get_record(db, prompt)
    source = source_of(memory.text, turn.text)
    is_declared = source and source.is_declared and shared_words(source.text, memory.text) >= SHARED
    # Once the request is answered, a later note is the agent's own unless its words say otherwise.
    is_open = not is_worded(db, prompt) or stays_close(memory.text, turn.text)
    if is_declared or (is_open and _was_asked(db, session, turn)):
        _attribute(db, record_id, turn, earlier=earlier)


def attribute_late(db: Database, session: int, since: float) -> None:
    """Does that for what the agent saved before the prompt was stored, which some clients report late."""
    for memory in unattributed_notes(db, session, since):
        attribute_to_prompt(db, memory.id, session)
        if is_stored(db, memory.id) and get_stored(db, memory.id).origin == Origin.STATED:
            update_record(db, memory.id, unweighed=True)


def _attribute(db: Database, record_id: str, turn: Record, *, earlier: StoredRecord | None = None) -> None:
    """Makes the turn a memory's source, and the memory the person's if it stays close to their words."""
    source = source_of(get_stored(db, record_id).text, turn.text)
    if turn.author and source and is_personal(NOTE, source.text):  # "I prefer tabs" is worded "Use tabs"
        make_personal(db, record_id, turn.author)
    memory = get_stored(db, record_id)
    is_theirs = stays_close(memory.text, turn.text, _own_words(earlier))
    add_sources(db, record_id, [turn], founding=not earlier)  # an older rule does not go with this turn
    origin = Origin.STATED if is_theirs else Origin.AGENT
    update_record(
        db, record_id, origin=origin, lasting=memory.lasting or is_theirs, ref=memory.ref or turn.ref
    )
    audit(db, record_id, WORDED, CLOSE if is_theirs else "in words of its own", turn.id)
    if not memory.expires_at:
        update_record(db, record_id, expires_at=_limit_of(memory.text, turn))
        archive_if_over(db, record_id, time.time())
    claim(db, _key(turn.id, len(_wordings_of(db, turn.id))), memory.project, record_id)
    join_wordings(db, turn)


def is_worded(db: Database, turn: str) -> bool:
    return bool(_wordings_of(db, turn))


def is_withdrawn(db: Database, turn: Record, text: str) -> bool:
    """Tells whether a statement of the turn was worded, and the user has since put that away."""
    worded = [find_stored(db, each) for each in _wordings_of(db, turn.id)]
    # A forgotten one's words are gone, so it is taken for any statement but one of several declared.
    is_one_of_several = sum(each.is_declared for each in claims_in(turn.text)) > 1 if worded else False
    return any(
        each.state is State.ARCHIVED and _is_wording_of(each.text, text, turn)
        if each
        else not is_one_of_several
        for each in worded
    )


def was_passed_over(db: Database, session: int, turn: Record) -> bool:
    """Tells whether an agent that does answer such requests was asked about the turn."""
    return _was_asked(db, session, turn) and has_answered(db, turn.agent, WORDED)


def join_wordings(db: Database, turn: Record) -> None:
    """Makes one memory of each statement that was picked out of the turn and its wording."""
    ids, derived = _wordings_of(db, turn.id), memories_derived_from(db, turn.id)
    # One that qualifies an older rule says more than the turn does.
    picked = [
        each for each in derived if derived[each] and each not in ids and not history_of(db, each, QUALIFIED)
    ]
    for statement in filter(_is_untouched, (get_stored(db, each) for each in picked if ids)):
        standing = {memory.id: memory for each in ids if (memory := _standing_for(db, each))}
        is_candidate = statement.state is State.CANDIDATE
        worded = [
            each
            for each in standing.values()
            if _is_wording_of(each.text, statement.text, turn)
            or (is_candidate and shared_words(each.text, statement.text) >= SHARED)
        ]
        if not worded or statement.id in standing:
            continue
        theirs = [each.text for each in worded if each.origin in OF_A_PERSON]
        if is_candidate or share_covered(statement.text, theirs) >= _WHOLE:
            _fold(db, statement, worded[0])
        else:  # what the person declared is not given up for half of it, or for another's words
            for each in worded:
                if each.id in ids and not (each.pinned or each.triggers or versions_of(db, each.id)):
                    _fold(db, each, statement)


def _is_wording_of(wording: str, statement: str, turn: Record) -> bool:
    if source := source_of(wording, turn.text):
        return (
            source.text in statement
            or statement in source.text
            or share_covered(statement, [wording]) >= _WHOLE
        )
    return len(claims_in(turn.text)) == 1 and wording.isascii() != statement.isascii()  # a translation


def _fold(db: Database, folded: StoredRecord, kept: StoredRecord) -> None:
    if folded.owner and kept.time >= folded.time:  # the wording of a preference is as personal
        make_personal(db, kept.id, folded.owner)
    copy_sources(db, folded.id, kept.id)
    update_record(db, kept.id, ref=kept.ref or folded.ref)
    change_state(db, folded.id, State.SUPERSEDED, RESTATES, time.time(), kept.id)


def _was_asked(db: Database, session: int | None, turn: Record) -> bool:
    """Tells whether a request came with this prompt, whose time may be its transcript's."""
    asked = (each.time for each in injections_of(db, session) if each.channel == Channel.ASK)
    near = (when for when in asked if abs(when - turn.time.timestamp()) < _CLOCK_SECONDS)
    return any(prompt_nearest(db, session, when) == turn.id for when in near)


def _limit_of(wording: str, turn: Record) -> float | None:
    """Returns the wording's limit, or that of the sentence that it words, which a model may have left out."""
    source, said_at = source_of(wording, turn.text), min(turn.time.timestamp(), time.time())
    is_its_source = source and shared_words(source.text, wording) >= SHARED
    return expiry_of(wording, said_at) or expiry_of(
        source.sentence if source and is_its_source else "", said_at
    )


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
    return memory.text if memory and memory.origin in OF_A_PERSON else ""
