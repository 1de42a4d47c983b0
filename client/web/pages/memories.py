"""The pages on which memories are curated."""

from fastapi import APIRouter, Response

from ....shared.model.memory_types import MEMORY_TYPES, STATEMENT_TYPES
from ....shared.model.records import GENERAL, Kind, State
from ....shared.protocol import pages
from ....shared.protocol.search import Show
from .. import charts
from ..visits import At, Number, visiting

REVIEWS = 10
CURVE_SIZE = (600, 140)
TIERS = ("hot", "warm", "cold", "evictable")

routes = APIRouter()


@routes.get("/memories")
def memories(
    visit: At, q: str = "", state: State = State.CURRENT, type: str = "", tier: str = "", page: Number = 1
) -> Response:
    wanted = {"q": q, "state": state, "type": type, "tier": tier}
    choices = {"types": (*MEMORY_TYPES, Kind.EPISODE), "own_types": STATEMENT_TYPES, "tiers": TIERS}
    found = visit.connection.send(pages.BrowseMemories(state=state, type=type, tier=tier, words=q, page=page))
    values = vars(found) | wanted | {"choices": choices | {"states": list(State)}}
    return visit.show_page("memories", page, found.rows, **values, per_page=pages.PAGE)


@routes.get("/records/{id}")
def record(visit: At, id: str) -> Response:
    shown, life = visit.connection.send(Show(id=id)), visit.connection.send(pages.ShowLife(id=id))
    if shown.record.project not in (GENERAL, visit.project):
        visit = visiting(visit.request, shown.record.project)
    line = charts.decay_line(life.curve, *CURVE_SIZE)
    return visit.show(
        "record", **vars(shown), life=life, line=line, size=CURVE_SIZE, own_types=STATEMENT_TYPES
    )


@routes.get("/review")
def review(visit: At, page: Number = 1) -> Response:
    found = visit.connection.send(pages.Review(start=(page - 1) * REVIEWS, stop=page * REVIEWS))
    more = found.total > page * REVIEWS
    return visit.show_page("review", page, found.items, **vars(found), more=more, per_page=REVIEWS)
