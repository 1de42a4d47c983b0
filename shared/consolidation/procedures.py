"""From commands to routines, and to the counts behind a project's profile."""

from collections import Counter
from collections.abc import Sequence

from ..learning.episodes import edited_files
from ..learning.fixes import Fix, failed, prevailing, purpose_of, routines_in
from ..learning.fixes.routines import routine_wording
from ..memory.lifecycle import add_memory, change_state, reinforce
from ..model import identity
from ..model.memory_types import WORKFLOW
from ..model.records import Origin, Record, State
from ..store.database import transaction
from ..store.habits import StoredRoutine, latest_routine, replace_habits, routine_counts
from ..store.identities import claim
from ..store.projects import first_name_of
from ..store.records import find_stored, get_record, update_record
from .context import Consolidation
from .fixing import note_failures

RECURRING_SESSIONS = 3


def count_habits(
    run: Consolidation, project: int, session_id: int, session: Sequence[Record], fixes: list[Fix]
) -> None:
    """Stores the checks that a session passed, the files that it edited, its routines and its failures."""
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
    note_failures(run.db, project, session_id, session, fixes)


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
