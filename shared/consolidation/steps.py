"""A run from start to end. Every step can be cut short and repeated."""

import json

from ..store import schedule
from . import procedures, upkeep
from .context import Run
from .faults import failing_alone
from .sessions import learn_from
from .statements import StatementLearner


def learn(run: Run, sessions: list[int]) -> None:
    learner = StatementLearner(run)
    weigh_saved(run, learner)
    for session in sessions:
        # One that fails is read again when it next changes.
        with failing_alone(
            run, f"session {session}", "UPDATE sessions SET unlearned = 0 WHERE id = ?", session
        ):
            learn_from(run, learner, session)
    projects = run.db.execute(
        """SELECT DISTINCT p.id, p.name FROM sessions s JOIN projects p ON p.id = s.project
        WHERE s.id IN (SELECT value FROM json_each(?))""",
        (json.dumps(sessions),),
    )
    for project, name in projects.fetchall():
        with failing_alone(run, f"the routines of project {project}"):
            procedures.learn_routines(run, project, name)
        upkeep.check_staleness(run, project)


def weigh_saved(run: Run, learner: StatementLearner) -> None:
    upkeep.check_staleness(run, None, only_new=True)
    while learner.weigh_saved():
        pass


def consolidate(run: Run, project: int | None) -> None:
    learn(run, schedule.unlearned_sessions(run.db, project))
    for step in (upkeep.fade_memories, upkeep.archive_observations, upkeep.prune, upkeep.check_staleness):
        step(run, project)
        run.progress()
