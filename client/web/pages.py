"""The pages. All that a page shows follows from its URL."""

import time
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import RedirectResponse

from ...shared.model import limits
from ...shared.model.errors import InvalidInput, NotFound
from ...shared.model.memory_types import MEMORY_TYPES
from ...shared.model.records import GENERAL, State
from ...shared.protocol import pages
from ...shared.protocol.search import MODES, Show
from ...shared.protocol.serving import Stats
from ..client import client_on
from ..connection import Connection
from ..passages import snippet, stems
from . import charts
from .backend import Backend
from .templating import link, render

Number = Annotated[int, Query(ge=1, le=1_000_000)]

HITS, REVIEWS, LATEST = 20, 20, 6
LAST_SEARCH_PAGE = (limits.RESULTS - 1) // HITS
LIVE_SECONDS = 86_400  # a session that is silent for longer is not said to go on
SNIPPET_CHARS = 260
CURVE_SIZE = (600, 140)
SEARCH_KINDS = (
    "memory",
    "fix",
    "episode",
    "document",
    "observation",
    "commit",
    "prompt",
    "reply",
    "command",
    "file_edit",
)
TIERS = ("hot", "warm", "cold", "evictable")


@dataclass(frozen=True)
class Visit:
    """One request for a page, with the project that it is about."""

    request: Request
    project: str
    projects: list[str]
    connection: Connection

    def show(self, template: str, **values: Any) -> Response:
        return render(self.request, template, project=self.project, projects=self.projects, **values)

    def show_page(self, template: str, page: int, filled: object, **values: Any) -> Response:
        """Shows one page of a list or, if the list has shrunk under its link, leads to the first."""
        if page > 1 and not filled:
            query = dict(self.request.query_params) | {"page": None}
            return RedirectResponse(link(self.request.url.path, **query))
        return self.show(template, page=page, **values)


def page_routes(backend: Backend) -> APIRouter:
    routes = APIRouter()

    def visiting(request: Request, project: str = "") -> Visit:
        known = backend.connection(project).send(pages.ProjectNames())
        name = known.here or project or known.names[0]
        return Visit(request, name, list(dict.fromkeys([*known.names, name])), backend.connection(name))

    At = Annotated[Visit, Depends(visiting)]

    @routes.get("/")
    def overview(visit: At) -> Response:
        totals = visit.connection.send(pages.Overview())
        return visit.show(
            "overview",
            totals=totals,
            bars=charts.activity_bars(totals.days),
            latest=visit.connection.send(pages.BrowseMemories()).rows[:LATEST],
            reviews=visit.connection.send(pages.Review(stop=0)).total,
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
        page: Annotated[int, Query(ge=1, le=LAST_SEARCH_PAGE)] = 1,
    ) -> Response:
        filters: dict[str, Any] = {"kind": kind or None, "outcome": outcome or None, "since": since or None}
        try:
            hits = client_on(visit.connection).search(
                q, page * HITS + 1, mode=mode, all_projects=everywhere, explain=True, **filters
            )
            problem = ""
        except InvalidInput as error:  # shown in place of the results, so that typing can go on
            hits, problem = [], str(error)
        words = stems(q)
        shown = [(hit, snippet(hit, words, SNIPPET_CHARS)) for hit in hits[(page - 1) * HITS : page * HITS]]
        return visit.show_page(
            "search",
            page,
            shown,
            asked=filters | {"q": q, "mode": mode, "everywhere": everywhere},
            choices={"kinds": SEARCH_KINDS, "modes": MODES},
            hits=shown,
            words=words,
            problem=problem,
            more=len(hits) > page * HITS and page < LAST_SEARCH_PAGE,
        )

    @routes.get("/memories")
    def memories(
        visit: At, state: State = State.CURRENT, type: str = "", tier: str = "", page: Number = 1
    ) -> Response:
        wanted = {"state": state, "type": type, "tier": tier}
        choices = {"types": MEMORY_TYPES, "tiers": TIERS, "states": list(State)}
        found = visit.connection.send(pages.BrowseMemories(state=state, type=type, tier=tier, page=page))
        return visit.show_page("memories", page, found.rows, **vars(found), **wanted, choices=choices)

    @routes.get("/records/{id}")
    def record(visit: At, id: str) -> Response:
        shown, life = visit.connection.send(Show(id=id)), visit.connection.send(pages.ShowLife(id=id))
        if (project := shown.record.project) != GENERAL:
            visit = visiting(visit.request, project)
        line = charts.decay_line(life.curve, *CURVE_SIZE)
        return visit.show("record", **vars(shown), life=life, line=line, size=CURVE_SIZE)

    @routes.get("/review")
    def review(visit: At, page: Number = 1) -> Response:
        found = visit.connection.send(pages.Review(start=(page - 1) * REVIEWS, stop=page * REVIEWS))
        return visit.show_page("review", page, found.items, **vars(found), more=found.total > page * REVIEWS)

    @routes.get("/sessions")
    def sessions(visit: At, id: str = "", at: str = "", page: Number = 1) -> Response:
        if not id:
            listed = visit.connection.send(pages.BrowseSessions(page=page))
            return visit.show_page("sessions", page, listed.rows, **vars(listed))
        found = visit.connection.send(pages.ShowSession(name=id, at=at, page=page))
        session, has_events = found.summary, any(step.event for step in found.steps)
        live = not session.ended_at and time.time() - (session.active_at or 0) < LIVE_SECONDS
        values = {"session": session, "steps": found.steps, "more": found.more, "live": live}
        return visit.show_page("session", found.page, has_events, **values)

    @routes.get("/graph")
    def graph(visit: At, focus: str = "") -> Response:
        if focus.strip() and (found := visit.connection.send(pages.Graph(focus=focus.strip()))):
            places = charts.graph_places(found)
            return visit.show("graph", focus=focus, found=found, places=places, size=charts.GRAPH_SIZE)
        files = visit.connection.send(pages.Profile()).files
        latest = [each.record for each in visit.connection.send(pages.BrowseMemories()).rows[:LATEST]]
        return visit.show("graph", focus=focus, found=None, files=files, latest=latest)

    @routes.get("/knowledge")
    def knowledge(visit: At, file: str = "") -> Response:
        documents = visit.connection.send(pages.ListDocuments())
        if file and file not in (each.path for each in documents):
            raise NotFound("This project has no such document. It may have been moved or deleted.")
        file = file or next((each.path for each in documents), "")
        sections = visit.connection.send(pages.ListSections(path=file))
        return visit.show(
            "knowledge", documents=documents, file=file, sections=sections, home=backend.home.root
        )

    @routes.get("/diagnostics")
    def diagnostics(visit: At) -> Response:
        stats, redactions = visit.connection.send(Stats()), visit.connection.send(pages.CountRedactions())
        return visit.show("diagnostics", stats=stats, redactions=redactions, health=backend.status())

    @routes.get("/audit")
    def audit(visit: At, page: Number = 1) -> Response:
        found = visit.connection.send(pages.BrowseChanges(page=page))
        return visit.show_page("audit", page, found.rows, **vars(found))

    return routes
