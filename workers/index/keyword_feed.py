"""Keeping the keyword index level with the store, and confirming each write once it can be found."""

from collections.abc import Callable

from ...config.home import Home
from ...shared.memory.forgetting.forget import reports_a_purge
from ...shared.memory.forgetting.purged_copies import purge_backups
from ...shared.model.errors import Unavailable
from ...shared.search.keywords.writer import KeywordWriter
from ...shared.search.vectors.writer import SegmentWriter
from ...shared.store.database import (
    Database,
    delete_meta_if,
    empty_log,
    get_meta,
    reporting_progress,
    transaction,
    vacuum,
)
from ...shared.store.queues import (
    PURGE_KEY,
    REBUILD_KEY,
    IndexTask,
    finish_indexing,
    next_for_index,
    requeue_receipts,
)
from ..base.process import log

ROWS_PER_COMMIT = 1_000


class KeywordFeed:
    def __init__(
        self, home: Home, db: Database, answer: Callable[[str, str], None], progress: Callable[[], None]
    ) -> None:
        """`answer` is given each receipt's key and its JSON. `progress` is called during long work."""
        self._home, self._db, self._answer, self._progress = home, db, answer, progress
        self._keywords = KeywordWriter(home.keyword_index, db)
        self.segments = SegmentWriter(home.vector_index, db)

    def verify(self) -> None:
        """Opens both indexes, and begins to build again whatever of them is damaged."""
        if reason := self._keywords.open_or_rebuild():
            log.info("building the keyword index from the store", reason=reason)
        if dropped := self.segments.drop_damaged():
            log.warning("building damaged vector segments again from the store", count=dropped)

    def step(self) -> list[IndexTask]:
        """Indexes the next rows of the queue, sends their receipts, and returns them."""
        db = self._db
        rows = next_for_index(db, ROWS_PER_COMMIT)
        # A purge that a restore carried over has no receipt waiting.
        for key in (PURGE_KEY, REBUILD_KEY) if rows else (PURGE_KEY,):
            if asked_at := get_meta(db, key):
                self._rebuild(key, asked_at)
                return self.step()
        if not rows:
            return []
        self._keywords.update({row.seq for row in rows if row.seq})
        receipts = [row for row in rows if row.reply_key]
        # A purge's receipt names the paths of what was purged, so it is erased before it is sent.
        of_purges = [row for row in receipts if reports_a_purge(row.reply)]
        # This commit tells readers to reload, so it precedes the receipts; they outlast a crash until sent.
        with transaction(db):
            finish_indexing(db, [row for row in rows if not row.reply_key] + of_purges)
        if of_purges:
            empty_log(db)
        for row in receipts:
            self._answer(row.reply_key, row.reply)
        with transaction(db):
            finish_indexing(db, receipts)
        return rows

    def _rebuild(self, key: str, asked_at: str) -> None:
        db = self._db
        self._keywords.open_or_rebuild(anew=True)
        self.segments.drop_damaged()
        if key == PURGE_KEY:
            self._erase()
        with transaction(db):
            requeue_receipts(db)
            delete_meta_if(db, key, asked_at)

    def _erase(self) -> None:
        """Clears deleted text out of the backups, the store's free pages and its log."""
        db = self._db
        for file in purge_backups(self._home, db, self._progress).salvaged:
            log.warning("a damaged backup was cut down to what can be read of it", file=str(file))
        with reporting_progress(db, self._progress):
            vacuum(db)
        if not empty_log(db):
            raise Unavailable("a reader keeps the store's log from being emptied")
