"""The index worker: the one writer of both indexes. Keywords always go before vectors."""

import time

from ...shared import bus
from ...shared.memory.forgetting.forget import PURGE_KEY, reports_a_purge
from ...shared.memory.forgetting.purged_copies import purge_backups
from ...shared.model.errors import Unavailable
from ...shared.model.stages import Stage
from ...shared.protocol import keys
from ...shared.search.keywords.writer import KeywordWriter
from ...shared.search.vectors.writer import SegmentWriter
from ...shared.store.database import get_meta, reporting_progress, scalar, transaction
from ...shared.store.queues import finish_indexing, next_for_index, requeue_receipts
from ...shared.store.rebuilding import REBUILD_KEY
from ..base.pool import PoolWorker, wake
from ..base.process import log
from .vector_feed import VectorFeed

ROWS_PER_COMMIT = 500
# While an import pours in, embedding it would only take CPU from making it searchable.
IMPORT_ROWS, IMPORT_PAUSE_SECONDS = 60, 2


class IndexWorker(PoolWorker):
    stage = Stage.INDEX

    def prepare(self) -> None:
        home, db = self.runtime.home, self.runtime.db
        self._keywords = KeywordWriter(home.keyword_index, db)
        self._segments = SegmentWriter(home.vector_index, db)
        self._feed = VectorFeed(self.runtime)
        self._verified = False
        self._importing_until = 0.0
        wake(self.runtime.redis, Stage.INDEX)

    def handle(self, ids: list[str]) -> None:
        if self.runtime.home_has_moved():  # the indexes would be built again where the home was
            return
        redis = self.runtime.redis
        if redis.getdel(keys.INDEX_DAMAGED) or not self._verified:
            self._verify()
        self._verified = False  # stays so if anything below fails
        behind = self._index_keywords()
        importing = behind or time.monotonic() < self._importing_until
        more = self._feed.step(urgent_only=importing) | (behind or self._segments.seal_one())
        self._verified = True
        if more:
            wake(redis, Stage.INDEX)

    def _verify(self) -> None:
        if reason := self._keywords.open_or_rebuild():
            log.info("building the keyword index from the store", reason=reason)
        if dropped := self._segments.drop_damaged():
            log.warning("building damaged vector segments again from the store", count=dropped)

    def _rebuild(self, key: str, asked_at: str) -> None:
        db = self.runtime.db
        self._keywords.open_or_rebuild(anew=True)
        self._segments.drop_damaged()
        if key == PURGE_KEY:
            self._erase()
        with transaction(db):
            requeue_receipts(db)
            db.execute("DELETE FROM meta WHERE key = ? AND value = ?", (key, asked_at))

    def _erase(self) -> None:
        """Deleted text lingers in backups, in free pages and in the store's log."""
        home, db = self.runtime.home, self.runtime.db
        done = purge_backups(home, db, self.runtime.succeeded)
        for file in done.salvaged:
            log.warning("a damaged backup was cut down to what can be read of it", file=str(file))
        with reporting_progress(db, self.runtime.succeeded):
            db.execute("VACUUM")
        if scalar(db, "PRAGMA wal_checkpoint(TRUNCATE)"):
            raise Unavailable("a reader keeps the store's log from being emptied")

    def _index_keywords(self) -> bool:
        """True if more are waiting."""
        db = self.runtime.db
        # A purge that a restore carried over has no receipt waiting.
        if not (rows := next_for_index(db, ROWS_PER_COMMIT)) and not get_meta(db, PURGE_KEY):
            return False
        for key in (PURGE_KEY, REBUILD_KEY):
            if asked_at := get_meta(db, key):
                self._rebuild(key, asked_at)
                return True
        self._keywords.update({row["seq"] for row in rows if row["seq"]})
        for row in rows:
            if row["seq"] and row["urgent"]:
                self.runtime.measures.time("latency", "indexed", time.time() - row["queued_at"])
        if sum(not row["urgent"] for row in rows) >= IMPORT_ROWS:
            self._importing_until = time.monotonic() + IMPORT_PAUSE_SECONDS
        receipts = [row for row in rows if row["reply_key"]]
        # A purge's receipt names the paths of what was purged, so it is erased before it is sent.
        of_purges = [row for row in receipts if reports_a_purge(row["reply"])]
        # This commit tells readers to reload, so it precedes the receipts; they outlast a crash until sent.
        with transaction(db):
            finish_indexing(db, [row for row in rows if not row["reply_key"]] + of_purges)
        if of_purges:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        for row in receipts:
            bus.answer(self.runtime.redis, row["reply_key"], row["reply"])
        with transaction(db):
            finish_indexing(db, receipts)
        return len(rows) == ROWS_PER_COMMIT
