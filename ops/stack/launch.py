"""Starting supervisor, and the record of how it was started."""

import hashlib
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from ...config import supervisor as template
from ...config.home import Home, write_private
from ...config.membership import Role
from ...config.release import Release, installed
from ...config.settings import Settings
from ...shared.model.errors import Unavailable
from . import processes
from .programs import program_variables

# An agent passes on those of the user's project, which would shadow the workers' modules or their Redis.
_PROJECT_VARIABLES = ("PYTHONPATH", "PYTHONHOME", "RQ_")
_CLIENT_SETTINGS = ("request_timeout", "start_timeout", "refine_")  # their names, or how those begin


class Launch(BaseModel):
    """How the stack was last started."""

    at: float
    pools: dict[str, int]  # the number of processes of each program
    fingerprint: str
    server: str | None
    release: Release | None = None


def last_launch(home: Home) -> Launch | None:
    with suppress(OSError, ValidationError):
        return Launch.model_validate_json(home.launch_record.read_bytes())
    return None


def fingerprint(settings: Settings) -> str:
    """Returns a hash of the workers' settings, too short to confirm a guessed password."""
    values = [
        value for name, value in settings.in_the_clear().items() if not name.startswith(_CLIENT_SETTINGS)
    ]
    return hashlib.sha256(repr(values).encode()).hexdigest()[:6]


def environment_for(home: Home, settings: Settings, role: Role) -> dict[str, str]:
    """Returns the variables that supervisor and the workers are started with."""
    model = Path(settings.model).expanduser()
    return {
        **{name: value for name, value in os.environ.items() if not name.startswith(_PROJECT_VARIABLES)},
        **program_variables(settings, with_redis=not role.in_team),
        template.SUPERVISED_VARIABLE: "1",
        # The workers run in another folder, where a relative path would mean something else.
        "AFTERWORD_HOME": str(home.root),
        "AFTERWORD_CACHE_DIR": str(settings.cache_dir),
        "AFTERWORD_MODEL": str(model.absolute()) if model.is_dir() else settings.model,
        # Their matrices are small: a pool of threads would only take memory.
        "OPENBLAS_NUM_THREADS": "1",
        "MALLOC_ARENA_MAX": "2",
    }


def launch(home: Home, settings: Settings, role: Role, environment: dict[str, str]) -> None:
    """Writes the configuration for the role's parts, and starts supervisor on it."""
    pools = template.pool_sizes(settings, role.parts)
    digest = fingerprint(settings)
    done = Launch(at=time.time(), pools=pools, fingerprint=digest, server=role.server, release=installed())
    for name, text in (
        ("supervisord.conf", template.supervisor_config(settings, pools, with_redis=not role.in_team)),
        ("redis.conf", Path(template.__file__).with_name("redis.conf").read_text()),
        (home.launch_record.name, done.model_dump_json()),
    ):
        write_private(home.run / name, text)
    home.relay_socket.unlink(missing_ok=True)  # a hook that finds one does not look for Redis
    options = ["--configuration", "supervisord.conf", processes.HOME_OPTION, str(home.root)]
    daemon = subprocess.run(
        [sys.executable, "-m", "supervisor.supervisord", *options],
        cwd=home.run,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        umask=0o077,
    )
    if daemon.returncode:
        raise Unavailable(f"supervisor did not start: {daemon.stderr.strip()}")
