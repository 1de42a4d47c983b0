"""The hook's slow path, when the stack does not answer: spool the event and start the stack."""

import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

from ..config.home import Home
from ..shared.model.errors import AfterwordError
from .delivery.marks import clear_marks

START_AGAIN_SECONDS = 10
_FAILURE_LOG_BYTES = 1_000_000


def fall_back(root: bytes, fields: dict[bytes, bytes], *, sent: bool, safe: bool, alive: bool) -> None:
    """Starts the stack if need be, and spools the event unless it is `safe`, even if it was `sent`."""
    os.umask(0o077)
    home = Home(Path(os.fsdecode(root)))
    home.create()

    def note_unspooled(reason: str) -> None:
        if not sent:
            _note_failure(home, reason)
            clear_marks(home, [fields[b"delivery"].decode()])  # or it would be counted twice

    def give_up(*_: object) -> None:
        note_unspooled("scrubbing ran past the hook's deadline")
        os._exit(0)

    # First, since on a busy machine every hook may run out of time in what follows. A restart that was
    # killed early leaves a live stack behind its markers.
    if not alive or home.restart_marker.exists():
        with suppress(OSError):
            _start_stack(home)
    if safe:
        return
    signal.signal(signal.SIGALRM, give_up)
    try:
        _spool(home, {name.decode(): value for name, value in fields.items()}, was_asked=sent)
    except Exception as error:
        note_unspooled(str(error) if isinstance(error, AfterwordError | OSError) else type(error).__name__)


def _spool(home: Home, entry: dict[str, bytes], *, was_asked: bool) -> None:
    """Scrubs and spools the entry. The imports are here because they take most of the slow path's time."""
    from ..config.settings_file import scrub_patterns
    from ..shared.scrub import Scrubber
    from ..shared.serving.due_openings import note_if_opening
    from .agents.registry import hook_call_in
    from .delivery.spool import spool_hook_entries

    spool_hook_entries(home, [entry], Scrubber(scrub_patterns(home)))
    if not was_asked and (hook_call := hook_call_in(entry)[1]):
        note_if_opening(home, hook_call)


def _start_stack(home: Home) -> None:
    """Starts the stack in a detached process, which the agent does not wait for."""
    marker = home.starting_marker
    is_starting = marker.exists() and 0 <= time.time() - marker.stat().st_mtime < START_AGAIN_SECONDS
    if is_starting or home.is_down():
        return
    marker.touch()
    import subprocess

    subprocess.Popen(
        [sys.executable, "-E", "-m", "afterword.ops.autostart"],
        cwd=home.run,
        env=os.environ | {"AFTERWORD_HOME": str(home.root)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _note_failure(home: Home, reason: str) -> None:
    with home.hook_failures.open("a", errors="replace") as log:
        if log.tell() > _FAILURE_LOG_BYTES:
            log.truncate(0)
        log.write(f"{time.strftime('%Y-%m-%dT%H:%M:%S%z')} {' '.join(reason.split())}\n")
