"""At a session's start, has Afterword's entries in the agents' configuration repaired if they changed."""

import subprocess
import threading

from ...config.home import Home
from ...config.settings import Settings
from ...config.wired import read_wired
from ...shared.model.hook_calls import PROBE, HookCall, HookPoint
from .process import log

_REPAIR_SECONDS = 60


class Repairs:
    def __init__(self, home: Home, settings: Settings) -> None:
        self._home, self._wanted = home, settings.repair_on_start
        self._checking = threading.Thread()

    def check(self, hook_call: HookCall) -> None:
        """Begins a check at a session's start, and returns at once: no hook waits for the files."""
        begins = hook_call.point is HookPoint.START and not hook_call.session.startswith(PROBE)
        if begins and self._wanted and not self._checking.is_alive():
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
