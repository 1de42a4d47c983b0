"""Progress bars, and following the embed pool with one."""

import sys
import time

from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from ...config.settings import current_home, load_settings
from ...ops.health.status import read_status
from ...shared.model.stages import Stage
from .output import complain, console, say

IN_THE_BACKGROUND = "Embedding goes on in the background; `afterword drain` waits for it."
_POLL_SECONDS = 0.5


def progress_bar() -> Progress:
    columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    return Progress(*columns, console=console(stderr=True), transient=True, disable=not sys.stderr.isatty())


def is_watched() -> bool:
    """Tells whether all output goes to a terminal."""
    return sys.stdout.isatty() and sys.stderr.isatty()


def follow_embedding() -> None:
    """Shows how far embedding is until it is done. Leaving it, or a fault of the stack, fails no command."""
    try:
        say("A search by meaning needs their vectors. Ctrl-C leaves those to the background.")
        problems = _await_vectors()
    except KeyboardInterrupt:
        say(IN_THE_BACKGROUND)
        return
    if problems:
        complain(" ".join([*problems, "The vectors are made once that is put right."]))
    else:
        say("All are embedded.")


def _await_vectors() -> list[str]:
    """Returns once no record waits for its vectors, or with the problems that hold them up."""
    settings, most = load_settings(home := current_home()), 0
    with progress_bar() as bar:
        task = bar.add_task("Embedding", total=None)
        while True:
            status = read_status(home, settings, counts=False)
            if not (status.healthy or status.is_starting):
                return status.problems
            if not (waiting := status.stages[Stage.EMBED].backlog):
                return []
            most = max(most, waiting)
            title = f"Embedding, {waiting:,} to go" if status.model.identity else "Preparing the model"
            bar.update(task, description=title, completed=most - waiting, total=most)
            time.sleep(_POLL_SECONDS)
