"""The JSON API, for programs in other languages. Its routes keep working in later releases."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field

from ...ops.health.verdicts import Status
from ...shared.model import limits
from ...shared.model.errors import InvalidInput
from ...shared.model.records import Forgotten, Hit, Kind, Record
from .backend import Backend
from .guard import BODY_BYTES

_FAILURES = {
    401: "The token is missing or wrong.",
    403: "The `Host` or the `Origin` is not this server's.",
    404: "No record has that id.",
    411: "The body has no `Content-Length`.",
    413: f"The body has more than {BODY_BYTES:,} bytes.",
    422: "A field or a parameter is unknown, missing or wrong.",
    500: "The store is damaged, or the request has failed for another reason.",
    503: "The stack is stopped, or did not answer in time.",
}


class Problem(BaseModel):
    error: str


class InProject(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt field would be ignored in silence

    project: str | None = Field(None, description="By default, that of the folder the server was started in.")


class NewRecord(InProject):
    text: str = Field(description="Secrets are scrubbed before it is stored.")
    session: str | None = Field(None, description="Your own id for the session that it belongs to.")
    metadata: dict[str, Any] | None = Field(
        None, description="Any JSON object. It comes back with the record."
    )


class Observation(NewRecord):
    outcome: Literal["success", "failure", "interrupted"] | None = None


class Memory(NewRecord):
    scope: Literal["project", "general"] = Field("project", description="Every project sees `general`.")
    triggers: list[str] = Field([], description="Calls that bring it up: `bash:deploy`, `path:migrations/`.")
    expires: str | None = Field(
        None, description="A date, a time or a duration such as `7d`, after which it is no longer found."
    )


class SearchParameters(InProject):
    query: str = Field("", description="Without one, the newest records that pass the filters.")
    limit: int = Field(10, description=f"From 1 to {limits.RESULTS}.")
    by: Literal["record", "session"] = Field(
        "record", description="`session` gives one hit for each session."
    )
    mode: Literal["hybrid", "keyword", "vector", "rrf"] = "hybrid"
    kind: list[str] | None = Field(None, description="A kind such as `memory`, or a type such as `fix`.")
    since: str | None = Field(None, description="A date, a time, or an age such as `7d`.")
    until: str | None = Field(None, description="As `since`. A day that is named is included.")
    min_relevance: float = Field(0, description="From 0 to 1. With 0.5, most unrelated queries find nothing.")
    token: str | None = Field(None, exclude=True, description="In place of the bearer token.")


def _refuse_unknown_parameters(request: Request) -> None:
    """Refuses a parameter that the route's description lacks, or `?purg=true` would only forget."""
    described = request.app.openapi()["paths"][request.scope["route"].path][request.method.lower()]
    known = [each["name"] for each in described.get("parameters", []) if each["in"] == "query"]
    for name in request.query_params:
        if name not in (*known, "token"):
            takes = f"takes: {', '.join(known)}" if known else "takes none"
            raise InvalidInput(f"`{name[:40]}` is no parameter of this route, which {takes}.")


def api_routes(backend: Backend) -> APIRouter:
    failures: dict[int | str, dict[str, Any]] = {
        status: {"model": Problem, "description": cause} for status, cause in _FAILURES.items()
    }
    described = Depends(HTTPBearer(auto_error=False))  # `Guard` has checked it; this only documents it
    routes = APIRouter(
        prefix="/api", dependencies=[described, Depends(_refuse_unknown_parameters)], responses=failures
    )

    @routes.post("/observe")
    def observe(given: Observation) -> Record:
        """Record something that happened. It is found by search, and never injected."""
        return backend.client(given.project).observe(**given.model_dump(exclude={"project"}))

    @routes.post("/remember")
    def remember(given: Memory) -> Record:
        """Save a memory. The answer comes once it is committed and searchable."""
        return backend.client(given.project).remember(**given.model_dump(exclude={"project"}))

    @routes.get("/search")
    def search(asked: Annotated[SearchParameters, Query()]) -> list[Hit]:
        """The best matches in a project and in the general scope, best first."""
        given = asked.model_dump(exclude={"project"})
        if not asked.query.strip():  # a search lists only what passes some filter
            given["kind"] = asked.kind or list(Kind)
        return backend.client(asked.project).search(**given)

    @routes.get("/records/{id}")
    def get(id: str) -> Record:
        """One record, in any project."""
        return backend.client(None).show(id)

    @routes.delete("/records/{id}")
    def forget(id: str, purge: bool = False) -> Forgotten:
        """Remove a record for good, with what quotes it. `purge` also erases the bytes."""
        return backend.client(None).forget(id, purge=purge)

    @routes.get("/status")
    def status() -> Status:
        """Each stage's backlog, the model and the counts. It answers even while the stack is down."""
        return backend.status(counts=True)

    return routes
