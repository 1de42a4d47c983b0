"""What every worker process has: settings, Redis, scrubbed logs and a heartbeat."""

import ctypes
import json
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

import redis
import structlog

from ..config.logs import configure_logs
from ..config.settings import current_home, load_settings
from ..config.settings_file import scrub_patterns
from ..shared import bus, keys
from ..shared.errors import InvalidInput
from ..shared.health import BEAT_SECONDS, SILENT_SECONDS, Heartbeat
from ..shared.keys import Stage
from ..shared.scrub import Scrubber
from ..shared.store.database import Database, open_database

log = structlog.get_logger()

REDIS_TIMEOUT_SECONDS = 30
_RESTART_PAUSE_SECONDS = 2


class Runtime:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.home = current_home()
        self.job: str | None = None
        self.error: str | None = None
        self._worked = False
        self._supervisor = os.getppid()
        self._patterns_stamp: tuple[int, int] | None = None
        with _pausing_on_failure():
            self._scrubber = Scrubber(scrub_patterns(self.home))
            self.settings = load_settings(self.home)
            configure_logs(self.settings.log_level, lambda text: self._scrubber.text(text))
            self.redis = bus.connect(self.home, REDIS_TIMEOUT_SECONDS)
            mine = os.urandom(8)
            self._redis_run = self.redis.set(keys.REDIS_RUN, mine, nx=True, get=True) or mine

    @cached_property
    def db(self) -> Database:
        """For the main thread only."""
        return open_database(self.home.database)

    @property
    def scrubber(self) -> Scrubber:
        """Follows the settings file, so that a new pattern protects the very next event."""
        with suppress(OSError, InvalidInput):  # while the file is broken, the last good patterns hold
            found = self.home.settings_file.stat()
            if (stamp := (found.st_mtime_ns, found.st_size)) != self._patterns_stamp:
                self._scrubber, self._patterns_stamp = Scrubber(scrub_patterns(self.home)), stamp
        return self._scrubber

    def start_heartbeat(self) -> None:
        self.in_background(self._beat_forever)
        log.info("started", stage=self.stage, pid=os.getpid())

    def in_background(self, task: Callable[[], None]) -> None:
        """If the task fails, the process ends: it must not look healthy while doing nothing."""

        def guarded() -> None:
            try:
                task()
            except BaseException:
                log.exception("a background task failed")
                time.sleep(_RESTART_PAUSE_SECONDS)
                os._exit(1)

        threading.Thread(target=guarded, daemon=True).start()

    def succeeded(self) -> None:
        self.error, self._worked = None, True

    def failed(self, error: BaseException) -> None:
        self.error = self._scrubber.text(f"{type(error).__name__}: {error}")[:300]

    def _beat_forever(self) -> None:
        gone = [name for name, beat in self.redis.hgetall(keys.HEARTBEATS).items() if _is_old(beat)]
        for name in gone:
            self.redis.hdel(keys.HEARTBEATS, name)
        was_busy = True
        while True:
            # redis-py reconnects in silence, but what this process had told the old Redis is gone.
            if self.redis.get(keys.REDIS_RUN) != self._redis_run:
                log.warning("Redis was restarted, so this worker starts again")
                os._exit(1)
            worked, self._worked = self._worked, False
            beat = Heartbeat(
                stage=self.stage, pid=os.getpid(), at=time.time(), job=self.job, error=self.error
            )
            pipeline = self.redis.pipeline(transaction=False)
            pipeline.hset(keys.HEARTBEATS, f"{self.stage}:{beat.pid}", json.dumps(vars(beat)))
            if worked:
                pipeline.hset(keys.PROGRESS, self.stage.value, beat.at)
            # Without supervisor nothing is restarted, so the next hook is to start the stack afresh.
            if self.stage is Stage.INTAKE and os.getppid() == self._supervisor:
                pipeline.set(keys.ALIVE, 1, ex=SILENT_SECONDS)
            pipeline.execute()
            if was_busy and not worked:
                _return_freed_memory()
            was_busy = worked
            time.sleep(BEAT_SECONDS)


def _is_old(beat: bytes) -> bool:
    return bool(time.time() - json.loads(beat)["at"] > SILENT_SECONDS)


@contextmanager
def _pausing_on_failure() -> Iterator[None]:
    """supervisor restarts at once, which would spin on a fault that lasts."""
    try:
        yield
    except (InvalidInput, redis.RedisError) as error:
        time.sleep(_RESTART_PAUSE_SECONDS)
        sys.exit(str(error))


def _return_freed_memory() -> None:
    """glibc otherwise keeps what a burst of work allocated."""
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)
