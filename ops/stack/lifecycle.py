"""Starting and stopping the stack.

Every command loads this module, so what is slow to import and seldom needed is imported where it is used.
"""

import json
import marshal
import shutil
import socket
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace

import redis
from filelock import FileLock

from ...config.home import Home, write_private
from ...config.membership import StackPart, read_membership
from ...config.release import installed
from ...config.settings import Settings, load_settings
from ...config.settings_file import scrub_patterns
from ...config.supervisor import pool_sizes
from ...shared import bus
from ...shared.bus.health import live_heartbeats
from ...shared.model.errors import AfterwordError, Unavailable
from ...shared.protocol import keys
from ...shared.scrub import Scrubber
from ...shared.store.database import get_meta, open_database
from ...shared.store.migrations import refuse_newer
from ...shared.store.requirements import require_sqlite
from . import processes
from .deployment import Deployment, Parts, deployment_of
from .launch import Launch, environment_for, fingerprint, last_launch, launch

SETTLE_SECONDS = 3  # how long `down` lets the workers finish, before it spools the rest
_STOP_SECONDS = 15
_INDEXING_SECONDS = 30
_START_BYTES = 2**20
_UNINSTALLED = "uninstalled"


def ensure_running(home: Home, settings: Settings, *, relay: bool = False) -> None:
    """Returns once requests can be sent; they wait in Redis for workers that are still starting.

    After a restore or an upgrade it gives keywords time to find everything, or a search would come back
    empty. A client of another machine's store needs nothing here, unless it waits for the `relay`.
    """
    deployment = deployment_of(home, settings)
    parts = deployment.parts_to_start()
    if StackPart.STORE in parts or (relay and StackPart.RELAY in parts):
        last = last_launch(home)
        is_current = (
            last and last.server == deployment.role.server and not _is_outdated(last, settings, parts)
        )
        if home.stopped_marker.exists() or not (is_current and deployment.is_up()):
            is_rebuilt = StackPart.STORE in parts and home.database.exists() and not _keyword_indexes(home)
            start(home, settings)
            if is_rebuilt:
                _wait_for_keywords(home)


def start(home: Home, settings: Settings, *, renew: bool = False, on_demand: bool = False) -> bool:
    """Starts the stack, and tells whether that was needed.

    An older version is restarted; with `renew`, so is any whose version or settings differ.
    """
    home.create()
    with _lock(home):
        if on_demand and home.is_down():
            return False
        try:
            deployment, last = deployment_of(home, settings), last_launch(home)
            if not renew and last and last.server != deployment.role.server:
                deployment.refuse_switch_from(last)
            parts = deployment.parts_to_start()
            if fresh := not processes.supervisor(home) or _is_outdated(last, settings, parts, renew=renew):
                _start_afresh(deployment, parts, last)
            _clear_markers(home)
            if not _wait_until(lambda: _has_begun(home, deployment), settings.start_timeout):
                raise Unavailable(f"Redis does not answer. See {home.logs}.")
        except AfterwordError as error:
            note_start_error(home, error)
            raise
        home.start_error.unlink(missing_ok=True)
    return fresh


def bring_up(home: Home, settings: Settings, *, renew: bool = False) -> bool:
    """Does what `start` does, and also waits until every worker answers."""
    fresh = start(home, settings, renew=renew)
    wait_for_workers(home, settings)
    return fresh


def bring_up_and_index(home: Home) -> None:
    """Brings the stack up after the store's file was changed, and gives keywords time to find it all."""
    bring_up(home, load_settings(home))  # a backup may have brought its settings
    _wait_for_keywords(home)


def _keyword_indexes(home: Home) -> list[str]:
    """Names the keyword indexes on the disk that this version can read."""
    from ...shared.search.keywords.schema import FORMAT

    return [folder.name for folder in home.keyword_index.glob(f"{FORMAT}-*")]


def _wait_for_keywords(home: Home) -> None:
    from ...shared.search.keywords.schema import GENERATION_KEY
    from ...shared.store.queues import next_for_index

    with closing(open_database(home.database)) as db:
        _wait_until(
            lambda: get_meta(db, GENERATION_KEY) in _keyword_indexes(home) and not next_for_index(db, 1),
            _INDEXING_SECONDS,
        )


def should_run(home: Home) -> bool:
    """Tells whether the stack is to be started again after an interruption."""
    return bool(processes.supervisor(home)) or not home.is_down()


def wait_for_workers(home: Home, settings: Settings) -> None:
    last, machine = last_launch(home), read_membership(home).machine
    with closing(bus.connect(home, 5, settings.redis_url)) as connection:

        def missing() -> Counter[str]:
            beats = []
            with suppress(redis.RedisError):
                beats = [beat for beat in live_heartbeats(connection) if beat.machine == machine]
            running = Counter(beat.stage for beat in beats if processes.is_alive(beat.pid))
            running[StackPart.RELAY] = relay_answers(home)
            return Counter(last.pools if last else {}) - running

        if not _wait_until(lambda: not missing(), settings.start_timeout):
            stages = ", ".join(missing())
            raise Unavailable(f"These stages did not start: {stages}. See their logs in {home.logs}.")


def stop(home: Home) -> bool:
    """Stops the stack, and tells whether it was running. From now on hooks only spool."""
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
                _clear_markers(home)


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


def _has_begun(home: Home, deployment: Deployment) -> bool:
    """Tells whether the stack is up. It fails without supervisor, as the next starter awaits the lock."""
    if deployment.is_up():
        return True
    # Its pid file comes a moment after it has detached.
    if not (processes.supervisor(home) or any(map(processes.is_supervisor, processes.stack_processes(home)))):
        raise Unavailable(f"supervisor ended while the stack was starting. Try again, or see {home.logs}.")
    return False


def _lock(home: Home) -> FileLock:
    return FileLock(home.run / "stack.lock", mode=0o600)


def _clear_markers(home: Home) -> None:
    home.stopped_marker.unlink(missing_ok=True)
    home.restart_marker.unlink(missing_ok=True)


def _is_outdated(last: Launch | None, settings: Settings, parts: Parts, *, renew: bool = False) -> bool:
    if not last or last.pools.keys() != pool_sizes(settings, parts).keys():
        return True
    if renew:
        return (last.fingerprint, last.release) != (fingerprint(settings), installed())
    return installed().replaces(last.release)


def _start_afresh(deployment: Deployment, parts: Parts, last: Launch | None) -> None:
    """Restarts the stack. It checks what it can before anything is stopped, and migrates in between."""
    home, settings, role = deployment.home, deployment.settings, replace(deployment.role, parts=parts)
    if shutil.disk_usage(home.root).free < _START_BYTES:  # a Redis that still runs holds events meanwhile
        raise Unavailable(f"The disk that holds {home.root} is full. Free some space, then `afterword up`.")
    if role.keeps_store:
        require_sqlite()
    Scrubber(scrub_patterns(home))
    environment = environment_for(home, settings, role)
    if role.keeps_store and home.database.exists():
        with closing(sqlite3.connect(home.database)) as db, suppress(sqlite3.Error):
            refuse_newer(db)  # an older program must not stop a newer stack
    home.restart_marker.touch(0o600)
    _stop(home)
    deployment.prepare_start(parts, last)
    _clear_markers(home)
    launch(home, settings, role, environment)


def _stop(home: Home) -> bool:
    if not processes.stack_processes(home):
        return False
    home.stopped_marker.touch(0o600)  # hooks spool from here on, so none sends to a Redis about to end
    with suppress(redis.RedisError), closing(bus.connect(home, 5)) as private:
        _wait_until(lambda: not private.xlen(keys.EVENTS), SETTLE_SECONDS)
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
    """Spools the events that are still in Redis, but no explicit write: its caller is told that it failed."""
    from ...producers.delivery.payloads import scrub_items
    from ...producers.delivery.spool import spool_hook_entries, write_spool

    for entries in bus.waiting_events(connection):
        scrubber = Scrubber(scrub_patterns(home))
        spool_hook_entries(home, bus.of_form(keys.Form.HOOK, entries), scrubber)
        for entry in bus.of_form(keys.Form.EVENTS, entries):
            write_spool(home, scrub_items(entry["delivery"].decode(), json.loads(entry["payload"]), scrubber))


def _wait_until(condition: Callable[[], object], seconds: float) -> bool:
    """Tells whether the condition came true within the seconds."""
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True
