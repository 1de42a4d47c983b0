"""One request for a page, with the project that it is about and the frame around it."""

import math
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Query, Request, Response
from fastapi.responses import RedirectResponse

from ...shared.model.errors import NotFound
from ...shared.protocol.feedback import PauseInForce
from ...shared.protocol.pages import ProjectNames
from ..connection import Connection
from .backend import Backend
from .templating import link, render

Number = Annotated[int, Query(ge=1, le=1_000_000)]


class UnknownProject(NotFound):
    """The URL names no project, so no link on the page that says so may name it again."""


@dataclass(frozen=True)
class Visit:
    request: Request
    backend: Backend
    project: str
    projects: list[str]
    pauses: list[PauseInForce]  # those that hold here

    @property
    def connection(self) -> Connection:
        return self.backend.connection(self.project)

    def show(self, template: str, **values: Any) -> Response:
        frame = {"project": self.project, "projects": self.projects, "pauses": self.pauses}
        return render(self.request, template, **frame | values)

    def show_page(self, template: str, page: int, filled: object, **values: Any) -> Response:
        """Shows one page of a list or, if the list has shrunk under its link, leads to its last or first."""
        if page > 1 and not filled:
            last = math.ceil((values.get("total") or 0) / values.get("per_page", 1))
            query = dict(self.request.query_params) | {"page": min(last, page - 1) if last > 1 else None}
            return RedirectResponse(link(self.request.url.path, **query))
        return self.show(template, page=page, **values)


def visiting(request: Request, project: str = "") -> Visit:
    """Returns the visit to the named project, or else to the server's own or the last active one."""
    backend: Backend = request.app.state.backend
    known = backend.connection(project).send(ProjectNames())
    if project and not known.here:
        raise UnknownProject("No project has that name. It may have been merged, or may hold nothing yet.")
    name = known.here or known.names[0]
    pauses = [each for each in known.pauses if each.project in (None, name)]
    return Visit(request, backend, name, list(dict.fromkeys([*known.names, name])), pauses)


At = Annotated[Visit, Depends(visiting)]
