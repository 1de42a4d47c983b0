"""Starting and stopping the stack."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import redis
from filelock import FileLock

from ..config import supervisor as template
from ..config.home import Home
from ..config.settings import Settings
from ..config.settings_file import scrub_patterns
from ..producers.payloads import scrub_hook_entry, scrub_items
from ..producers.spool import write_spool
from ..shared import bus, keys
from ..shared.errors import AfterwordError, Unavailable
from ..shared.health import live_heartbeats
from ..shared.scrub import Scrubber
from ..shared.store.database import open_database
from . import processes
from .programs import program_variables

SETTLE_SECONDS = 3  # how long `down` lets the workers finish, before it spools the rest
_STOP_SECONDS = 15
# An agent passes on those of the user's project, whose modules would shadow the workers' own.
_PROJECT_VARIABLES = ("PYTHONPATH", "PYTHONHOME")
_CLIENT_SETTINGS = {"request_timeout", "start_timeout"}


@dataclass(frozen=True, kw_only=True)
class Launch:
    """How the running stack was started."""

    at: float
    pools: dict[str, int]
    fingerprint: str


def ensure_running(home: Home, settings: Settings) -> None:
    """Returns once requests can be sent; they wait in Redis for workers that are still starting."""
    if home.stopped_marker.exists() or not (processes.supervisor(home) and answers(home)):
        start(home, settings)


def start(home: Home, settings: Settings, *, renew: bool = False, on_demand: bool = False) -> bool:
    """False if it was running already. `renew` restarts one that has other settings or another version."""
    home.create()
    with _lock(home):
        if on_demand and home.stopped_marker.exists():
            return False
        try:
            launch = last_launch(home)
            outdated = renew and not (launch and launch.fingerprint == _fingerprint(settings))
            if fresh := outdated or not processes.supervisor(home):
                environment = _environment(home, settings)
                _stop(home)
            home.stopped_marker.unlink(missing_ok=True)
            if fresh:
                _launch(home, settings, environment)
            _wait(lambda: answers(home), settings.start_timeout, f"Redis does not answer. See {home.logs}.")
        except AfterwordError as error:
            home.start_error.write_text(str(error))
            raise
        home.start_error.unlink(missing_ok=True)
    return fresh


def wait_for_workers(home: Home, settings: Settings) -> None:
    launch = last_launch(home)
    with closing(bus.connect(home, 5)) as connection:

        def missing() -> Counter[str]:
            beats = []
            with suppress(redis.RedisError):
                beats = live_heartbeats(connection)
            running = Counter(beat.stage for beat in beats if processes.is_alive(beat.pid))
            return Counter(launch.pools if launch else {}) - running

        with suppress(Unavailable):
            return _wait(lambda: not missing(), settings.start_timeout, "")
        raise Unavailable(
            f"These stages did not start: {', '.join(missing())}. See their logs in {home.logs}."
        )


def stop(home: Home) -> bool:
    """False if nothing was running. From now on hooks only spool."""
    home.create()
    with _lock(home):
        home.stopped_marker.touch()
        return _stop(home)


def answers(home: Home) -> bool:
    with suppress(redis.RedisError), closing(bus.connect(home, 2)) as connection:
        return bool(connection.ping())
    return False


def last_launch(home: Home) -> Launch | None:
    with suppress(OSError, ValueError, TypeError):
        return Launch(**json.loads((home.run / "launch.json").read_bytes()))
    return None


def _lock(home: Home) -> FileLock:
    return FileLock(home.run / "stack.lock")


def _fingerprint(settings: Settings) -> str:
    described = version("afterword") + settings.model_dump_json(exclude=_CLIENT_SETTINGS)
    return hashlib.sha256(described.encode()).hexdigest()[:8]


def _environment(home: Home, settings: Settings) -> dict[str, str]:
    """Checks what can be checked before anything is stopped or started."""
    Scrubber(scrub_patterns(home))
    open_database(home.database).close()
    model = Path(settings.model).expanduser()
    return {
        **{name: value for name, value in os.environ.items() if name not in _PROJECT_VARIABLES},
        **program_variables(settings),
        processes.OWNER_VARIABLE: str(home.root),
        # The workers run in another folder, where a relative path would mean something else.
        "AFTERWORD_HOME": str(home.root),
        "AFTERWORD_CACHE_DIR": str(settings.cache_dir),
        "AFTERWORD_MODEL": str(model.absolute()) if model.is_dir() else settings.model,
        # Their matrices are small: a pool of threads would only take memory.
        "OPENBLAS_NUM_THREADS": "1",
        "MALLOC_ARENA_MAX": "2",
        "HF_HUB_DISABLE_TELEMETRY": "1",
    }


def _launch(home: Home, settings: Settings, environment: dict[str, str]) -> None:
    (home.run / "supervisord.conf").write_text(template.supervisor_config(settings))
    shutil.copyfile(Path(template.__file__).with_name("redis.conf"), home.run / "redis.conf")
    pools = {stage.value: size for stage, size in template.pool_sizes(settings).items()}
    launch = Launch(at=time.time(), pools=pools, fingerprint=_fingerprint(settings))
    (home.run / "launch.json").write_text(json.dumps(vars(launch)))
    daemon = subprocess.run(
        [sys.executable, "-m", "supervisor.supervisord", "--configuration", "supervisord.conf"],
        cwd=home.run,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    if daemon.returncode:
        raise Unavailable(f"supervisor did not start: {daemon.stderr.strip()}")


def _stop(home: Home) -> bool:
    if not processes.stack_processes(home):
        return False
    home.stopped_marker.touch()  # hooks spool from here on, so none sends to a Redis about to end
    with suppress(redis.RedisError), closing(bus.connect(home, 5)) as connection:
        with suppress(Unavailable):
            _wait(lambda: not connection.xlen(keys.EVENTS), SETTLE_SECONDS, "")
        _spool_unstored(home, connection)
    if supervisor := processes.supervisor(home):
        processes.end([supervisor], _STOP_SECONDS)
    processes.end(processes.stack_processes(home), 2)
    return True


def _spool_unstored(home: Home, connection: bus.Redis) -> None:
    """An explicit write is not spooled: its caller is told that it failed."""
    after = "-"
    while entries := bus.entries(connection.xrange(keys.EVENTS, after, count=100)):
        scrubber = Scrubber(scrub_patterns(home))
        for entry_id, entry in entries:
            after = f"({entry_id}"
            if entry.get("form") == keys.Form.HOOK.encode():
                write_spool(home, scrub_hook_entry(entry, scrubber))
            elif entry.get("form") == keys.Form.EVENTS.encode():
                write_spool(home, scrub_items(entry["delivery"].decode(), entry["payload"], scrubber))


def _wait(condition: Callable[[], object], seconds: float, message: str) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise Unavailable(message)
        time.sleep(0.05)
