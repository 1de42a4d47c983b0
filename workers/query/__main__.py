"""The query worker: answers each request on its reply stream, unless its deadline has passed."""

import json
import time
from contextlib import suppress
from typing import Any

import redis

from ...shared import bus
from ...shared.bus.health import SILENT_SECONDS
from ...shared.model.errors import AfterwordError, InvalidInput, StoreDamaged
from ...shared.model.occasion import Cue
from ...shared.model.stages import Stage
from ...shared.protocol import keys
from ...shared.protocol.keys import Form
from ...shared.search.engine import SearchEngine
from ...shared.search.indexes import Indexes
from ...shared.search.query_model import QueryModel
from ...shared.serving.server import Server
from ...shared.serving.unanswered import remove_old_unanswered
from ...shared.store.authors import refuse_if_anothers
from ...shared.store.damage import naming_damage
from ...shared.store.database import transaction
from ..base.model_keeper import ModelKeeper
from ..base.pool import wake
from ..base.process import log, pausing_on_failure
from ..base.runtime import Runtime
from .client_desk import ClientDesk
from .hook_desk import HookDesk
from .page_desk import page_operations
from .tool_desk import ToolDesk

IDLE_SECONDS = 2

Fields = dict[str, Any]


class QueryWorker:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._redis, self._db = runtime, runtime.redis, runtime.db
        indexes = Indexes(runtime.home, runtime.db, self._report_damage)
        model = QueryModel(
            runtime.settings, lambda reason: log.warning("searching without the model", reason=reason)
        )
        self._engine = SearchEngine(
            runtime.db, runtime.settings, indexes, model, lambda text: runtime.scrubber.text(text)
        )
        server = Server(self._engine.evidence, lambda text: runtime.scrubber.text(text))
        self._desk = HookDesk(runtime, server)
        self._announced_at = 0.0
        self._operations = {
            **ClientDesk(runtime, self._engine, model, server).operations,
            **ToolDesk(runtime, self._engine).operations,
            **page_operations(runtime, indexes),
        }

    def run(self) -> None:
        remove_old_unanswered(self._runtime.home)
        if self._runtime.settings.server:
            keeper = ModelKeeper(self._runtime, decides=True)
            self._runtime.in_background(lambda: keeper.keep_trying(lambda _: "in the embed pools"))
        self._catch_breath()
        self._announce()
        self._runtime.start_heartbeat()
        while True:
            # From the start each time, so that one read just before a crash is not left behind.
            streams = self._redis.xread({keys.REQUESTS: 0}, count=1, block=IDLE_SECONDS * 1000)
            if not streams:
                self._catch_breath()
            for entry_id, request in bus.entries(streams[0][1] if streams else []):
                # Deleted first: a request that kills this process must not wait for the next one.
                self._redis.xdel(keys.REQUESTS, entry_id)
                self._handle(request, bus.entry_time(entry_id))
            self._announce()

    def _handle(self, request: dict[str, bytes], arrived: float) -> None:
        runtime, form = self._runtime, request["form"].decode()
        if form == Form.PRINTED:
            self._desk.confirm(request["delivery"].decode())
        elif form in (Form.HOOK, Form.RELAYED):
            self._answer_hook(request, arrived)
        elif runtime.redis_time() <= float(request["deadline"]):
            bus.answer(
                self._redis, request["reply"].decode(), json.dumps(self._reply(request["payload"], arrived))
            )
        else:
            runtime.measures.count("late", "request")

    def _answer_hook(self, request: dict[str, bytes], arrived: float) -> None:
        try:
            relayed = request["form"] == Form.RELAYED.encode()
            with naming_damage(self._runtime.home.database):
                occasion = self._desk.answer_relayed(request) if relayed else self._desk.answer(request)
            self._runtime.measures.time("latency", "hook", self._runtime.redis_time() - arrived)
            if occasion and occasion.cue in (Cue.START, Cue.RESUMED):
                with transaction(self._db, write=False):  # while the user types
                    self._engine.warm_up(self._desk.place(occasion)[1])
        except redis.RedisError:
            raise
        except Exception:
            log.exception("a hook could not be answered")
            self._runtime.measures.count("failures", Stage.QUERY)
        self._runtime.succeeded()

    def _announce(self) -> None:
        """From the loop itself, so that hooks soon stop waiting for a worker that is stuck."""
        if time.monotonic() - self._announced_at >= IDLE_SECONDS:
            self._announced_at = time.monotonic()
            patience = self._runtime.settings.inject_deadline_ms.to_bytes(4)
            self._redis.set(keys.SERVING, patience, ex=SILENT_SECONDS)

    def _catch_breath(self) -> None:
        # It stays up on a damaged store, so that each request gets an answer or the reason.
        with suppress(StoreDamaged), naming_damage(self._runtime.home.database):
            self._desk.tidy()
            with transaction(self._db, write=False):
                self._engine.warm_up()

    def _reply(self, payload: bytes, arrived: float) -> Fields:
        name = None
        try:
            fields = json.loads(payload)
            fields["author"] = fields.get("author") or self._runtime.author
            if not (operation := self._operations.get(name := fields.pop("op"))):
                raise InvalidInput(
                    "The running stack does not know this request. Restart it: `afterword up`."
                )
            with transaction(self._db, write=False):
                named_ids = (str(fields[name]).lower() for name in ("id", "focus") if name in fields)
                refuse_if_anothers(self._db, named_ids, fields["author"])
                return operation(fields)
        except AfterwordError as error:
            return bus.failure(error)
        except Exception as error:
            log.exception("a request failed")
            self._runtime.measures.count("failures", Stage.QUERY)
            return bus.failure(
                AfterwordError(f"The request failed ({type(error).__name__}); see the query log.")
            )
        finally:
            self._runtime.succeeded()
            if name == "search":
                self._runtime.measures.time("latency", name, self._runtime.redis_time() - arrived)

    def _report_damage(self, reason: str) -> None:
        log.warning("an index cannot be read", reason=reason)
        self._redis.set(keys.INDEX_DAMAGED, 1)
        wake(self._redis, Stage.INDEX)


if __name__ == "__main__":
    with pausing_on_failure():
        worker = QueryWorker(Runtime(Stage.QUERY))
    worker.run()
