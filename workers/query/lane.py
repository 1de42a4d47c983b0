"""One lane of the query worker: its own connection to the store, and its own view of the indexes."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress

from ...shared import bus
from ...shared.model.errors import AfterwordError, InvalidInput, StoreDamaged
from ...shared.model.stages import Stage
from ...shared.protocol import keys
from ...shared.protocol.envelope import Envelope
from ...shared.protocol.messages import Read
from ...shared.protocol.replies import WireReply, failure
from ...shared.protocol.search import Search
from ...shared.search.engine import SearchEngine
from ...shared.search.indexes import Indexes
from ...shared.search.query_model import QueryModel
from ...shared.serving.rulebook import rulebook_of
from ...shared.serving.selection import Selector
from ...shared.serving.session_ends import read_ahead
from ...shared.store.damage import naming_damage
from ...shared.store.database import open_database, shrink_memory, transaction
from ...shared.views.context import Neighbours, ReadContext
from ..base.pool import wake
from ..base.process import log
from ..base.runtime import Runtime, return_freed_memory
from ..handlers.reads import READS

IDLE_SECONDS = 2


class Lane:
    """A view of the store and the indexes, which only the thread that made it may use."""

    def __init__(self, runtime: Runtime, model: QueryModel, neighbours: Neighbours) -> None:
        self._runtime, self._neighbours = runtime, neighbours
        self.db = open_database(runtime.home.database)
        indexes = Indexes(runtime.home, self.db, self._report_damage)
        self._engine = SearchEngine(self.db, runtime.settings, indexes, model, self._scrub)
        self.selector = Selector(self._engine.evidence, self._scrub)

    def entries_of(self, stream: str, patience: Callable[[], int]) -> Iterator[bus.Entry | None]:
        """Yields each entry of the stream, for ever, and None whenever none has come for some seconds."""
        redis = self._runtime.redis
        while True:
            # From the start each time, so that one that was read just before a crash is not left behind.
            if streams := redis.xread({stream: 0}, count=1, block=patience() * 1000):
                self._runtime.note_activity()
                [entry] = bus.entries(streams[0][1])
                redis.xdel(stream, entry[0])  # first, so that one which kills this process does so once
                yield entry
            else:
                yield None

    def answer(self, entry_id: str, entry: dict[str, bytes]) -> None:
        """Replies to a client's question, unless its deadline has passed."""
        runtime = self._runtime
        if runtime.redis_time() > float(entry["deadline"]):
            runtime.measures.count("late", "request")
            return
        reply = self._reply_to(entry["payload"], bus.entry_time(entry_id))
        bus.answer(runtime.redis, entry["reply"].decode(), json.dumps(reply))
        runtime.succeeded()

    def warm_up(self, scopes: list[int] | None = None) -> None:
        """Loads what the next search or start would wait for. Damage is reported when the store is asked."""
        with (
            suppress(StoreDamaged),
            naming_damage(self._runtime.home.database),
            transaction(self.db, write=False),
        ):
            if self._runtime.is_resting:
                self._engine.indexes.refresh()  # which lets go of files that a purge has removed
            else:
                self._engine.warm_up(scopes)
            if scopes:
                rulebook_of(self.db, scopes)
            else:
                read_ahead(self.db, self._runtime.settings)

    def forget_projects(self) -> None:
        """Frees the catalogs and vectors, which the next search loads again."""
        self._engine.indexes.forget_scopes()
        shrink_memory(self.db)
        return_freed_memory()

    def _reply_to(self, payload: bytes, arrived: float) -> WireReply | None:
        runtime = self._runtime
        try:
            envelope = Envelope.from_wire(json.loads(payload))
            context = ReadContext(
                db=self.db,
                settings=runtime.settings,
                role=runtime.role,
                scrubber=runtime.scrubber,
                caller=runtime.signed(envelope.caller),
                key=envelope.key,
                engine=self._engine,
                neighbours=self._neighbours,
            )
            if not isinstance(envelope.request, Read):  # a write must pass the scrub pool
                raise InvalidInput("The query worker makes no writes.")
            with transaction(self.db, write=False):
                reply = READS.handle(context, envelope.request)
            if isinstance(envelope.request, Search):
                runtime.measures.time("latency", "search", runtime.redis_time() - arrived)
            return reply
        except AfterwordError as error:
            return failure(error)
        except Exception as error:
            log.exception("a request failed")
            runtime.measures.count("failures", Stage.QUERY)
            return failure(AfterwordError(f"The request failed ({type(error).__name__}); see the query log."))

    def _scrub(self, text: str) -> str:
        return self._runtime.scrubber.text(text)

    def _report_damage(self, reason: str) -> None:
        log.warning("an index cannot be read", reason=reason)
        self._runtime.redis.set(keys.INDEX_DAMAGED, 1)
        wake(self._runtime.redis, Stage.INDEX)
