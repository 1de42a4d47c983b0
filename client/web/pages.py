"""The pages. All that a page shows follows from its URL."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response

from ...shared import limits
from ...shared.errors import InvalidInput
from ...shared.records import GENERAL, MEMORY_TYPES, State
from ...shared.search.request import MODES, SearchRequest
from ..client import clean_id
from ..passages import snippet, stems
from . import charts
from .backend import Backend, ProjectClient
from .templating import render

Number = Annotated[int, Query(ge=1, le=1_000_000)]

HITS, REVIEWS, LATEST = 20, 20, 6
SNIPPET_CHARS = 260
CURVE_SIZE = (600, 140)
SEARCH_KINDS = ("memory", "episode", "document", "prompt", "reply", "command", "file_edit")
TIERS = ("hot", "warm", "cold", "evictable")


@dataclass(frozen=True)
class Visit:
    request: Request
    project: str
    projects: list[str]
    memory: ProjectClient

    def show(self, template: str, **values: Any) -> Response:
        return render(self.request, template, project=self.project, projects=self.projects, **values)

    def memories(self, **wanted: object) -> dict[str, Any]:
        return self.memory.ask(
            "memories", **{"state": State.CURRENT, "type": "", "tier": "", "page": 1} | wanted
        )


def page_routes(backend: Backend) -> APIRouter:
    routes = APIRouter()

    def visiting(request: Request, project: str = "") -> Visit:
        known = backend.client(project).ask("project_names")
        name = known["here"] or project or known["names"][0]
        return Visit(request, name, list(dict.fromkeys([*known["names"], name])), backend.client(name))

    At = Annotated[Visit, Depends(visiting)]

    @routes.get("/")
    def overview(visit: At) -> Response:
        totals = visit.memory.ask("overview")
        return visit.show(
            "overview",
            totals=totals,
            bars=charts.activity_bars(totals["days"]),
            latest=visit.memories()["rows"][:LATEST],
            reviews=visit.memory.ask("review", range=[0])["total"],
            health=backend.status(),
        )

    @routes.get("/search")
    def search(
        visit: At,
        q: str = "",
        kind: str = "",
        outcome: str = "",
        since: str = "",
        mode: str = MODES[0],
        everywhere: bool = False,
        page: Annotated[int, Query(ge=1, lt=limits.RESULTS // HITS)] = 1,
    ) -> Response:
        filters: dict[str, Any] = {"kind": kind or None, "outcome": outcome or None, "since": since or None}
        try:
            hits = visit.memory.search(
                q, page * HITS + 1, mode=mode, all_projects=everywhere, explain=True, **filters
            )
            problem = ""
        except InvalidInput as error:  # shown in place of the results, so that typing can go on
            hits, problem = [], str(error)
        words = stems(q)
        return visit.show(
            "search",
            asked=filters | {"q": q, "mode": mode, "everywhere": everywhere},
            choices={"kinds": SEARCH_KINDS, "modes": MODES},
            hits=[(hit, snippet(hit, words, SNIPPET_CHARS)) for hit in hits[(page - 1) * HITS : page * HITS]],
            words=words,
            problem=problem,
            page=page,
            more=len(hits) > page * HITS,
        )

    @routes.get("/memories")
    def memories(
        visit: At, state: State = State.CURRENT, type: str = "", tier: str = "", page: Number = 1
    ) -> Response:
        wanted = {"state": state, "type": type, "tier": tier, "page": page}
        choices = {"types": MEMORY_TYPES, "tiers": TIERS, "states": list(State)}
        return visit.show("memories", **visit.memories(**wanted), **wanted, choices=choices)

    @routes.get("/records/{id}")
    def record(visit: At, id: str) -> Response:
        shown, life = (visit.memory.ask(op, id=clean_id(id)) for op in ("show", "life"))
        if (project := shown["record"]["project"]) != GENERAL:
            visit = visiting(visit.request, project)
        line = charts.decay_line(life["curve"], *CURVE_SIZE)
        return visit.show("record", **shown, life=life, line=line, size=CURVE_SIZE)

    @routes.get("/review")
    def review(visit: At, page: Number = 1) -> Response:
        found = visit.memory.ask("review", range=[(page - 1) * REVIEWS, page * REVIEWS])
        return visit.show("review", **found, page=page, more=found["total"] > page * REVIEWS)

    @routes.get("/sessions")
    def sessions(visit: At, id: str = "", at: str = "", page: Number = 1) -> Response:
        if not id:
            return visit.show("sessions", **visit.memory.ask("sessions", page=page), page=page)
        found = visit.memory.ask("session", name=id, at=at, page=page)
        # What a hook injects follows the event that it came with.
        steps = [(row["at"], "event", row) for row in found["rows"]]
        steps += [(each["time"], "injection", each) for each in found["injections"]]
        return visit.show(
            "session", session=found, steps=sorted(steps, key=lambda step: step[:2]), page=found["page"]
        )

    @routes.get("/graph")
    def graph(visit: At, focus: str = "") -> Response:
        asked = SearchRequest(query=focus).query.strip()
        found = visit.memory.ask("graph", focus=asked) if asked else {"records": []}
        if found["records"]:
            return visit.show(
                "graph", focus=focus, found=found, places=charts.graph_places(found), size=charts.GRAPH_SIZE
            )
        starts = {"files": visit.memory.ask("profile")["files"], "latest": visit.memories()["rows"][:LATEST]}
        return visit.show("graph", focus=focus, found=None, **starts)

    @routes.get("/knowledge")
    def knowledge(visit: At, file: str = "") -> Response:
        documents = visit.memory.ask("documents")["documents"]
        file = file or next((each["path"] for each in documents), "")
        sections = visit.memory.ask("sections", path=file)["sections"]
        return visit.show(
            "knowledge", documents=documents, file=file, sections=sections, home=backend.home.root
        )

    @routes.get("/diagnostics")
    def diagnostics(visit: At) -> Response:
        figures = {"stats": visit.memory.ask("stats", since=0)} | visit.memory.ask("redactions")
        return visit.show("diagnostics", **figures, health=backend.status())

    @routes.get("/audit")
    def audit(visit: At, page: Number = 1) -> Response:
        return visit.show("audit", **visit.memory.ask("changes", page=page), page=page)

    return routes
