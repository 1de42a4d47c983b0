"""From commands to procedural memories: fixes, routines, and the counts behind a project's profile."""

from collections import Counter
from collections.abc import Sequence

from ..learning.episodes import edited_files
from ..learning.fixes import Fix, failed, fixes_in, prevailing, purpose_of, routines_in, same_fix, signatures
from ..learning.fixes.routines import routine_wording
from ..memory.forgetting.refounding import FIX_TRIGGERS
from ..memory.lifecycle import add_memory, change_state, claim_derived, reinforce, revive
from ..model import identity
from ..model.memory_types import FIX, WORKFLOW
from ..model.records import Origin, Record, State
from ..store.database import transaction
from ..store.forgetting.evidence import tie_to_files
from ..store.habits import StoredRoutine, latest_routine, replace_habits, routine_counts
from ..store.identities import claim
from ..store.memories import add_signatures, fixes_for
from ..store.projects import first_name_of
from ..store.records import find_stored, get_record, update_record
from ..store.sources import add_sources
from .context import Consolidation

RECURRING_SESSIONS = 3


def learn_fixes(run: Consolidation, project: int, session: Sequence[Record], new: set[str]) -> None:
    """Stores the session's fixes, and revives faded ones for the errors among its `new` records."""
    fixes = fixes_in(session)
    errors = [signatures(each.text) for each in session if each.id in new and each.command and failed(each)]
    with transaction(run.db):
        for marks in filter(None, errors):
            for fix_id, _ in fixes_for(run.db, marks, [project]):
                if revive(run.db, fix_id, "its error occurred again", run.now):
                    run.done["revived"] += 1
        for fix in fixes:
            _add_fix(run, project, fix)


def count_habits(run: Consolidation, project: int, session_id: int, session: Sequence[Record]) -> None:
    """Stores the checks that a session passed, the files that it edited and the routines that it ran."""
    passed = (
        each.command for each in session if each.command and each.outcome == "success" and not failed(each)
    )
    counts = Counter(filter(None, map(purpose_of, passed)))
    counts.update({("file", file): count for file, count in edited_files(session).items()})
    routines = [
        (
            each.key,
            StoredRoutine(steps=each.steps, triggers=each.triggers, sources=[s.id for s in each.sources]),
        )
        for each in routines_in(session)
    ]
    replace_habits(run.db, project, session_id, counts, routines)


def learn_routines(run: Consolidation, project: int) -> None:
    """Makes a workflow of each routine that enough sessions have run, or reinforces the one that it has."""
    db = run.db
    with transaction(db):
        sessions = {
            key: count for key, count in routine_counts(db, project).items() if count >= RECURRING_SESSIONS
        }
        for key in prevailing(sessions):
            record_id = identity.record_id("routine", first_name_of(db, project), key)
            if claim(db, identity.digest(record_id), project, record_id):
                _add_routine(run, project, record_id, key, sessions[key])
            elif (workflow := find_stored(db, record_id)) and workflow.count < sessions[key]:
                reinforce(db, record_id, "it was run again", None, run.now, lasting=False)
                change_state(db, record_id, State.CURRENT, "it was run again", run.now)
                update_record(db, record_id, count=sessions[key])


def _add_routine(run: Consolidation, project: int, record_id: str, key: str, sessions: int) -> None:
    routine = latest_routine(run.db, project, key)
    add_memory(
        run.db,
        record_id,
        f"run in {sessions} sessions",
        [get_record(run.db, source) for source in routine.sources],
        project=project,
        type=WORKFLOW,
        origin=Origin.OBSERVED,
        count=sessions,
        triggers=routine.triggers,
        **routine_wording(routine.steps),
    )
    run.done["workflows"] += 1


def _add_fix(run: Consolidation, project: int, fix: Fix) -> None:
    db, sources = run.db, [fix.failure, *fix.changes, fix.evidence]
    record_id = identity.record_id("fix", fix.failure.id, fix.signatures[0])
    if not claim_derived(db, record_id, project, sources):
        return
    known = (get_record(db, each) for each, _ in fixes_for(db, list(fix.signatures), [project]))
    if same := next((each for each in known if same_fix(each.text, fix.text)), None):
        record_id = same.id
        add_sources(db, same.id, sources, founding=False)
        reinforce(db, same.id, "it worked again", fix.evidence.id, run.now, lasting=False)
        update_record(
            db, same.id, triggers=list(dict.fromkeys([*same.triggers, *fix.triggers][:FIX_TRIGGERS]))
        )
        run.done["reinforced"] += 1
    else:
        add_memory(
            db,
            record_id,
            "a failing command passed after a change",
            sources,
            project=project,
            type=FIX,
            origin=Origin.OBSERVED,
            title=fix.title,
            text=fix.text,
            files=list(fix.files),
        )
        tie_to_files(db, record_id)
        run.done["fixes"] += 1
    add_signatures(db, record_id, fix.signatures)
