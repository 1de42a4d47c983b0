"""The consolidate pool: learns from sessions, lets what is unused fade, and scrubs the store again."""

import json
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing, nullcontext, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from redis import RedisError

from ..config.home import Home
from ..config.logs import without_text
from ..config.settings import load_settings
from ..shared.bus.health import ModelState, model_report
from ..shared.memory.projects.recognising import find_project
from ..shared.model.errors import AfterwordError, InvalidInput, NotFound, Unavailable
from ..shared.model.location import Location
from ..shared.model.stages import Stage
from ..shared.protocol.replies import WireReply, failure, success
from ..shared.protocol.upkeep import Consolidate
from ..shared.rescrub.progress import is_running, rescrub_report
from ..shared.store import schedule
from ..shared.store.backups.files import copy_in_memory
from ..shared.store.damage import is_damage, naming_damage
from ..shared.store.database import Database, transaction
from ..shared.store.queues import has_undone, queue_receipt
from .base.attempts import Attempts
from .base.pool import PASSING_FAULTS, PoolWorker, wake
from .base.process import log

if TYPE_CHECKING:
    from ..shared.consolidation.context import Consolidation
    from .base.pooled_encoder import PooledModel

NewRun = Callable[[Database, float | None], "Consolidation"]  # given the store to work on, and `as_of`

_WORTH_ANOTHER_TRY = (*PASSING_FAULTS, Unavailable, RedisError)


class ConsolidateWorker(PoolWorker):
    """The worker imports what it learns with only at its first job, since most of the day it has none."""

    stage = Stage.CONSOLIDATE
    niceness = 5

    def handle(self, ids: list[str]) -> None:
        db, redis = self.runtime.db, self.runtime.redis
        if not self._rescrub():
            return  # nothing is learned from text that may still hold secrets
        report = model_report(redis)
        if not report or report.state == ModelState.PREPARING:
            return  # the intake wakes this again
        do_what_is_due(self.runtime.home, db, self._run)
        if has_undone(db):
            wake(redis, Stage.INDEX)

    def _rescrub(self) -> bool:
        """Works on a rescrub, if one is running, and tells whether it is over."""
        runtime = self.runtime
        if not is_running(runtime.db):
            return True
        from ..shared.rescrub.background import advance

        with naming_damage(runtime.home.database):
            advance(runtime.home, runtime.db, runtime.scrubber, runtime.succeeded)
        if is_running(runtime.db):
            wake(runtime.redis, self.stage)
            return False
        log.info("scrubbed the store again", **rescrub_report(runtime.db) or {})
        wake(runtime.redis, Stage.INDEX)
        return True

    @cached_property
    def _attempts(self) -> Attempts:
        return Attempts(self.runtime)

    @cached_property
    def _model(self) -> "PooledModel":
        from .base.pooled_encoder import PooledModel

        return PooledModel(self.runtime, self._attempts.progress)

    def _run(self, db: Database, as_of: float | None) -> "Consolidation":
        from ..shared.consolidation.context import Consolidation
        from ..shared.learning.judging import configured_judge

        settings, attempts, embedder = self.runtime.settings, self._attempts, self._model.embedder()
        judge = configured_judge(
            settings, embedder, lambda why: log.warning("no second opinion", reason=why), may_fit=True
        )
        return Consolidation(
            db=db,
            settings=settings,
            judge=judge,
            embedder=embedder,
            as_of=as_of,
            progress=attempts.progress,
            attempt=attempts.of,
            on_fault=_on_fault,
        )


def do_what_is_due(home: Home, db: Database, new_run: NewRun) -> None:
    """Learns from the sessions that have ended, then makes each requested run and queues its receipt."""
    from ..shared.consolidation import steps

    steps.learn(new_run(db, None), schedule.ended_sessions(db))
    while request := schedule.next_run(db):
        try:
            with naming_damage(home.database):
                reply = _serve(db, json.loads(request.options), new_run)
        except _WORTH_ANOTHER_TRY:
            raise
        except AfterwordError as error:
            reply = failure(error)
        except Exception as error:
            log.exception("a run failed")
            reply = failure(AfterwordError(f"The run failed ({type(error).__name__}); see its log."))
        with transaction(db):
            schedule.finish_run(db, request.delivery)
            if request.reply_key:
                queue_receipt(db, request.reply_key, reply, urgent=True)
        if request.delivery == schedule.SCHEDULED:
            _start_refining(home)


def _start_refining(home: Home) -> None:
    """Leaves a slow model to a process of its own. The setting is read anew, so that a no counts at once."""
    with suppress(InvalidInput):  # every command reports a bad setting
        if load_settings(home).refine_on_schedule:
            program = [sys.executable, "-m", "afterword.client.refining"]
            subprocess.Popen(program, cwd=home.run, stdin=subprocess.DEVNULL)


def _serve(db: Database, options: dict[str, Any], new_run: NewRun) -> WireReply:
    from ..shared.consolidation import steps

    location = options.get("location")
    project = find_project(db, Location.from_wire(location)) if location else None
    if location and not project:
        raise NotFound("No project has that name. `afterword projects` lists them.")
    # A dry run is a real one, on a copy.
    with closing(copy_in_memory(db)) if options.get("dry_run") else nullcontext(db) as store:
        run = new_run(store, options.get("as_of"))
        steps.consolidate(run, project.id if project else None)
    log.info("consolidated", **run.done)
    return success(Consolidate(), dict(run.done))


def _on_fault(error: Exception) -> None:
    if isinstance(error, _WORTH_ANOTHER_TRY) or is_damage(error):
        raise error
    log.warning("some work was set aside", reason=without_text(error))
