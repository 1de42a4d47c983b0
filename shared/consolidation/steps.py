"""A run from start to end. Every step can be cut short and repeated."""

from functools import partial

from ..memory.forgetting.quotations import recover_fingerprints
from ..store import schedule
from ..store.database import transaction
from ..store.sessions import session_with_id, skip_until_changed
from ..store.stretches import leave_undivided, undivided_sessions
from . import procedures, staleness, upkeep
from .context import Consolidation
from .dividing import Divider
from .faults import try_alone
from .rederiving import rederive
from .regrading import regrade
from .sessions import learn_from
from .statements import StatementLearner


def learn(run: Consolidation, sessions: list[int]) -> None:
    """Makes the short run that follows the end of these sessions."""
    for project in _learn_from_sessions(run, sessions):
        staleness.check(run, project)


def consolidate(run: Consolidation, project: int | None) -> None:
    """Makes a full run over a project, or with None over all."""
    _learn_from_sessions(run, schedule.unlearned_sessions(run.db, project))
    for step in (upkeep.fade_memories, upkeep.archive_observations, upkeep.prune, staleness.check):
        step(run, project)
        run.progress()


def _learn_from_sessions(run: Consolidation, sessions: list[int]) -> set[int]:
    """Learns from the sessions, and returns their projects."""
    with transaction(run.db):
        recover_fingerprints(run.db)
    learner = StatementLearner(run)
    regrade(run, learner.listener)
    rederive(run)
    staleness.check(run, None, only_new=True)
    while learner.weigh_saved():
        pass
    for session in sessions:
        work, skip = partial(learn_from, run, learner, session), partial(skip_until_changed, run.db, session)
        try_alone(run, f"session {session}", work, skip)
    divider = Divider(run.db, run.embedder, run.progress)
    for session in undivided_sessions(run.db):
        work, skip = partial(divider.divide, session), partial(leave_undivided, run.db, session)
        try_alone(run, f"the stretches of session {session}", work, skip)
    projects = {each.project.id for session in sessions if (each := session_with_id(run.db, session))}
    for project in projects:
        try_alone(run, f"the routines of project {project}", partial(procedures.learn_routines, run, project))
    return projects
