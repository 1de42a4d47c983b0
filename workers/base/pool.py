"""The RQ side of the pools: their worker's base class, and how each is woken."""

import os
import sqlite3
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, ClassVar

import psutil
from rq import Queue, SimpleWorker
from rq.job import Job
from rq.serializers import JSONSerializer
from rq.timeouts import JobTimeoutException

from ...config.settings import current_home, load_settings
from ...shared.bus import Redis
from ...shared.model.errors import StoreDamaged
from ...shared.model.stages import Stage
from ...shared.store.damage import naming_damage
from .process import log, pausing_on_failure
from .runtime import Runtime
from .sleeping import slept_through_new_format

# Scrubbing the largest event that is allowed can take twenty seconds on a busy machine.
_TIMEOUT_SECONDS = {
    Stage.SCRUB: 60,
    Stage.DEDUP: 120,
    Stage.EMBED: 600,
    Stage.INDEX: 1800,
    Stage.CONSOLIDATE: 3600,
}
# A locked or damaged store or a full disk is no fault of the work in hand, which waits and is tried again.
PASSING_FAULTS = (sqlite3.OperationalError, StoreDamaged, JobTimeoutException, MemoryError)


_MAINTENANCE_SECONDS, _WORKER_TTL_SECONDS = 120, 135


class WakeUp(Job):
    """A job that only ever calls `run`. RQ's own would run the code of anyone who can write to Redis."""

    @property
    def func(self) -> Callable[[list[str]], None]:
        return run

    def restore(self, raw_data: dict[bytes, bytes]) -> None:
        names = [name for name in raw_data if b"callback" not in name and b"webhook" not in name]
        super().restore({name: raw_data[name] for name in names})


class PoolWorker(SimpleWorker):
    """A worker of one pool. It does not fork, so a model or an index writer outlives each job."""

    stage: ClassVar[Stage]
    niceness: ClassVar[int] = 0
    current: ClassVar["PoolWorker"]

    def __init__(self, queues: object, **options: Any) -> None:
        """Makes the worker read its own queue, as JSON, whatever the command line says."""
        is_remote = "host" in options["connection"].get_connection_kwargs()
        if is_remote and not load_settings(current_home()).redis_url:
            sys.exit(
                "Set AFTERWORD_REDIS_URL, and give `--config afterword.workers.rq_settings`, not `--url`."
            )
        self.runtime = Runtime(self.stage)
        options.pop("default_worker_ttl", None)
        options |= {"worker_ttl": _WORKER_TTL_SECONDS, "maintenance_interval": _MAINTENANCE_SECONDS}
        options |= {"serializer": JSONSerializer, "job_class": WakeUp}
        super().__init__([self.stage.value], **options)

    def prepare(self) -> None:
        """Sets the worker up, once, before its first job."""

    def await_readiness(self) -> None:
        """Waits, before each job is taken, until the worker can do it."""

    def handle(self, ids: list[str]) -> None:
        raise NotImplementedError

    def bootstrap(self, *args: Any, **kwargs: Any) -> None:
        PoolWorker.current = self
        super().bootstrap(*args, **kwargs)
        self.runtime.take_over_logs()
        if slept_through_new_format():
            self._await_restart()
        os.nice(max(0, self.niceness - os.nice(0)))  # a woken worker has it already
        with pausing_on_failure(), naming_damage(self.runtime.home.database):
            self.prepare()
        self.runtime.start_heartbeat()

    def _await_restart(self) -> None:
        """Does nothing until the stack is started afresh, as the next hook or command will have it."""
        self.runtime.error = "Afterword was upgraded, and the stack has yet to restart; run `afterword up`"
        self.runtime.start_heartbeat()
        threading.Event().wait()

    def _install_signal_handlers(self) -> None:
        """Installs none: RQ's shutdown can hang when another thread takes the signal. Jobs may be cut."""

    def dequeue_job_and_maintain_ttl(self, timeout: int | None, max_idle_time: int | None = None) -> Any:
        self.await_readiness()
        if not self.runtime.may_rest:
            return super().dequeue_job_and_maintain_ttl(timeout, max_idle_time)
        while not (
            found := super().dequeue_job_and_maintain_ttl(timeout, self.runtime.settings.idle_seconds)
        ):
            _, at_work = psutil.wait_procs(psutil.Process().children(), timeout=0)
            if not at_work:
                self.register_death()  # type: ignore[no-untyped-call]
                self.runtime.sleep(self.queues[0].key)
        return found

    def execute_job(self, job: Job, queue: Queue) -> None:
        self.runtime.job, began = job.id, time.monotonic()
        super().execute_job(job, queue)
        self.runtime.measures.time("job", self.stage, time.monotonic() - began)
        self.runtime.job = None


def run(ids: list[str]) -> None:
    """Does a job of any pool. A job carries ids and never text, and losing it costs only time."""
    worker = PoolWorker.current
    try:
        with naming_damage(worker.runtime.home.database):
            worker.handle(ids)
    except StoreDamaged as error:  # a traceback would add nothing, and the work comes round again
        worker.runtime.failed(error)
        log.error("a job has to wait", reason=str(error))
    except Exception as error:
        worker.runtime.failed(error)
        raise
    else:
        worker.runtime.succeeded()


def queue_of(connection: Redis, stage: Stage) -> Queue:
    return Queue(stage.value, connection=connection, serializer=JSONSerializer)


def enqueue(
    connection: Redis, stage: Stage, ids: list[str], *, job_id: str | None = None, at_front: bool = False
) -> None:
    queue_of(connection, stage).enqueue_call(
        run,
        args=(ids,),
        job_id=job_id,
        at_front=at_front,
        description=stage.value,
        timeout=_TIMEOUT_SECONDS[stage],
        result_ttl=0,
        failure_ttl=60,
    )


def wake(connection: Redis, stage: Stage) -> None:
    """Queues a job unless one waits. One is enough, since it does whatever SQLite says is undone."""
    if not queue_of(connection, stage).count:
        enqueue(connection, stage, [])
