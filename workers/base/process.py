"""What every supervised process has: settings, a scrubber and scrubbed logs."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import redis
import structlog

from ...config.logs import configure_logs
from ...config.membership import role_of
from ...config.moving import HomeAnchor
from ...config.release import installed
from ...config.settings import current_home
from ...config.supervisor import SUPERVISED_VARIABLE
from ...shared.model.errors import AfterwordError
from ...shared.scrub import Scrubber
from ...shared.scrub.current import CurrentScrubber
from .sleeping import settings_of_worker

log = structlog.get_logger()

RESTART_PAUSE_SECONDS = 2
_LOOK_SECONDS, _LOOK_AGAIN_SECONDS = 30, 5  # for an upgrade, and for whether its installer has finished
_MOVED_SECONDS = 3  # between looks at the home, and for the workers to store what they hold
RESTING_SECONDS = 15  # between the looks that a process takes at anything while it rests


class Process:
    """What a supervised process knows of its home, and how it notices that it must end."""

    def __init__(self) -> None:
        os.umask(0o077)
        self.home = current_home()
        self.before_exit: Callable[[], None] = lambda: None  # must be safe to call from any thread
        # supervisor starts its programs in the run folder.
        self._anchor = HomeAnchor(self.home, Path()) if SUPERVISED_VARIABLE in os.environ else None
        self.may_rest, self._active_at = False, time.monotonic()
        if self._anchor:
            self.in_background(self._end_stack_after_a_move)
        self.release = self._on_disk = installed()
        self._look_at, self._outdated = time.monotonic() + _LOOK_SECONDS, False
        with pausing_on_failure():
            self.current_scrubber = CurrentScrubber(self.home)
            self.settings = settings_of_worker(self.home)
            self.role = role_of(self.home, self.settings)  # as it was at the start
        # A team's processes wait on a Redis that may be far away, and other machines watch them.
        self.may_rest = bool(self._anchor) and not self.role.in_team
        self.take_over_logs()

    @property
    def is_resting(self) -> bool:
        """Tells whether this process has had no work for `idle_seconds`, and is to cost next to nothing."""
        return self.may_rest and time.monotonic() - self._active_at >= self.settings.idle_seconds

    def note_activity(self) -> None:
        self._active_at = time.monotonic()

    def paced(self, seconds: int) -> int:
        """Returns the seconds until the next look at something: these, or more while the process rests."""
        return max(seconds, RESTING_SECONDS) if self.is_resting else seconds

    def take_over_logs(self) -> None:
        configure_logs(self.settings.log_level, lambda text: self.scrubber.text(text))

    @property
    def scrubber(self) -> Scrubber:
        return self.current_scrubber()

    def needs_restart(self) -> bool:
        """Tells whether supervisor has died or Afterword was upgraded. Hooks then start the stack afresh."""
        if time.monotonic() > self._look_at:
            before = self._on_disk
            with suppress(OSError, ValueError, ImportError):  # an installer is at work
                self._on_disk = installed()
                self._outdated = self.release != self._on_disk == before
            pause = _LOOK_SECONDS if self._on_disk == before else _LOOK_AGAIN_SECONDS
            self._look_at = time.monotonic() + pause
        is_gone = not Path(self.release.folder).exists()  # as after a reinstallation on another Python
        return self._outdated or is_gone or not self._is_supervised()

    def _is_supervised(self) -> bool:
        """Tells whether supervisor is the parent now. It may have died while this process was loading."""
        with suppress(OSError, ValueError):
            return os.getppid() == int((self.home.run / "supervisord.pid").read_text())
        return False

    def home_has_moved(self) -> bool:
        return bool(self._anchor and self._anchor.has_moved())

    def _end_stack_after_a_move(self) -> None:
        """Ends the stack once its home has moved: its paths lead nowhere, and no command may come."""
        while not self.home_has_moved():
            time.sleep(self.paced(_MOVED_SECONDS))
        time.sleep(_MOVED_SECONDS)
        with suppress(psutil.Error):
            if "supervisor.supervisord" in (parent := psutil.Process(os.getppid())).cmdline():
                parent.terminate()

    def in_background(self, task: Callable[[], None]) -> None:
        """Runs a task in a thread. If it fails the process ends, or it would look healthy while idle."""

        def guarded() -> None:
            try:
                task()
            except BaseException:
                log.exception("a background task failed")
                try:
                    self.before_exit()
                    time.sleep(RESTART_PAUSE_SECONDS)
                finally:
                    os._exit(1)

        threading.Thread(target=guarded, daemon=True).start()


@contextmanager
def pausing_on_failure() -> Iterator[None]:
    """Ends the process after a pause if the block fails, since supervisor would spin on a lasting fault."""
    try:
        yield
    except (AfterwordError, redis.RedisError) as error:
        time.sleep(RESTART_PAUSE_SECONDS)
        sys.exit(str(error))
