"""The query worker: answers each request on its reply stream, unless its deadline has passed."""

import json
import time
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import redis

from ..producers.claude_messages import typed_text
from ..shared import bus, keys
from ..shared.errors import AfterwordError, InvalidInput, NotFound
from ..shared.health import SILENT_SECONDS
from ..shared.keys import Form, Stage
from ..shared.learning.judge.extraction import judge_text
from ..shared.learning.judging import configured_judge
from ..shared.project import Location, named
from ..shared.records import Kind, State
from ..shared.search.engine import SearchEngine
from ..shared.search.indexes import Indexes
from ..shared.search.query_model import QueryModel
from ..shared.search.request import SearchRequest
from ..shared.serving.context import Context
from ..shared.serving.explaining import explain
from ..shared.serving.occasion import Cue
from ..shared.serving.server import Server
from ..shared.serving.unanswered import remove_old_unanswered
from ..shared.store import documents, insight, projects, records, serves
from ..shared.store.authors import refuse_if_anothers, visible_anywhere, visible_from
from ..shared.store.database import get_meta, transaction
from ..shared.store.observations import PROBE_KEY
from ..shared.store.queues import list_set_aside
from ..shared.store.report import store_report
from ..shared.store.timeline import seqs_around
from ..shared.store.vectors import current_model
from .hook_desk import HookDesk
from .model_keeper import ModelKeeper
from .page_desk import page_operations
from .pool import wake
from .process import log
from .runtime import Runtime
from .tool_desk import ToolDesk

IDLE_SECONDS = 2
# A memory this relevant and this high in a search counts as used.
RECALLED_FROM, RECALLED_HITS = 0.8, 3

Fields = dict[str, Any]


class QueryWorker:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._redis, self._db = runtime, runtime.redis, runtime.db
        indexes = Indexes(runtime.home, runtime.db, self._report_damage)
        model = self._model = QueryModel(
            runtime.settings, lambda reason: log.warning("searching without the model", reason=reason)
        )
        self._engine = SearchEngine(
            runtime.db, runtime.settings, indexes, model, lambda text: runtime.scrubber.text(text)
        )
        self._server = Server(self._engine.evidence, lambda text: runtime.scrubber.text(text))
        self._desk = HookDesk(runtime, self._server)
        self._announced_at = 0.0
        self._author: str | None = None  # of the request in hand
        self._operations: dict[str, Callable[[Fields], Fields]] = {
            "search": self._search,
            "list": self._list,
            "show": self._show,
            "timeline": self._timeline,
            "related": self._related,
            "judge": self._judge,
            "review": lambda fields: insight.awaiting_review(
                self._db, self._visible(fields["location"]), slice(*fields.get("range", [None]))
            ),
            "profile": lambda fields: insight.profile_of(self._db, self._visible(fields["location"])[-1]),
            "why": self._why,
            "documents": lambda fields: {
                "documents": documents.list_documents(self._db, self._visible(fields["location"]))
            },
            **ToolDesk(runtime, self._engine).operations,
            **page_operations(runtime, indexes, self._visible),
            "stats": lambda fields: serves.statistics(
                self._db, self._visible(fields["location"]), fields["since"]
            ),
            "warm": lambda fields: self._warm_up(self._visible(fields["location"])),
            "projects": lambda _: {"projects": projects.list_projects(self._db, self._author)},
            "report": lambda fields: store_report(self._db, self._author, counts=fields["counts"]),
            "last_probe": lambda _: {"session": get_meta(self._db, PROBE_KEY)},
            "set_aside": lambda _: {"items": list_set_aside(self._db)},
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
            occasion = self._desk.answer_relayed(request) if relayed else self._desk.answer(request)
            self._runtime.measures.time("latency", "hook", self._runtime.redis_time() - arrived)
            if occasion and occasion.cue in (Cue.START, Cue.RESUMED):
                with transaction(self._db, write=False):  # while the user types
                    self._warm_up(self._desk.place(occasion)[1])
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
        self._desk.tidy()
        with transaction(self._db, write=False):
            self._engine.warm_up()

    def _warm_up(self, visible: list[int]) -> Fields:
        self._engine.warm_up(visible)
        return {"warm": True}

    def _reply(self, payload: bytes, arrived: float) -> Fields:
        name = None
        try:
            fields = json.loads(payload)
            self._author = fields["author"] = fields.get("author") or self._runtime.author
            if not (operation := self._operations.get(name := fields.pop("op"))):
                raise InvalidInput(
                    "The running stack does not know this request. Restart it: `afterword up`."
                )
            with transaction(self._db, write=False):
                named_ids = (str(fields[name]).lower() for name in ("id", "focus") if name in fields)
                refuse_if_anothers(self._db, named_ids, self._author)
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

    def _search(self, fields: Fields) -> Fields:
        visible = self._visible(fields.pop("location"))
        del fields["author"]
        hits = self._engine.search(SearchRequest.from_wire(fields), visible)
        useful = [
            hit
            for hit in hits[:RECALLED_HITS]
            if hit.kind is Kind.MEMORY and (hit.relevance or 0) >= RECALLED_FROM
        ]
        if useful:
            self._redis.hset(keys.RECALLS, mapping={hit.id: time.time() for hit in useful})
        return {"hits": [hit.to_dict() for hit in hits]}

    def _list(self, fields: Fields) -> Fields:
        visible = self._visible(fields["location"])
        found = records.latest_records(
            self._db, visible, Kind(fields["kind"]), State(fields["state"]), fields["limit"]
        )
        return {"hits": [record.to_dict() for record in found]}

    def _show(self, fields: Fields) -> Fields:
        record = records.get_record(self._db, fields["id"])
        return {
            "record": record.to_dict(),
            "story": insight.story_of(self._db, record, time.time(), self._runtime.settings),
        }

    def _judge(self, fields: Fields) -> Fields:
        settings = self._runtime.settings
        loaded = self._model.load(current_model(self._db))
        judge = configured_judge(
            settings,
            loaded[0] if loaded else None,
            lambda why: log.warning("no second opinion", reason=why),
            may_fit=False,
        )
        text = self._runtime.scrubber.text(fields["text"])
        return asdict(judge_text(judge, text, fields["strictness"] or settings.judge_strictness))

    def _why(self, fields: Fields) -> Fields:
        visible, name = self._visible(fields["location"]), fields["session"]
        sessions = projects.sessions_named(self._db, name, visible) if name else [None]
        if not sessions:
            raise NotFound("This project has no session with that id. `afterword show ID` gives a record's.")
        settings = self._runtime.settings
        context = Context(
            db=self._db,
            settings=settings,
            projects=visible,
            session=sessions[0],
            now=time.time(),
            author=self._author,
            agent=projects.agent_of(self._db, sessions[0]),
        )
        return explain(self._server, context, typed_text(fields["prompt"]))

    def _timeline(self, fields: Fields) -> Fields:
        seq, limit = records.seq_of(self._db, fields["id"]), fields["limit"]
        seqs = documents.seqs_beside(self._db, fields["id"], limit) or seqs_around(self._db, seq, limit)
        found = records.records_by_seq(self._db, seqs)
        return {"hits": [found[seq].to_dict() for seq in seqs]}

    def _related(self, fields: Fields) -> Fields:
        seq = records.seq_of(self._db, fields["id"])
        visible = self._visible(vars(named(records.get_record(self._db, fields["id"]).project)))
        return {"hits": [hit.to_dict() for hit in self._engine.related(seq, visible, fields["limit"])]}

    def _visible(self, location: Fields | None) -> list[int]:
        """With no location, every project."""
        if location is None:
            return visible_anywhere(self._db, self._author)
        return visible_from(
            self._db, projects.find_project(self._db, Location.from_wire(location)), self._author
        )

    def _report_damage(self, reason: str) -> None:
        log.warning("an index cannot be read", reason=reason)
        self._redis.set(keys.INDEX_DAMAGED, 1)
        wake(self._redis, Stage.INDEX)


if __name__ == "__main__":
    QueryWorker(Runtime(Stage.QUERY)).run()
