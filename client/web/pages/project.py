"""The pages about a project as a whole."""

from fastapi import APIRouter, Response

from ....shared.model.errors import NotFound
from ....shared.protocol import pages
from ....shared.protocol.overview import Overview
from ....shared.protocol.serving import Stats
from .. import charts
from ..visits import At, Number

LATEST = 6

routes = APIRouter()


@routes.get("/")
def overview(visit: At) -> Response:
    found = visit.connection.send(Overview())
    return visit.show(
        "overview",
        **vars(found),
        bars=charts.activity_bars(found.activity.days),
        latest=visit.connection.send(pages.BrowseMemories()).rows[:LATEST],
        reviews=visit.connection.send(pages.Review(stop=0)).total,
        health=visit.backend.status(),
    )


@routes.get("/frame")
def frame(visit: At) -> Response:
    """Shows only what is around every page, for one that does not refresh itself."""
    return visit.show("base")


@routes.get("/knowledge")
def knowledge(visit: At, file: str = "") -> Response:
    documents = visit.connection.send(pages.ListDocuments())
    if file and file not in (each.path for each in documents):
        raise NotFound("This project has no such document. It may have been moved or deleted.")
    file = file or next((each.path for each in documents), "")
    sections = visit.connection.send(pages.ListSections(path=file))
    return visit.show(
        "knowledge", documents=documents, file=file, sections=sections, home=visit.backend.home.root
    )


@routes.get("/diagnostics")
def diagnostics(visit: At) -> Response:
    return visit.show(
        "diagnostics",
        stats=visit.connection.send(Stats()),
        ratings=visit.connection.send(pages.CountRatings()),
        redactions=visit.connection.send(pages.CountRedactions()),
        health=visit.backend.status(),
    )


@routes.get("/redactions")
def redactions(visit: At, kind: str, page: Number = 1) -> Response:
    found = visit.connection.send(pages.BrowseRedacted(kind=kind, page=page))
    return visit.show_page("redactions", page, found.rows, **vars(found), kind=kind, per_page=pages.PAGE)


@routes.get("/audit")
def audit(visit: At, page: Number = 1) -> Response:
    found = visit.connection.send(pages.BrowseChanges(page=page))
    return visit.show_page("audit", page, found.rows, **vars(found))
