"""Grading again what the first release's judge picked up. What fails becomes a candidate."""

from dataclasses import replace
from functools import partial

from ..learning.closeness import SHARED, shared_words
from ..learning.judge.claims import claims_in
from ..learning.judge.detector import setting_after
from ..learning.limits import expiry_of
from ..memory.lifecycle import BY_USER, archive_if_over, change_state
from ..memory.succession import REPLACED
from ..model.records import State
from ..store.audit import audit, history_of
from ..store.authors import project_of_scope
from ..store.columns import StoredRecord
from ..store.database import Database, set_meta, transaction
from ..store.hearsay import GRADED, SCORED, turns_before, ungraded_memories
from ..store.records import find_stored, get_record, update_record
from ..store.schedule import REGRADED_KEY
from ..store.sources import sources_of
from .context import Consolidation
from .faults import try_alone
from .listening import Listener

UNPROMISING = 0.05  # the score of what the detector would not keep at all
# That release stored this note of Claude Code's as a part of the user's turn.
_CLIENTS_NOTE = "\n\nNote: The user's next message may contain"


def regrade(run: Consolidation, listener: Listener) -> None:
    for memory in ungraded_memories(run.db):
        passed_over = partial(audit, run.db, memory.id, SCORED, "it could not be graded")
        try_alone(run, f"memory {memory.id}", partial(_regrade, run, listener, memory), passed_over)
    with transaction(run.db):
        set_meta(run.db, REGRADED_KEY, "1")


def _regrade(run: Consolidation, listener: Listener, memory: StoredRecord) -> None:
    db = run.db
    with transaction(db, write=False):
        sources = filter(
            None, (find_stored(db, each) for each in sources_of(db, memory.id, only_founding=True))
        )
        source = next(sources, find_stored(db, memory.id))  # without its turn, it is graded as one
        if not source:
            return
        turn = get_record(db, source.id)
        turn = replace(turn, text=turn.text.partition(_CLIENTS_NOTE)[0])
        setting = setting_after(turns_before(db, source.session, source.time))
    [(_, found)] = listener.hear(project_of_scope(db, memory.project), source.session or 0, [(turn, setting)])
    same = [
        each
        for each in found
        if shared_words(each.statement.text, memory.text) >= SHARED or memory.text in each.statement.text
    ]
    ground = next((each.ground for each in same if each.ground), None)
    score = max((each.statement.verdict.score for each in same), default=UNPROMISING)
    sentence = next((each.sentence for each in claims_in(turn.text) if memory.text in each.sentence), "")
    with transaction(db):
        if not (now := find_stored(db, memory.id)) or now.state is not memory.state:
            return
        if now.state is State.CANDIDATE:  # or it would lead the review for good
            update_record(db, memory.id, importance=min(score, now.importance))
            audit(db, memory.id, SCORED, "it stays a candidate")
            return
        if _is_vouched_for(db, now):
            audit(db, memory.id, GRADED, "it stays, since the user has relied on it")
            return
        audit(db, memory.id, GRADED, f"it stays, as {ground}" if ground else "it is only a candidate")
        if not ground:
            update_record(db, memory.id, importance=score, lasting=False)
            change_state(db, memory.id, State.CANDIDATE, "it was graded again", run.now)
            run.done["regraded"] += 1
        # That judge cut "for this week only" off a rule.
        if not now.expires_at and (expiry := expiry_of(sentence, source.time)):
            update_record(db, memory.id, expires_at=expiry)
            archive_if_over(db, memory.id, run.now)


def _is_vouched_for(db: Database, memory: StoredRecord) -> bool:
    """One that replaced another stays too, or both would be lost."""
    history = history_of(db, memory.id)
    is_marked = memory.pinned or memory.guard or bool(memory.triggers)
    return is_marked or any(each.cause == BY_USER or each.action == REPLACED for each in history)
