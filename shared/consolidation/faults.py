"""One piece of work that always fails, hangs or kills its worker must not hold up the rest."""

from collections.abc import Callable

from ..model.stages import Stage
from ..store.database import Database, transaction
from ..store.queues import set_aside
from ..store.schedule import request_run
from .context import Run

MAX_ATTEMPTS = 3


def try_alone(
    run: Run, what: str, work: Callable[[], object], mark_done: str | None = None, *parameters: object
) -> None:
    """`status` reports a failure. `mark_done` is the SQL that then takes the work off the backlog."""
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
                    run.db.execute(mark_done, parameters)
            run.done["failed"] += 1
    run.progress()


def ask_again(db: Database, what: str) -> None:
    """Puts work that was set aside back on the backlog."""
    match what.split():
        case ["session", session]:
            db.execute("UPDATE sessions SET unlearned = unlearned + 1 WHERE id = ?", (session,))
        case ["memory", record_id]:
            db.execute("UPDATE records SET unweighed = 1 WHERE id = ?", (record_id,))
    request_run(db, "retried", {}, None)


def _fault_in(run: Run, work: Callable[[], object]) -> str | None:
    try:
        work()
    except Exception as error:
        run.on_fault(error)
        return type(error).__name__
    return None
