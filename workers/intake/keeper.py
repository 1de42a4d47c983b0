"""The keeper: a second copy, in the intake's memory, of each hook event that is not stored yet.

Events in Redis are not scrubbed, so Redis may not persist them. A hook therefore also writes its event to
the keeper's socket. When the intake ends, as it does when Redis dies, it scrubs and spools what it holds.
"""

import marshal
import os
import select
import signal
import socket
import threading
import time
from contextlib import chdir, suppress

from ...config.logs import without_text
from ...producers.delivery.spool import spool_hook_entries
from ...shared import bus
from ...shared.protocol import keys
from ..base.process import log
from ..base.runtime import Runtime

_RELEASE_SECONDS = 2  # how often the copies of stored events are dropped
_HOOK_SECONDS = 2  # no hook lives longer
_RESCUE_SECONDS = 120  # after which the process is ended, so that an event cannot hang the intake
_ENTRIES_AT_ONCE = 100


class Keeper:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._home = runtime, runtime.home
        self._held: dict[str, dict[str, bytes]] = {}  # by delivery
        self._lock = threading.Lock()
        self._listener = socket.socket(socket.AF_UNIX)

    def start(self) -> None:
        """Begins to listen. It changes the working folder for a moment, so no other thread may run yet."""
        self._home.keeper_socket.unlink(missing_ok=True)
        with chdir(self._home.run):  # a socket's path must be short
            self._listener.bind(self._home.keeper_socket.name)
        self._listener.listen(socket.SOMAXCONN)
        self._listener.setblocking(False)
        self._runtime.before_exit = self._rescue
        self._copy_from_redis()
        self._runtime.in_background(self._listen)

    def _copy_from_redis(self) -> None:
        """Takes over what an earlier intake held, if that was killed."""
        for entries in bus.waiting_events(self._runtime.redis):
            for entry in bus.of_form(keys.Form.HOOK, entries):
                self._hold(entry)

    def _listen(self) -> None:
        released_at = time.monotonic()
        while True:
            select.select([self._listener], [], [], _RELEASE_SECONDS if self._held else None)
            with self._lock:
                self._receive()
                if time.monotonic() - released_at >= _RELEASE_SECONDS:
                    self._release_stored()
                    released_at = time.monotonic()

    def _receive(self) -> None:
        """Reads from every hook that has connected."""
        while True:
            try:
                connection, _ = self._listener.accept()
            except BlockingIOError:
                return
            connection.settimeout(_HOOK_SECONDS)
            # A hook that could not send it all spools for itself.
            with connection, connection.makefile("rb") as stream, suppress(OSError, EOFError, ValueError):
                self._hold({name.decode(): value for name, value in marshal.load(stream).items()})

    def _hold(self, entry: dict[str, bytes]) -> None:
        self._held[entry["delivery"].decode()] = entry

    def _release_stored(self) -> None:
        if self._held:
            unstored = set(os.listdir(self._home.unstored))
            self._held = {delivery: entry for delivery, entry in self._held.items() if delivery in unstored}

    def _rescue(self) -> None:
        """Spools all that is not stored. If Redis has it too, it is still stored only once."""
        with self._lock:
            signal.alarm(_RESCUE_SECONDS)
            self._home.keeper_socket.unlink(missing_ok=True)  # from here on, hooks spool for themselves
            self._receive()
            self._release_stored()
            entries, self._held = list(self._held.values()), {}
            for start in range(0, len(entries), _ENTRIES_AT_ONCE):
                batch = entries[start : start + _ENTRIES_AT_ONCE]
                try:
                    spool_hook_entries(self._home, batch, self._runtime.scrubber)
                    log.info("spooled events that were not stored yet", count=len(batch))
                except Exception as error:
                    log.error("events could not be spooled", count=len(batch), reason=without_text(error))
