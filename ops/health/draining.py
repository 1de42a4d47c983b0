"""Waiting for the pipeline to empty."""

import time

from ...config.home import Home
from ...config.settings import Settings
from ...shared.bus.health import ModelState
from ...shared.model.errors import Unavailable
from ...shared.model.stages import Stage
from ...shared.protocol.upkeep import RescrubState
from .status import read_status
from .verdicts import RESTART_SECONDS, StageState, Status

_POLL_SECONDS = 0.1


def drain(home: Home, settings: Settings, timeout: float | None) -> None:
    """Returns once the model is ready and nothing waits at any stage. Fails as soon as that cannot happen."""
    began = last_whole = time.monotonic()
    was_idle = False
    while True:
        status = read_status(home, settings, counts=False)
        waiting = _waiting(status)
        states = {stage.state for stage in status.stages.values()}
        is_stuck = states & {StageState.STALLED, StageState.SUSPENDED}
        hopeless = is_stuck or status.store_damaged or status.model.has_failed
        if status.healthy or status.is_starting:
            last_whole = time.monotonic()
        if hopeless or time.monotonic() - last_whole > RESTART_SECONDS:
            raise Unavailable(" ".join(status.problems))
        # Twice, since the end of a turn sends new work back to the start.
        if (idle := status.healthy and not waiting) and was_idle:
            return
        was_idle = idle
        if not idle and timeout is not None and time.monotonic() - began > timeout:
            raise Unavailable(f"Not drained after {timeout:g} s: {', '.join(waiting + status.problems)}.")
        time.sleep(_POLL_SECONDS if time.monotonic() - began < 10 else 5 * _POLL_SECONDS)


def _waiting(status: Status) -> list[str]:
    counts = {
        "spool": status.spool,
        "transcripts": status.transcripts_due,
        "repositories": status.repositories_due,
    }
    counts |= {name: stage.backlog for name, stage in status.stages.items() if name != Stage.QUERY}
    model = [] if status.model.state == ModelState.READY else [f"the model is {status.model.state}"]
    state = status.rescrub["state"] if status.rescrub else RescrubState.DONE
    rescrub = [] if state == RescrubState.DONE else [f"the rescrub is {state}"]
    return [f"{count} in {name}" for name, count in counts.items() if count] + model + rescrub
