"""The list of sessions, and one session's timeline."""

import time

from fastapi import APIRouter, Response

from ....producers.agents.registry import AGENTS
from ....shared.model.errors import InvalidInput
from ....shared.protocol import pages
from ...search_times import search_times
from ..visits import At, Number, Visit

LIVE_SECONDS = 86_400  # a session that is silent for longer is not said to go on

routes = APIRouter()


@routes.get("/sessions")
def sessions(
    visit: At,
    id: str = "",
    at: str = "",
    first: str = "",
    q: str = "",
    agent: str = "",
    since: str = "",
    until: str = "",
    failed: bool = False,
    page: Number = 1,
) -> Response:
    if id:
        return _timeline(visit, pages.ShowSession(name=id, at=at, first=first, page=page))
    try:
        _, start, end = search_times(None, since or None, until or None)
        wanted = pages.BrowseSessions(
            words=q, agent=agent, since=start, until=end, has_failures=failed, page=page
        )
        listed, problem = visit.connection.send(wanted), ""
    except InvalidInput as error:  # shown in place of the list, so that typing can go on
        listed, problem = pages.Page(rows=[], more=False), str(error)
    asked = {"q": q, "agent": agent, "since": since, "until": until, "failed": failed}
    values = {"asked": asked, "problem": problem, "agents": list(AGENTS)}
    return visit.show_page("sessions", page, listed.rows, **vars(listed), **values)


def _timeline(visit: Visit, request: pages.ShowSession) -> Response:
    found = visit.connection.send(request)
    session, events = found.summary, [step.id for step in found.steps if step.event]
    live = not session.ended_at and time.time() - (session.active_at or 0) < LIVE_SECONDS
    values = {"session": session, "steps": found.steps, "earlier": found.earlier, "failures": found.failures}
    return visit.show_page("session", found.page, events, **values, live=live, first=next(iter(events), ""))
