"""Starting, finding and stopping the one web server of a home."""

import json
import os
import secrets
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlencode

import psutil
from filelock import FileLock

from ...config.home import Home, write_private
from ...config.membership import role_of
from ...config.settings import Settings
from ...ops.stack import processes
from ...shared.model.errors import InvalidInput, Unavailable
from ...shared.protocol.pages import ProjectNames
from ...shared.protocol.projects import AddProject
from ..connection import Connection

LOOPBACK = "127.0.0.1"
TOKEN_VARIABLE = "AFTERWORD_UI_TOKEN"  # not an argument, which every user of the machine could read
TICKET_ROUTE = "/tickets"
_STOP_SECONDS = 5
_SHORTEST_TOKEN = 16


@dataclass(frozen=True)
class Running:
    """A web server that was started, as `ui.json` describes it."""

    pid: int
    started: float  # after a reboot the id may be anyone's
    port: int
    token: str

    def process(self) -> psutil.Process | None:
        with suppress(psutil.Error):
            found = psutil.Process(self.pid)
            if abs(found.create_time() - self.started) < 2 and processes.is_alive(self.pid):
                return found
        return None


@dataclass(frozen=True)
class Links:
    """The links to one project's overview on the running server."""

    running: Running
    project: str | None
    settings: Settings

    def for_a_browser(self) -> str:
        """Returns a new link that works once, since others may see a command line or a transcript."""
        if not (ticket := _new_ticket(self.running, self.settings)):
            raise Unavailable("The web UI has just stopped. Try again.")
        return self._link(ticket=ticket)

    def for_a_program(self) -> str:
        """Returns a link with the API's token, which lasts as long as the server."""
        return self._link(token=self.running.token)

    def _link(self, **credential: str) -> str:
        query = urlencode(({"project": self.project} if self.project else {}) | credential)
        return f"http://{LOOPBACK}:{self.running.port}/?{query}"


def links_to_ui(connection: Connection) -> Links:
    """Starts the stack and the server if need be. The links name the caller's project, if it has one."""
    project, transport, place = (
        connection.send(ProjectNames()).here,
        connection.transport,
        connection.caller.place,
    )
    # A first rule belongs to its repository. In a team, that would give the team a project unasked.
    if not (project or place.outside_git or role_of(transport.home, transport.settings).in_team):
        project = connection.send(AddProject()) if connection.caller.location else None
    return Links(_ensure_running(transport.home, transport.settings), project, transport.settings)


def serve_in_foreground(settings: Settings, host: str, announce: Callable[[str], None]) -> None:
    """Serves in this process, as a container does. The token is the environment's, if that has one."""
    from .server import serve

    given = os.environ.pop(TOKEN_VARIABLE, "")
    if given and len(given) < _SHORTEST_TOKEN:
        raise InvalidInput(f"{TOKEN_VARIABLE} needs at least {_SHORTEST_TOKEN} characters.")
    token, listener = given or secrets.token_urlsafe(24), socket.create_server((host, settings.ui_port))
    shown = f"${TOKEN_VARIABLE}" if given else token  # a container's output is kept
    announce(f"http://{LOOPBACK}:{listener.getsockname()[1]}/?token={shown}")
    serve(listener, token, stops_when_idle=False)


def _ensure_running(home: Home, settings: Settings) -> Running:
    """Returns the home's server once it answers, and first starts it if need be."""
    home.create()
    with FileLock(home.run / "ui.lock", mode=0o600):
        if (running := _last(home)) and running.process() and _new_ticket(running, settings):
            return running
        _end(home)
        running = _launch(home, settings)
        write_private(home.run / "ui.json", json.dumps(vars(running)))
        if not _new_ticket(running, settings):
            raise Unavailable(f"The web UI did not start. See {home.logs / 'ui.log'}.")
        return running


def close_ui(home: Home) -> bool:
    """Stops the web server, and tells whether it was running."""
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
    """Starts the server. Its socket is bound here, so that the port is known and a request can wait."""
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


def _new_ticket(running: Running, settings: Settings) -> str | None:
    """Returns a ticket, or None if the server does not answer or is of a release that has none."""
    import httpx2  # here, so that importing the client does not load it

    from ...shared.network import open_client

    url = httpx2.URL(f"http://{LOOPBACK}:{running.port}{TICKET_ROUTE}")
    with open_client(url, running.token) as client, suppress(httpx2.HTTPError):
        return client.post(url, timeout=settings.start_timeout).raise_for_status().text
    return None
