"""The index worker: the one writer of both indexes. Keywords always go before vectors."""

import time
from functools import partial

from ...shared import bus
from ...shared.model.stages import Stage
from ...shared.protocol import keys
from ..base.pool import PoolWorker, wake
from .keyword_feed import ROWS_PER_COMMIT, KeywordFeed
from .vector_feed import VectorFeed

# While an import pours in, embedding it would only take CPU from making it searchable.
IMPORT_ROWS, IMPORT_PAUSE_SECONDS = 60, 2


class IndexWorker(PoolWorker):
    stage = Stage.INDEX

    def prepare(self) -> None:
        runtime = self.runtime
        answer = partial(bus.answer, runtime.redis)
        self._keywords = KeywordFeed(runtime.home, runtime.db, answer, runtime.succeeded)
        self._vectors = VectorFeed(runtime)
        self._verified = False
        self._importing_until = 0.0
        wake(runtime.redis, Stage.INDEX)

    def handle(self, ids: list[str]) -> None:
        if self.runtime.home_has_moved():  # the indexes would be built again where the home was
            return
        redis = self.runtime.redis
        if redis.getdel(keys.INDEX_DAMAGED) or not self._verified:
            self._keywords.verify()
        self._verified = False  # stays so if anything below fails
        is_behind = self._index_keywords()
        has_vectors = self._vectors.step(urgent_only=is_behind or time.monotonic() < self._importing_until)
        has_more = is_behind or self._keywords.segments.seal_one()
        self._verified = True
        if has_vectors or has_more:
            wake(redis, Stage.INDEX)

    def _index_keywords(self) -> bool:
        """Indexes the next rows, and tells whether more are waiting."""
        rows = self._keywords.step()
        for row in rows:
            if row.seq and row.urgent:
                self.runtime.measures.time("latency", "indexed", time.time() - row.queued_at)
        if sum(not row.urgent for row in rows) >= IMPORT_ROWS:
            self._importing_until = time.monotonic() + IMPORT_PAUSE_SECONDS
        return len(rows) == ROWS_PER_COMMIT
