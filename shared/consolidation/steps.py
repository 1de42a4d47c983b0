"""A run from start to end. Every step can be cut short and repeated."""

import json
from functools import partial

from ..memory.forgetting.quotations import recover_fingerprints
from ..store import schedule
from ..store.database import transaction
from . import procedures, upkeep
from .context import Run
from .faults import try_alone
from .sessions import learn_from
from .statements import StatementLearner


def learn(run: Run, sessions: list[int]) -> None:
    for project in _learn_from_sessions(run, sessions):
        upkeep.check_staleness(run, project)


def consolidate(run: Run, project: int | None) -> None:
    _learn_from_sessions(run, schedule.unlearned_sessions(run.db, project))
    for step in (upkeep.fade_memories, upkeep.archive_observations, upkeep.prune, upkeep.check_staleness):
        step(run, project)
        run.progress()


def _learn_from_sessions(run: Run, sessions: list[int]) -> list[int]:
    """Returns their projects."""
    with transaction(run.db):
        recover_fingerprints(run.db)
    learner = StatementLearner(run)
    _weigh_saved(run, learner)
    until_it_changes = "UPDATE sessions SET unlearned = 0 WHERE id = ?"
    for session in sessions:
        try_alone(
            run, f"session {session}", partial(learn_from, run, learner, session), until_it_changes, session
        )
    projects = run.db.execute(
        """SELECT DISTINCT p.id, coalesce(p.first_name, p.name)
        FROM sessions s JOIN projects p ON p.id = s.project
        WHERE s.id IN (SELECT value FROM json_each(?))""",
        (json.dumps(sessions),),
    ).fetchall()
    for project, name in projects:
        try_alone(
            run, f"the routines of project {project}", partial(procedures.learn_routines, run, project, name)
        )
    return [project for project, _ in projects]


def _weigh_saved(run: Run, learner: StatementLearner) -> None:
    upkeep.check_staleness(run, None, only_new=True)
    while learner.weigh_saved():
        pass
