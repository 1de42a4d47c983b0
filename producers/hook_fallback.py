"""The hook's slow path, when the stack does not answer: spool the event and start the stack."""

import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

from ..config.home import Home
from ..shared.errors import AfterwordError

START_AGAIN_SECONDS = 10
_FAILURE_LOG_BYTES = 1_000_000


def fall_back(root: bytes, fields: dict[bytes, bytes], *, sent: bool, alive: bool) -> None:
    os.umask(0o077)
    home = Home(Path(os.fsdecode(root)))
    home.create()

    def give_up(*_: object) -> None:
        _note_failure(home, "scrubbing ran past the hook's deadline")
        os._exit(0)

    if not alive:  # first: on a busy machine, every hook may run out of time in what follows
        with suppress(OSError):
            _start_stack(home)
    if sent:
        return
    signal.signal(signal.SIGALRM, give_up)
    try:
        _spool(home, {name.decode(): value for name, value in fields.items()})
    except Exception as error:
        _note_failure(
            home, str(error) if isinstance(error, AfterwordError | OSError) else type(error).__name__
        )


def _spool(home: Home, entry: dict[str, bytes]) -> None:
    """These imports are most of the slow path's time."""
    from ..config.settings_file import scrub_patterns
    from ..shared.scrub import Scrubber
    from ..shared.serving.unanswered import owe_opening
    from .adapters import occasion_in
    from .payloads import scrub_hook_entry
    from .spool import write_spool

    write_spool(home, scrub_hook_entry(entry, Scrubber(scrub_patterns(home))))
    if occasion := occasion_in(entry)[1]:
        owe_opening(home, occasion)


def _start_stack(home: Home) -> None:
    """In a detached process, which the agent does not wait for."""
    marker = home.starting_marker
    if home.is_down() or (
        marker.exists() and 0 <= time.time() - marker.stat().st_mtime < START_AGAIN_SECONDS
    ):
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
