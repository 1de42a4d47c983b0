"""Storing what the user's own model has made of turns and episodes."""

import time
from collections import Counter

from ..learning.episodes import with_summary
from ..learning.judge import Ground
from ..model.memory_types import STATEMENT_TYPES
from ..model.records import Kind, Origin, State
from ..protocol.refining import GivenWording, Refine
from ..store import refining
from ..store.audit import audit, history_of
from ..store.authors import own_scopes
from ..store.columns import StoredRecord
from ..store.records import count_stored, find_stored, get_record, reword_record, update_record
from ..text.excerpt import FORGOTTEN_MARK
from .context import RequestContext
from .forgetting.quotations import words_forgotten_in
from .lifecycle import change_state
from .succession import REPLACED
from .worded import add_worded, is_worded

BY_MODEL = "by the user's model"  # a cause in the audit trail
_GUESSES = (Ground.SURE, Ground.REPEATED)  # the detector's, which the model may overrule
_TOLD_OFTEN = 3


def refine(context: RequestContext, request: Refine) -> dict[str, int]:
    db, done = context.db, Counter[str]()
    # This is asked of all before any is stored, since storing one may reword a rule that all were shown.
    unchanged = [each for each in request.answers if count_stored(db, each.basis) == len({*each.basis})]
    updated: set[str] = set()
    for answer in unchanged:
        if not (subject := if_waiting(context, answer.id)):
            continue
        if subject.kind is Kind.OBSERVATION:
            done["turns"] += 1
            done += _word(context, subject, answer.wordings, updated)
        elif answer.wordings:
            done["episodes"] += 1
            _sum_up(context, subject, answer.wordings[0].text)
    return dict(done)


def if_waiting(context: RequestContext, record_id: str) -> StoredRecord | None:
    """Returns a turn or an episode if it is the caller's own, in its project, and waits for the model."""
    db, project, author = context.db, context.scopes[-1], context.caller.author
    is_turn = refining.is_nominated(db, record_id, project, author) and not is_worded(db, record_id)
    waits = is_turn or refining.unsummarised_episodes(db, project, author, record_id)
    return find_stored(db, record_id) if waits else None


def if_rule(context: RequestContext, record_id: str | None) -> StoredRecord | None:
    """Returns a memory if the model may be shown it, and so update it. A general one holds elsewhere too."""
    memory = find_stored(context.db, record_id)
    if not memory or memory.type not in STATEMENT_TYPES or memory.state is not State.CURRENT:
        return None
    is_here = memory.project in own_scopes(context.db, context.scopes[-1], context.caller.author)
    return memory if is_here and memory.origin in (Origin.STATED, Origin.SAVED, Origin.AGENT) else None


def _word(
    context: RequestContext, stored: StoredRecord, wordings: list[GivenWording], updated: set[str]
) -> Counter[str]:
    db, done = context.db, Counter[str]()
    turn, forgotten = get_record(db, stored.id), words_forgotten_in(db, stored.project, context.caller.author)
    kept = [
        each
        for each in wordings
        if not (FORGOTTEN_MARK in each.text or forgotten.find(each.text, stored.time))
    ]
    for wording in kept:
        rule = if_rule(context, wording.updates)
        # The model has not seen this request's own updates, so a second one would undo the first.
        updates = rule.id if rule and rule.id not in updated and rule.text != wording.text else None
        if made := add_worded(db, stored.project, turn, wording.text, f"worded {BY_MODEL}", updates=updates):
            updated.add(made)
            done["updated" if made == updates else "memories"] += 1
    if not done:
        _decline(context, turn.id)
        done["declined"] += 1
    return done


def _decline(context: RequestContext, turn: str) -> None:
    """Marks the turn, and sinks its statements, but not those that the person declared or said again."""
    db = context.db
    audit(db, turn, refining.DECLINED, BY_MODEL)
    for memory in refining.unconfirmed_from(db, turn):
        causes = [each.cause for each in history_of(db, memory.id, "created")]
        is_a_guess = len(memory.sources) < _TOLD_OFTEN and any(each.endswith(_GUESSES) for each in causes)
        if memory.state == State.CANDIDATE or (is_a_guess and not history_of(db, memory.id, REPLACED)):
            change_state(db, memory.id, State.CANDIDATE, BY_MODEL, time.time())
            update_record(db, memory.id, importance=0)
            audit(db, memory.id, refining.DECLINED, BY_MODEL, turn)


def _sum_up(context: RequestContext, episode: StoredRecord, summary: str) -> None:
    db = context.db
    summary = words_forgotten_in(db, episode.project, context.caller.author).hidden(" ".join(summary.split()))
    # Its time then tells whether the session has gone on since.
    ended = refining.last_observed_at(db, episode.session)
    reword_record(db, episode.id, urgent=True, text=with_summary(episode.text, summary), time=ended)
    audit(db, episode.id, "summed up", BY_MODEL)
