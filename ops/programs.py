"""The programs that supervisor runs, as the variables that its configuration expects."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from ..config.settings import Settings
from ..shared.errors import Unavailable

OLDEST_REDIS = (7, 0)
# An agent that was started from a desktop passes on a bare PATH.
_USUAL_FOLDERS = ("/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/home/linuxbrew/.linuxbrew/bin")
_GET_REDIS = (
    "Install Redis 7 or Valkey (`apt install redis-server`, `brew install redis`), or set `redis_server`."
)


def program_variables(settings: Settings) -> dict[str, str]:
    script = Path(sysconfig.get_path("scripts"), "rq")
    return {
        "AFTERWORD_RUN_REDIS": "" if settings.server else shlex.quote(find_redis(settings)),
        "AFTERWORD_RUN_PYTHON": shlex.quote(sys.executable),
        "AFTERWORD_RUN_RQ": shlex.join(
            [sys.executable, *([str(script)] if script.exists() else ["-m", "rq.cli"])]
        ),
    }


def find_redis(settings: Settings) -> str:
    folders = os.pathsep.join((os.environ.get("PATH", ""), *_USUAL_FOLDERS))
    names = (
        [os.path.expanduser(settings.redis_server)]
        if settings.redis_server
        else ["redis-server", "valkey-server"]
    )
    if not (program := next(filter(None, (shutil.which(name, path=folders) for name in names)), None)):
        raise Unavailable(f"{names[0]} was not found. {_GET_REDIS}")
    banner = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    version = re.search(r"v=(\d+)\.(\d+)", banner)
    if not version or (int(version[1]), int(version[2])) < OLDEST_REDIS:
        raise Unavailable(f"{program} is not Redis 7.0 or later. {_GET_REDIS}")
    return os.path.abspath(program)
