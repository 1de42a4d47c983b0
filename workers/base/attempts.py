"""Noticing work that takes its worker down with it."""

import faulthandler
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rq.timeouts import JobTimeoutException

from ...shared.protocol import keys
from .runtime import Runtime

_REARM_SECONDS = 0.5


class Attempts:
    """The attempts at each task, counted in Redis, which outlives the worker. A hang becomes a death."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._armed_at: float | None = None

    @contextmanager
    def of(self, what: str) -> Iterator[int]:
        """Yields how many earlier attempts never ended."""
        redis = self._runtime.redis
        unended = redis.hincrby(keys.ATTEMPTS, what) - 1
        self._arm()
        try:
            yield unended
        except (JobTimeoutException, MemoryError):
            raise  # as good as a death
        except Exception:
            redis.hincrby(keys.ATTEMPTS, what, -1)  # a locked store is no fault of this work
            raise
        else:
            redis.hdel(keys.ATTEMPTS, what)
        finally:
            self._armed_at = None
            faulthandler.cancel_dump_traceback_later()

    def progress(self) -> None:
        self._runtime.succeeded()
        if self._armed_at is not None and time.monotonic() - self._armed_at > _REARM_SECONDS:
            self._arm()

    def _arm(self) -> None:
        """Sets a timer that ends the process and logs where it hung. It needs no GIL, and logs no text."""
        self._armed_at = time.monotonic()
        faulthandler.dump_traceback_later(self._runtime.settings.consolidate_hang_seconds, exit=True)
