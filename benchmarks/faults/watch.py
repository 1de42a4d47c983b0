"""Watching, all through a run, for what would be gone by its end."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import redis

from afterword.config.home import Home
from afterword.shared import bus

from .checker import Checker
from .ledger import Ledger, Span

_POLL_SECONDS = 0.1


@contextmanager
def watching(home: Home, ledger: Ledger, checker: Checker) -> Iterator[None]:
    """Notes when each of Redis's lifetimes ends and begins, and searches the spool's files for secrets."""
    over = threading.Event()

    def watch() -> None:
        last_up, searched = time.monotonic(), set()
        with closing(bus.connect(home, 1)) as connection:
            while not over.wait(_POLL_SECONDS):
                down = ledger.redis_down and ledger.redis_down[-1].ended > time.monotonic()
                if _is_up(connection):
                    last_up = time.monotonic()
                    if down:
                        ledger.redis_down[-1].ended = last_up
                elif not down:
                    ledger.redis_down.append(Span(last_up))
                spooled = set(home.spool.iterdir())
                checker.search_for_secrets(spooled - searched)
                searched = spooled

    with ThreadPoolExecutor(1) as pool:
        watcher = pool.submit(watch)
        try:
            yield
        finally:
            over.set()
    watcher.result()


def _is_up(connection: bus.Redis) -> bool:
    try:
        return bool(connection.ping())
    except redis.RedisError as error:
        return isinstance(error, redis.TimeoutError)  # frozen, but alive
