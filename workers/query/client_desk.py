"""The query worker's side of the client library and the CLI."""

import time
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from ...producers.agents.common.messages import typed_text
from ...shared.bus.health import ModelState, model_report
from ...shared.embedding.model import compiled_model
from ...shared.learning.judge.extraction import judge_text
from ...shared.learning.judging import configured_judge
from ...shared.memory import documents
from ...shared.memory.observations import PROBE_KEY
from ...shared.model.errors import NotFound
from ...shared.model.location import Location, named
from ...shared.model.records import Kind, State
from ...shared.protocol import keys
from ...shared.protocol.search import SearchRequest
from ...shared.search.engine import SearchEngine
from ...shared.search.query_model import QueryModel
from ...shared.serving.context import Context
from ...shared.serving.server import Server
from ...shared.store import mix_ups, projects, records, serves
from ...shared.store.authors import visible_anywhere, visible_from
from ...shared.store.database import Database, get_meta, scalar
from ...shared.store.queues import list_set_aside
from ...shared.store.timeline import seqs_around
from ...shared.store.vectors import current_model
from ...shared.views import insight
from ...shared.views.explaining import explain
from ...shared.views.report import store_report
from ..base.process import log
from ..base.runtime import Runtime

# A memory this relevant and this high in a search counts as used.
RECALLED_FROM, RECALLED_HITS = 0.8, 3

Fields = dict[str, Any]


def visible_to(db: Database, request: Fields) -> list[int]:
    """With no location, every project."""
    if request["location"] is None:
        return visible_anywhere(db, request["author"])
    location = Location.from_wire(request["location"])
    return visible_from(db, projects.find_project(db, location), request["author"], location.submodule)


class ClientDesk:
    def __init__(self, runtime: Runtime, engine: SearchEngine, model: QueryModel, server: Server) -> None:
        self._runtime, self._redis, self._db = runtime, runtime.redis, runtime.db
        self._engine, self._model, self._server = engine, model, server
        db = runtime.db
        self.operations: dict[str, Callable[[Fields], Fields]] = {
            "search": self._search,
            "list": self._list,
            "show": self._show,
            "timeline": self._timeline,
            "related": self._related,
            "judge": self._judge,
            "why": self._why,
            "warm": self._warm_up,
            "embedding": self._embedding,
            "review": lambda fields: insight.awaiting_review(
                db, visible_to(db, fields), slice(*fields.get("range", [None]))
            ),
            "profile": lambda fields: insight.profile_of(db, visible_to(db, fields)[-1], fields["author"]),
            "documents": lambda fields: {"documents": documents.list_documents(db, visible_to(db, fields))},
            "stats": lambda fields: serves.statistics(db, visible_to(db, fields), fields["since"]),
            "projects": lambda fields: {"projects": projects.list_projects(db, fields["author"])},
            "project": self._project,
            "report": lambda fields: store_report(db, fields["author"], counts=fields["counts"]),
            "last_probe": lambda _: {"session": get_meta(db, PROBE_KEY)},
            "set_aside": lambda _: {"items": list_set_aside(db)},
        }

    def _project(self, fields: Fields) -> Fields:
        asked = Location.from_wire(fields["location"])
        location = projects.as_accepted(self._db, asked)
        project = projects.find_project(self._db, location)
        return {
            "name": project and project.name,
            "refused_marker": asked.name if location != asked else None,
        } | (mix_ups.describe_project(self._db, project.id) if project else {})

    def _warm_up(self, fields: Fields) -> Fields:
        self._engine.warm_up(visible_to(self._db, fields))
        return {"warm": True}

    def _embedding(self, fields: Fields) -> Fields:
        """Whether the record's vectors are still to come, from a model that is there."""
        queued = "SELECT count(*) FROM embed_queue JOIN records USING (seq) WHERE id = ?"
        if not scalar(self._db, queued, fields["record"]):
            return {"soon": False}
        report = model_report(self._redis)
        ready = report and report.state == ModelState.READY
        loading = not report or report.state == ModelState.PREPARING
        return {"soon": bool(ready or (loading and compiled_model(self._runtime.settings)))}

    def _search(self, fields: Fields) -> Fields:
        visible = visible_to(self._db, fields)
        del fields["author"], fields["location"]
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
        visible = visible_to(self._db, fields)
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
        visible, name = visible_to(self._db, fields), fields["session"]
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
            author=fields["author"],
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
        its_project = named(records.get_record(self._db, fields["id"]).project)
        visible = visible_to(self._db, fields | {"location": vars(its_project)})
        return {"hits": [hit.to_dict() for hit in self._engine.related(seq, visible, fields["limit"])]}
