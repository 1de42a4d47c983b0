"""At a session's start, has Afterword's entries in the agents' configuration repaired if they changed."""

import subprocess
import threading

from ..config.home import Home
from ..shared.wired import read_wired
from .runtime import log

_REPAIR_SECONDS = 60


class Repairs:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._checking = threading.Thread()

    def check(self) -> None:
        """Returns at once: no hook waits for the files to be read."""
        if not self._checking.is_alive():
            self._checking = threading.Thread(target=self._repair_changed, daemon=True)
            self._checking.start()

    def _repair_changed(self) -> None:
        for python in {each.repairer for each in read_wired(self._home) if each.has_changed()}:
            try:
                done = subprocess.run(
                    [python, "-E", "-P", "-m", "afterword.ops.repair"],
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=_REPAIR_SECONDS,
                )
            except (OSError, subprocess.TimeoutExpired) as error:
                log.warning("the agents' configuration could not be checked", reason=str(error))
            else:
                report = (done.stdout + done.stderr).decode(errors="replace").strip()
                log.info("checked the agents' configuration", report=report or "nothing to repair")
