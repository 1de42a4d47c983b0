"""Setting aside work that always fails, hangs or kills its worker, so that it holds up nothing else."""

from collections.abc import Callable

from ..model.stages import Stage
from ..store.database import transaction
from ..store.queues import set_aside
from .context import Consolidation

MAX_ATTEMPTS = 3


def try_alone(
    run: Consolidation, what: str, work: Callable[[], object], mark_done: Callable[[], object] | None = None
) -> None:
    """Does the work, or sets it aside for `status` to report. `mark_done` then takes it off the backlog."""
    with run.attempt(what) as unended:
        fault = (
            _fault_in(run, work)
            if unended < MAX_ATTEMPTS
            else f"it stopped or hung its worker {unended} times"
        )
        if fault:
            with transaction(run.db):
                reason = f"{what} could not be learned from ({fault})"
                set_aside(run.db, what, stage=Stage.CONSOLIDATE, reason=reason, payload="")
                if mark_done:
                    mark_done()
            run.done["failed"] += 1
    run.progress()


def _fault_in(run: Consolidation, work: Callable[[], object]) -> str | None:
    try:
        work()
    except Exception as error:
        run.on_fault(error)
        return type(error).__name__
    return None
