"""The rescrub of a running stack's own store, a slice at a time, with its logs and automatic backups."""

import time
from collections.abc import Callable

from ...config.home import Home
from ..scrub import Scrubber
from ..store.backups.automatic import rewrite_backups
from ..store.database import Database, set_meta, transaction
from ..store.queues import PURGE_KEY, queue_for_index
from .logs import rescrub_log
from .passes import Passes, rescrub_copy
from .progress import Rules
from .sweeper import Sweeper

SLICE_SECONDS = 10
_STEPS_PER_REPORT = 1_000  # of SQLite's virtual machine


def advance(home: Home, db: Database, scrubber: Scrubber, on_progress: Callable[[], None]) -> None:
    """Works on the running rescrub for about one slice. The last slice hands over to the index worker."""
    passes, rules = Passes(db, scrubber), Rules.of(db)
    until = time.monotonic() + SLICE_SECONDS
    while not passes.are_over:
        if time.monotonic() > until or not passes.is_current():
            return
        passes.next_batch()
        on_progress()

    def change(backup: Database) -> None:
        backup.set_progress_handler(on_progress, _STEPS_PER_REPORT)  # it is compacted next, which takes long
        rescrub_copy(backup, scrubber, rules, passes.known.all)

    passes.progress.out_of_reach = list(map(str, rewrite_backups(home, change).out_of_reach))
    for path in home.logs.glob("*.log*"):
        rescrub_log(path, Sweeper(scrubber, passes.known))
        on_progress()
    with transaction(db):
        if passes.is_current():
            passes.finish()
            set_meta(db, PURGE_KEY, str(passes.progress.finished_at))
            queue_for_index(db, None, urgent=False)
