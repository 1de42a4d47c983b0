"""Deriving again the fixes that an earlier release learned. Those that the user has touched stay."""

from functools import partial
from itertools import groupby

from ..learning.fixes import Fix, fixes_in
from ..learning.fixes.runs import run_of
from ..learning.fixes.symptoms import causes_of
from ..memory.forgetting.refounding import rest_on_fix
from ..memory.lifecycle import change_state, has_faded
from ..model.records import Record, State
from ..store import fixes as stored
from ..store.audit import audit, history_of
from ..store.columns import StoredRecord
from ..store.database import Database, get_meta, set_meta, transaction
from ..store.forgetting.evidence import delete_signatures
from ..store.records import count_stored, find_stored, observations_of, update_record
from ..store.schedule import FIXES_DERIVED_KEY
from ..store.sessions import session_with_id
from ..store.sources import clear_sources, sources_of
from .context import Consolidation
from .faults import try_alone
from .fixing import claim_fix, learn_fixes
from .procedures import count_habits

_QUOTED_CHARS = 40


def rederive(run: Consolidation) -> None:
    db = run.db
    if get_meta(db, FIXES_DERIVED_KEY):
        return
    for session, fixes in groupby(stored.fixes_of_the_earlier_method(db), key=lambda each: each.session):
        try_alone(run, f"the fixes of session {session}", partial(_revise, run, session, list(fixes)))
    settled = stored.evidence_of_settled_fixes(db)
    for session in stored.sessions_learned_with_commands(db):
        try_alone(run, f"the failures of session {session}", partial(_learn_again, run, session, settled))
    with transaction(db):
        set_meta(db, FIXES_DERIVED_KEY, "1")


def _revise(run: Consolidation, session: int | None, memories: list[StoredRecord]) -> None:
    """Rewords each fix that is found again in its session, and archives the others."""
    db, records = run.db, list(observations_of(run.db, session).values())
    fixes = fixes_in(records)
    with transaction(db):
        for memory in filter(None, (find_stored(db, each.id) for each in memories)):
            founding = set(sources_of(db, memory.id, only_founding=True))
            if not (sources := [each for each in records if each.id in founding]):
                continue  # with no evidence left, there is nothing to derive it from
            if _is_the_users(db, memory):
                stored.add_signatures(db, memory.id, _signatures_now(memory, sources[0]))
                continue
            delete_signatures(db, memory.id)
            heirs = sorted(fixes, key=lambda fix: fix.error.message[:_QUOTED_CHARS] not in memory.text)
            own = (fix for fix in heirs if fix.failure.id in founding and claim_fix(db, memory.project, fix))
            if heir := next(own, None):
                _reword(db, memory, heir)
            else:
                change_state(db, memory.id, State.ARCHIVED, "its remedy could not be told again", run.now)
            audit(db, memory.id, stored.DERIVED_AGAIN, "fixes are now learned in another way")
            run.done["rederived"] += 1


def _reword(db: Database, memory: StoredRecord, fix: Fix) -> None:
    clear_sources(db, memory.id)
    rest_on_fix(db, memory, fix, purge=False)
    stored.add_signatures(db, memory.id, fix.signatures)
    update_record(db, memory.id, count=1, importance=fix.worth)  # its later sessions are counted anew


def _learn_again(run: Consolidation, session_id: int, settled: set[str]) -> None:
    db = run.db
    with transaction(db, write=False):
        session, by_seq = session_with_id(db, session_id), observations_of(db, session_id)
    if session:
        records = list(by_seq.values())
        fixes = learn_fixes(run, session.project.id, records, set(), settled)
        with transaction(db):
            if count_stored(db, by_seq) == len(by_seq):  # or something was forgotten meanwhile
                count_habits(run, session.project.id, session_id, records, fixes)


def _is_the_users(db: Database, memory: StoredRecord) -> bool:
    is_put_away = memory.state is not State.CURRENT and not has_faded(db, memory.id)
    is_marked = memory.lasting or memory.pinned or memory.guard or stored.was_rated_by_hand(db, memory.id)
    return is_put_away or is_marked or bool(history_of(db, memory.id, "edited", "triggers set", "moved"))


def _signatures_now(memory: StoredRecord, failure: Record) -> list[str]:
    causes = causes_of(run) if (run := run_of(failure)) else []
    quoted = [each for each in causes if each.message[:_QUOTED_CHARS] in memory.text]
    return [signature for each in quoted or causes[:1] for signature in each.signatures()]
