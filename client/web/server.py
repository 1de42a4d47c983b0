"""Running the web server."""

import socket
import threading
import time

import uvicorn

from ...config.logs import configure_logs
from ...config.settings_file import scrub_patterns
from ...shared.scrub import Scrubber
from .app import build_app
from .backend import Backend
from .guard import Guard

_LOOK_SECONDS = 1


def serve(listener: socket.socket, token: str, *, stops_when_idle: bool) -> None:
    backend = Backend()
    configure_logs("warning", Scrubber(scrub_patterns(backend.home)).text)
    stopping = threading.Event()
    guard = Guard(build_app(backend, stopping.set), token, listener.getsockname()[1])
    # No access log: a URL holds the token and what was searched for.
    config = uvicorn.Config(
        guard, log_config=None, access_log=False, lifespan="off", timeout_graceful_shutdown=2
    )
    server = uvicorn.Server(config)

    def is_idle() -> bool:
        return stops_when_idle and time.monotonic() > guard.last_used + backend.settings.ui_idle_minutes * 60

    def stop_in_time() -> None:
        while not (stopping.wait(_LOOK_SECONDS) or is_idle() or backend.anchor.has_moved()):
            pass
        server.should_exit = True

    threading.Thread(target=stop_in_time, daemon=True).start()
    server.run([listener])
