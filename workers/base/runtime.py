"""What every stage of the pipeline has besides: Redis, the store and a heartbeat."""

import ctypes
import os
import socket
import threading
import time
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NoReturn

import psutil

from ...config.membership import STORE_STAGES, role_of
from ...shared import bus
from ...shared.bus.claims import rival_claim
from ...shared.bus.health import BEAT_SECONDS, RESTING_BEAT_SECONDS, SILENT_SECONDS, Heartbeat, heartbeats
from ...shared.bus.measures import Measures
from ...shared.model.errors import Unavailable
from ...shared.model.stages import Stage
from ...shared.protocol import keys
from ...shared.protocol.envelope import Caller
from ...shared.store.database import Database, open_database
from ...shared.store.requirements import require_sqlite
from .process import Process, log, pausing_on_failure
from .sleeping import before_sleep, sleep_until_queued

REDIS_TIMEOUT_SECONDS = 30


class Runtime(Process):
    """A process that runs one stage of the pipeline."""

    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self.stage = stage
        self.job: str | None = None
        self.error: str | None = None
        self.preparing = False
        self.measures = Measures()
        self._worked = False
        self._beating = threading.Lock()
        with pausing_on_failure():
            if stage in STORE_STAGES:
                require_sqlite()
            self.redis = bus.connect(self.home, REDIS_TIMEOUT_SECONDS, self.settings.redis_url)
            mine = os.urandom(8)
            self._redis_run = self.redis.set(keys.REDIS_RUN, mine, nx=True, get=True) or mine
            self.clock_offset = bus.clock_offset(self.redis)
            self._keep_claim()

    @cached_property
    def db(self) -> Database:
        """Returns the connection to the store, which is for the main thread only."""
        return open_database(self.home.database)

    def signed(self, caller: Caller) -> Caller:
        """Returns the caller with an author: its own, or else this home's."""
        return caller if caller.author else replace(caller, author=self.role.author)

    def redis_time(self) -> float:
        """Returns the time by Redis's clock, which deadlines and heartbeats go by, since machines differ."""
        return time.time() + self.clock_offset

    @property
    def beat_seconds(self) -> int:
        return RESTING_BEAT_SECONDS if self.is_resting else BEAT_SECONDS

    def start_heartbeat(self) -> None:
        self._started = self.redis_time()
        if not before_sleep():
            self.measures.count("starts", self.stage)
        self.in_background(self._beat_forever)
        log.info("woke" if before_sleep() else "started", stage=self.stage, pid=os.getpid())

    def sleep(self, queue_key: str) -> NoReturn:
        """Says that this worker is asleep, and has it sleep until the queue holds a job."""
        log.info("asleep", stage=self.stage)
        with self._beating:
            self._beat(worked=False, asleep=True)
            sleep_until_queued(self.home, self.settings, queue_key)

    def succeeded(self) -> None:
        self.error, self._worked = None, True
        self.note_activity()

    def failed(self, error: BaseException) -> None:
        self.error = self.scrubber.text(f"{type(error).__name__}: {error}")[:300]
        self.measures.count("failures", self.stage)

    def note_progress(self, *stages: Stage) -> None:
        self.redis.hset(keys.PROGRESS, mapping={stage.value: self.redis_time() for stage in stages})

    def _keep_claim(self) -> None:
        """Renews this machine's claim to a team's store, and fails if that has moved."""
        if self.role.in_team and self.stage in STORE_STAGES:
            if not role_of(self.home, self.settings).keeps_store:
                raise Unavailable("This machine no longer keeps the store. Run `afterword up`.")
            if rival := rival_claim(self.redis, self.home):
                raise Unavailable(f"The store is kept on {rival.host} now. Run `afterword up`.")

    def _beat_forever(self) -> None:
        for name, beat in heartbeats(self.redis).items():
            if beat.is_silent(self.redis_time()) or (beat.asleep and not psutil.pid_exists(beat.pid)):
                self.redis.hdel(keys.HEARTBEATS, name)
        was_busy = True
        while True:
            # redis-py reconnects in silence, but what this process had told the old Redis is gone.
            if self.redis.get(keys.REDIS_RUN) != self._redis_run:
                log.warning("Redis was restarted, so this worker starts again")
                self.before_exit()
                os._exit(1)
            self.clock_offset = bus.clock_offset(self.redis)
            self._keep_claim()
            worked, self._worked = self._worked, False
            with self._beating:
                self._beat(worked=worked)
            if was_busy and not worked:
                return_freed_memory()
            was_busy = worked
            time.sleep(self.beat_seconds)

    def _beat(self, *, worked: bool, asleep: bool = False) -> None:
        beat = Heartbeat(
            stage=self.stage,
            pid=os.getpid(),
            at=self.redis_time(),
            job=self.job,
            error=self.error,
            started=self._started,
            machine=self.role.machine,
            host=socket.gethostname(),
            version=self.release.version,
            preparing=self.preparing,
            asleep=asleep,
        )
        pipeline = self.redis.pipeline(transaction=False)
        pipeline.hset(keys.HEARTBEATS, f"{self.stage}:{self.role.machine}:{beat.pid}", beat.model_dump_json())
        if worked:
            pipeline.hset(keys.PROGRESS, self.stage.value, beat.at)
        if self.stage is Stage.INTAKE:
            if self.role.in_team or not self.needs_restart():  # a relay speaks for its own machine
                pipeline.set(keys.ALIVE, 1, ex=SILENT_SECONDS)
            else:
                pipeline.delete(keys.ALIVE)
        self.measures.send(pipeline)
        pipeline.execute()


def return_freed_memory() -> None:
    """Has glibc give back what a burst of work allocated, which it would otherwise keep."""
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)
