"""How an idle pool's worker gives its memory back until its next job.

It becomes a shell that waits on a connection to Redis, and that shell becomes the worker again. The process
keeps its id, so supervisor goes on watching it, and nobody has to know whom to wake.
"""

import os
import socket
import sys
from functools import cache
from typing import Any, NoReturn

from pydantic import BaseModel

from ...config.home import Home
from ...config.settings import Settings, load_settings
from ...shared import bus
from ...shared.store import migrations

_VARIABLE = "AFTERWORD_RUN_BEFORE_SLEEP"
# If Redis ends, so does the shell, and supervisor starts the worker as it would have anyway.
_SHELL = ("/bin/sh", "-c", 'read -r _ && exec "$@" </dev/null', "asleep")


class BeforeSleep(BaseModel):
    """What a worker leaves for itself. Settings may hold keys, so it is kept in the environment."""

    settings: dict[str, Any]
    store_format: int


@cache
def before_sleep() -> BeforeSleep | None:
    """Returns what this worker left for itself, if it was woken. The programs that it runs do not get it."""
    left = os.environ.pop(_VARIABLE, None)
    return BeforeSleep.model_validate_json(left) if left else None


def settings_of_worker(home: Home) -> Settings:
    """Returns the settings that the worker began with, so that a woken one agrees with those that ran on."""
    return Settings(**left.settings) if (left := before_sleep()) else load_settings(home)


def slept_through_new_format() -> bool:
    """Tells whether this code would migrate the store under workers that know only the earlier format."""
    return bool((left := before_sleep()) and left.store_format != migrations.VERSION)


def sleep_until_queued(home: Home, settings: Settings, queue_key: str) -> NoReturn:
    left = BeforeSleep(settings=settings.in_the_clear(), store_format=migrations.VERSION)
    line = socket.socket(socket.AF_UNIX)
    line.connect(str(bus.short_path(home.socket)))
    # Redis answers this once the queue holds a job, or at once if it does, and the job stays where it is.
    line.sendall(f"BLMOVE {queue_key} {queue_key} LEFT LEFT 0\r\n".encode())
    os.dup2(line.fileno(), sys.stdin.fileno())
    os.execve(_SHELL[0], [*_SHELL, *sys.orig_argv], os.environ | {_VARIABLE: left.model_dump_json()})
