"""One piece of work that always fails must not hold up the rest."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..keys import Stage
from ..store.database import transaction
from ..store.queues import set_aside
from .context import Run


@contextmanager
def failing_alone(run: Run, what: str, mark_done: str | None = None, *parameters: object) -> Iterator[None]:
    """`status` reports the failure. `mark_done` is the SQL that takes the work off the backlog."""
    try:
        yield
    except Exception as error:
        run.on_fault(error)
        with transaction(run.db):
            reason = f"{what} could not be learned from ({type(error).__name__})"
            set_aside(run.db, what, stage=Stage.CONSOLIDATE, reason=reason, payload="")
            if mark_done:
                run.db.execute(mark_done, parameters)
        run.done["failed"] += 1
    run.progress()
