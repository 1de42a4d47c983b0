"""Starting, finding and stopping the one web server of a home."""

import http.client
import json
import os
import secrets
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import psutil
from filelock import FileLock

from ...config.home import Home, write_private
from ...config.settings import Settings
from ...ops import processes
from ...shared.errors import InvalidInput, Unavailable
from ..connection import Connection

LOOPBACK = "127.0.0.1"
TOKEN_VARIABLE = "AFTERWORD_UI_TOKEN"  # not an argument, which every user of the machine could read
_STOP_SECONDS = 5
_SHORTEST_TOKEN = 16


@dataclass(frozen=True)
class Running:
    pid: int
    started: float  # after a reboot the id may be anyone's
    port: int
    token: str

    def process(self) -> psutil.Process | None:
        with suppress(psutil.Error):
            found = psutil.Process(self.pid)
            return (
                found
                if abs(found.create_time() - self.started) < 2 and processes.is_alive(self.pid)
                else None
            )
        return None


def link_to_ui(connection: Connection, location: dict[str, Any]) -> str:
    """To the location's project, if anything is known of it. Starts the stack and the server if need be."""
    project = connection.ask("project_names", location=location)["here"]
    running = _ensure_running(connection.home, connection.settings)
    query = urlencode(({"project": project} if project else {}) | {"token": running.token})
    return f"http://{LOOPBACK}:{running.port}/?{query}"


def serve_in_foreground(settings: Settings, host: str, announce: Callable[[str], None]) -> None:
    """For a container, whose published port leads here. The token is the environment's, if that has one."""
    from .server import serve

    given = os.environ.pop(TOKEN_VARIABLE, "")
    if given and len(given) < _SHORTEST_TOKEN:
        raise InvalidInput(f"{TOKEN_VARIABLE} needs at least {_SHORTEST_TOKEN} characters.")
    token, listener = given or secrets.token_urlsafe(24), socket.create_server((host, settings.ui_port))
    shown = f"${TOKEN_VARIABLE}" if given else token  # a container's output is kept
    announce(f"http://{LOOPBACK}:{listener.getsockname()[1]}/?token={shown}")
    serve(listener, token, stops_when_idle=False)


def _ensure_running(home: Home, settings: Settings) -> Running:
    """Returns once it answers."""
    home.create()
    with FileLock(home.run / "ui.lock", mode=0o600):
        if (running := _last(home)) and running.process() and _answers(running, settings):
            return running
        _end(home)
        running = _launch(home, settings)
        write_private(home.run / "ui.json", json.dumps(vars(running)))
        if not _answers(running, settings):
            raise Unavailable(f"The web UI did not start. See {home.logs / 'ui.log'}.")
        return running


def close_ui(home: Home) -> bool:
    """False if it was not running."""
    home.create()
    with FileLock(home.run / "ui.lock", mode=0o600):
        return _end(home)


def _end(home: Home) -> bool:
    if process := (running := _last(home)) and running.process():
        processes.end([process], _STOP_SECONDS)
    return bool(process)


def _last(home: Home) -> Running | None:
    with suppress(OSError, ValueError, TypeError):
        return Running(**json.loads((home.run / "ui.json").read_bytes()))
    return None


def _launch(home: Home, settings: Settings) -> Running:
    """The socket is bound here, so that the port is known and a request can wait for the server."""
    token = secrets.token_urlsafe(24)
    (home.logs / "ui.log").touch(0o600)
    with _listen(settings.ui_port) as listener, (home.logs / "ui.log").open("w") as log:
        child = subprocess.Popen(
            [sys.executable, "-E", "-P", "-m", "afterword.client.web", str(listener.fileno())],
            env=os.environ | {"AFTERWORD_HOME": str(home.root), TOKEN_VARIABLE: token},
            pass_fds=[listener.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        return Running(child.pid, psutil.Process(child.pid).create_time(), listener.getsockname()[1], token)


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError:
        return socket.create_server((LOOPBACK, 0))


def _answers(running: Running, settings: Settings) -> bool:
    line = http.client.HTTPConnection(LOOPBACK, running.port, timeout=settings.start_timeout)
    with closing(line), suppress(OSError, http.client.HTTPException):
        line.request("GET", "/static/icon.svg", headers={"Authorization": f"Bearer {running.token}"})
        return line.getresponse().status == http.client.OK
    return False
