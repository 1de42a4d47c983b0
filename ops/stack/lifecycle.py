"""Starting and stopping the stack."""

import json
import marshal
import shutil
import socket
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

import redis
from filelock import FileLock

from ...config.home import Home, write_private
from ...config.membership import Part, author_of, membership, record
from ...config.release import installed
from ...config.settings import Settings
from ...config.settings_file import scrub_patterns
from ...config.supervisor import pool_sizes
from ...producers.delivery.payloads import scrub_items
from ...producers.delivery.spool import spool_hook_entries, write_spool
from ...shared import bus
from ...shared.bus.health import live_heartbeats
from ...shared.model.errors import AfterwordError, Unavailable
from ...shared.protocol import keys
from ...shared.scrub import Scrubber
from ...shared.store.authors import adopt
from ...shared.store.database import open_database, require_sqlite, transaction
from ...shared.store.migrations import refuse_newer
from ...shared.store.transcripts import leave_to_relay
from . import processes
from .joining import carry_pauses, usual_parts
from .launch import Launch, environment_for, fingerprint, last_launch, launch

SETTLE_SECONDS = 3  # how long `down` lets the workers finish, before it spools the rest
_STOP_SECONDS = 15
_START_BYTES = 2**20
_UNINSTALLED = "uninstalled"


def ensure_running(home: Home, settings: Settings, *, relay: bool = False) -> None:
    """Returns once requests can be sent; they wait in Redis for workers that are still starting.

    A client of another machine's store needs nothing here, unless it waits for the `relay`.
    """
    parts = usual_parts(home, settings)
    if Part.STORE in parts or (relay and Part.RELAY in parts):
        last = last_launch(home)
        current = last and last.server == settings.server and not installed().replaces(last.release)
        whole = last and last.pools.keys() == pool_sizes(settings, parts).keys()
        if home.stopped_marker.exists() or not (current and whole and _is_up(home, settings)):
            start(home, settings)


def start(home: Home, settings: Settings, *, renew: bool = False, on_demand: bool = False) -> bool:
    """False if it was running already. An older version is restarted; with `renew`, any that differs."""
    home.create()
    with _lock(home):
        if on_demand and home.is_down():
            return False
        try:
            last = last_launch(home)
            if not renew:
                _refuse_another_server(home, settings, last)
            parts = usual_parts(home, settings)
            if fresh := not processes.supervisor(home) or _is_outdated(last, settings, parts, renew):
                _start_afresh(home, settings, parts, last)
            home.stopped_marker.unlink(missing_ok=True)
            home.restart_marker.unlink(missing_ok=True)
            _wait(
                lambda: _has_begun(home, settings),
                settings.start_timeout,
                f"Redis does not answer. See {home.logs}.",
            )
        except AfterwordError as error:
            note_start_error(home, error)
            raise
        home.start_error.unlink(missing_ok=True)
    return fresh


def wait_for_workers(home: Home, settings: Settings) -> None:
    last, machine = last_launch(home), membership(home, settings).machine
    with closing(bus.connect(home, 5, settings.redis_url)) as connection:

        def missing() -> Counter[str]:
            beats = []
            with suppress(redis.RedisError):
                beats = [beat for beat in live_heartbeats(connection) if beat.machine == machine]
            running = Counter(beat.stage for beat in beats if processes.is_alive(beat.pid))
            running[Part.RELAY] = relay_answers(home)
            return Counter(last.pools if last else {}) - running

        with suppress(Unavailable):
            return _wait(lambda: not missing(), settings.start_timeout, "")
        raise Unavailable(
            f"These stages did not start: {', '.join(missing())}. See their logs in {home.logs}."
        )


def stop(home: Home) -> bool:
    """False if nothing was running. From now on hooks only spool."""
    home.create()
    with _lock(home):
        home.restart_marker.unlink(missing_ok=True)
        home.stopped_marker.touch(0o600)
        return _stop(home)


@contextmanager
def interrupted(home: Home) -> Iterator[None]:
    """Keeps the stack stopped for the block. However that ends, it is not taken for `down`."""
    home.create()
    with _lock(home):
        if not (was_down := home.is_down()):
            home.restart_marker.touch(0o600)
        try:
            _stop(home)
            yield
        finally:
            if not was_down:
                home.stopped_marker.unlink(missing_ok=True)
                home.restart_marker.unlink(missing_ok=True)


def stop_until_setup(home: Home) -> bool:
    """Stops the stack so that the hooks of open sessions do not start it, but those of a new set-up do."""
    was_down = home.is_down()
    was_running = stop(home)
    if not was_down:
        home.stopped_marker.write_text(_UNINSTALLED)
    return was_running


def allow_start_after_uninstall(home: Home) -> None:
    with suppress(FileNotFoundError):
        if home.stopped_marker.read_text() == _UNINSTALLED:
            home.stopped_marker.unlink()


def note_start_error(home: Home, error: AfterwordError) -> None:
    with suppress(OSError):  # the disk may be full
        write_private(home.start_error, str(error))


def relay_answers(home: Home) -> bool:
    with suppress(OSError), socket.socket(socket.AF_UNIX) as line:
        line.settimeout(2)
        line.connect(str(bus.short_path(home.relay_socket)))
        line.sendall(marshal.dumps({}))
        return bool(line.recv(5))
    return False


def _is_up(home: Home, settings: Settings) -> bool:
    """A shared Redis is not this machine's to start."""
    if (supervised := bool(processes.supervisor(home))) and not settings.server:
        with suppress(redis.RedisError), closing(bus.connect(home, 2)) as connection:
            return bool(connection.ping())
        return False
    return supervised


def _has_begun(home: Home, settings: Settings) -> bool:
    """Gives up at once without supervisor, since whoever would start another waits for the lock."""
    if _is_up(home, settings):
        return True
    # Its pid file comes a moment after it has detached.
    if not processes.supervisor(home) and not any(
        map(processes.is_supervisor, processes.stack_processes(home))
    ):
        raise Unavailable(f"supervisor ended while the stack was starting. Try again, or see {home.logs}.")
    return False


def _lock(home: Home) -> FileLock:
    return FileLock(home.run / "stack.lock", mode=0o600)


def _is_outdated(last: Launch | None, settings: Settings, parts: list[str], renew: bool) -> bool:
    if not last or last.pools.keys() != pool_sizes(settings, parts).keys():
        return True
    if renew:
        return (last.fingerprint, last.release) != (fingerprint(settings), installed())
    return installed().replaces(last.release)


def _refuse_another_server(home: Home, settings: Settings, last: Launch | None) -> None:
    """An agent may not pass the variable on, and what it captures must not go to a second store unnoticed."""
    if not last or last.server == settings.server:
        return
    if not settings.server:
        raise Unavailable(
            f"This home uses the Redis at {last.server}, but this process has no `redis_url`. Put it in "
            f"{home.settings_file}, or run `afterword up` to use a private Redis from now on."
        )
    if processes.supervisor(home):
        raise Unavailable(f"The running stack does not use {settings.server}. `afterword up` moves it there.")


def _start_afresh(home: Home, settings: Settings, parts: list[str], last: Launch | None) -> None:
    """Checks what can be checked before anything is stopped, and migrates only when no old worker runs."""
    if shutil.disk_usage(home.root).free < _START_BYTES:  # a Redis that still runs holds events meanwhile
        raise Unavailable(f"The disk that holds {home.root} is full. Free some space, then `afterword up`.")
    if Part.STORE in parts:
        require_sqlite()
    Scrubber(scrub_patterns(home))
    environment = environment_for(home, settings)
    if Part.STORE in parts and home.database.exists():
        with closing(sqlite3.connect(home.database)) as db, suppress(sqlite3.Error):
            refuse_newer(db)  # an older program must not stop a newer stack
    home.restart_marker.touch(0o600)
    _stop(home)
    if Part.STORE in parts:
        if settings.server:
            record(home, settings, server=settings.server, parts=parts)
        _prepare_store(home, settings)
    elif Part.RELAY in parts and last and not last.server and home.database.exists():
        carry_pauses(home, settings)
    home.stopped_marker.unlink(missing_ok=True)
    home.restart_marker.unlink()
    launch(home, settings, pool_sizes(settings, parts), environment)


def _prepare_store(home: Home, settings: Settings) -> None:
    with closing(open_database(home.database)) as db, transaction(db):
        if author := author_of(home, settings):
            adopt(db, author)
        if settings.server:
            leave_to_relay(db)


def _stop(home: Home) -> bool:
    if not processes.stack_processes(home):
        return False
    home.stopped_marker.touch(0o600)  # hooks spool from here on, so none sends to a Redis about to end
    with suppress(redis.RedisError), closing(bus.connect(home, 5)) as private:
        with suppress(Unavailable):
            _wait(lambda: not private.xlen(keys.EVENTS), SETTLE_SECONDS, "")
        try:
            _spool_unstored(home, private)
        except OSError as error:
            raise Unavailable(
                f"Events that are not stored yet cannot be spooled ({error.strerror}), so the stack "
                "was left running. Free some space, and try again."
            ) from error
    processes.end(list(filter(processes.is_supervisor, processes.stack_processes(home))), _STOP_SECONDS)
    processes.end(processes.stack_processes(home), 2)
    return True


def _spool_unstored(home: Home, connection: bus.Redis) -> None:
    """An explicit write is not spooled: its caller is told that it failed."""
    after = "-"
    while entries := bus.entries(connection.xrange(keys.EVENTS, after, count=100)):
        scrubber = Scrubber(scrub_patterns(home))
        after = f"({entries[-1][0]}"
        from_hooks = [entry for _, entry in entries if entry.get("form") == keys.Form.HOOK.encode()]
        spool_hook_entries(home, from_hooks, scrubber)
        for _, entry in entries:
            if entry.get("form") == keys.Form.EVENTS.encode():
                write_spool(
                    home, scrub_items(entry["delivery"].decode(), json.loads(entry["payload"]), scrubber)
                )


def _wait(condition: Callable[[], object], seconds: float, message: str) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise Unavailable(message)
        time.sleep(0.05)
