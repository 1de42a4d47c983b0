"""The programs that supervisor runs, as the variables that its configuration expects."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

from ...config.settings import Settings
from ...shared.model.errors import Unavailable

OLDEST_REDIS = (7, 0)
VALKEY_IN_VENV = Path(sys.prefix, "valkey")  # where a checkout installs one
# An agent that was started from a desktop passes on a bare PATH.
_USUAL_FOLDERS = (
    "/opt/homebrew/bin",
    "/usr/local/bin",
    "/usr/bin",
    "/home/linuxbrew/.linuxbrew/bin",
    str(VALKEY_IN_VENV / "bin"),
)
_SERVERS = ("redis-server", "valkey-server")
# Debian's packages without a service hold the server under these names. It acts by the name it is called by.
_SERVER_OF_CHECKER = {"redis-check-rdb": "redis-server", "valkey-check-rdb": "valkey-server"}
_VERSION_SECONDS = 20
GET_REDIS = (
    "Install Redis 7 or Valkey (`apt install redis-tools`, `brew install redis`), or set `redis_server`."
)
_DOWNLOAD_IT = "`afterword doctor --fix` downloads Valkey for Afterword alone, with no root."


def program_variables(settings: Settings, *, with_redis: bool) -> dict[str, str]:
    script = Path(sysconfig.get_path("scripts"), "rq")
    rq = [str(script)] if script.exists() else ["-m", "rq.cli"]
    return {
        "AFTERWORD_RUN_REDIS": shlex.quote(find_redis(settings)) if with_redis else "",
        "AFTERWORD_RUN_PYTHON": shlex.quote(sys.executable),
        "AFTERWORD_RUN_RQ": shlex.join([sys.executable, *rq]),
    }


def users_valkey() -> Path:
    """Returns the folder into which `setup` downloads a server.

    It outlasts a reinstallation and an emptied cache, and no variable that an agent may lack can move it.
    """
    return Path.home() / ".local" / "lib" / "afterword" / "valkey"


def find_redis(settings: Settings) -> str:
    """Returns the path of the first server that is new enough, or of the one that the settings name."""
    chosen = settings.redis_server and os.path.expanduser(settings.redis_server)
    names = [chosen] if chosen else [*_SERVERS, *_SERVER_OF_CHECKER]
    folders = (*os.get_exec_path(), *_USUAL_FOLDERS)
    found = [shutil.which(name, path=folder) for name in names for folder in folders]
    found += [shutil.which(name, path=users_valkey() / "bin") for name in names]  # the system's come first
    programs = list(dict.fromkeys(Path(each).absolute() for each in found if each))
    remedy = "Correct `redis_server`, or unset it." if chosen else _DOWNLOAD_IT
    if not programs:
        raise Unavailable(f"{names[0]} was not found. {remedy} {GET_REDIS}")
    for program in programs:
        if _version_of(program) >= OLDEST_REDIS:
            return str(_named_as_server(program, settings.cache_dir))
    raise Unavailable(f"{programs[0]} is not Redis 7.0 or later. {remedy}")


def _version_of(program: Path) -> tuple[int, ...]:
    """Returns a Redis program's version, or an empty one if it cannot be run."""
    with suppress(OSError, subprocess.TimeoutExpired):
        banner = subprocess.run(
            [_SERVER_OF_CHECKER.get(program.name, program), "--version"],
            executable=program,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_VERSION_SECONDS,
        ).stdout
        if version := re.search(rb"v=(\d+)\.(\d+)", banner):
            return int(version[1]), int(version[2])
    return ()


def _named_as_server(program: Path, cache: Path) -> Path:
    if program.name not in _SERVER_OF_CHECKER:
        return program
    folder = cache / "servers" / hashlib.sha256(bytes(program)).hexdigest()[:12]
    folder.mkdir(parents=True, exist_ok=True)
    link = folder / _SERVER_OF_CHECKER[program.name]
    with suppress(FileExistsError):
        link.symlink_to(program)
    return link
