"""Storing a statement that was picked out of a turn."""

import time

from ..learning.closeness import shared_words
from ..learning.judge import Statement
from ..learning.limits import expiry_of
from ..learning.novelty import only_retracts
from ..model import identity
from ..model.events import ObservationType
from ..model.records import INFERRED_IMPORTANCE, Origin, Record, State
from ..model.verdict import Verdict
from ..store.columns import StoredRecord
from ..store.database import Database
from ..store.forgetting.finding import memories_derived_from
from ..store.records import find_stored, get_stored, reword_record
from ..text.compress import files_named, title_of
from ..text.excerpt import FORGOTTEN_MARK
from .lifecycle import IMPORTANCE, add_memory, archive_if_over, change_state, claim_derived
from .scopes import scope_for

_SAME_SENTENCE = 0.6  # the share of its words that a wording has in common with the sentence


def add_statement(db: Database, project: int, turn: Record, statement: Statement, cause: str) -> str | None:
    """Stores it as current or as a candidate. Returns its id, or None if it was derived before.

    A candidate's importance is its score, by which the review picks the best. One with a limit expires.
    A sentence that only takes another back is no memory.
    """
    return None if only_retracts(statement.text) else _add(db, project, turn, statement, cause)


def statement_of(
    db: Database, project: int, turn: Record, sentence: str, type_: str | None, cause: str
) -> StoredRecord | None:
    """Returns the memory of a typed sentence. Given a type, a missing one is added as a candidate."""
    derived = [get_stored(db, each) for each in memories_derived_from(db, turn.id)]
    live = [
        each
        for each in derived
        if each.state in (State.CURRENT, State.CANDIDATE) and each.origin != Origin.AGENT
    ]
    close = [
        each for each in live if sentence in each.text or shared_words(each.text, sentence) > _SAME_SENTENCE
    ]
    if close:
        return max(close, key=lambda each: (sentence in each.text, each.state is State.CURRENT))
    if not type_ or FORGOTTEN_MARK in sentence or any(sentence in each.text for each in derived):
        return None
    verdict = Verdict(remember=False, kind=type_, score=0.0, borderline=False)
    added = find_stored(db, _add(db, project, turn, Statement(sentence, sentence, verdict), cause))
    return added if added and added.state is State.CANDIDATE else None


def make_current(db: Database, memory: StoredRecord, type_: str, cause: str, now: float) -> None:
    """Makes a candidate a current memory of that type, which is then weighed against the others."""
    if memory.state is State.CANDIDATE:
        reword_record(db, memory.id, urgent=True, type=type_, importance=IMPORTANCE, unweighed=True)
        change_state(db, memory.id, State.CURRENT, cause, now)


def _add(db: Database, project: int, turn: Record, statement: Statement, cause: str) -> str | None:
    verdict, record_id = statement.verdict, identity.record_id("statement", turn.id, statement.sentence)
    # The sentence may have a "personally" that the statement is without.
    scope = scope_for(db, project, turn.author, verdict.kind, f"{statement.sentence} {statement.text}")
    if not claim_derived(db, record_id, scope, [turn]):
        return None
    now = time.time()
    add_memory(
        db,
        record_id,
        cause,
        [turn],
        project=scope,
        type=verdict.kind,
        origin=Origin.AGENT if turn.type == ObservationType.REPLY else Origin.STATED,
        state=State.CURRENT if verdict.remember else State.CANDIDATE,
        importance=_importance(statement),
        speaker=turn.speaker,
        title=title_of(statement.text),
        text=statement.text,
        files=files_named(statement.text, None),
        expires_at=expiry_of(statement.sentence, min(turn.time.timestamp(), now)),
    )
    archive_if_over(db, record_id, now)
    return record_id


def _importance(statement: Statement) -> float:
    if not statement.verdict.remember:
        return statement.verdict.score
    return INFERRED_IMPORTANCE if statement.is_inferred else IMPORTANCE
