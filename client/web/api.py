"""The JSON API, for programs in other languages. Its routes keep working in later releases."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict

from ...ops.status import Status
from ...shared.records import Forgotten, Hit, Record
from .backend import Backend


class Problem(BaseModel):
    error: str


class Write(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str
    project: str | None = None
    session: str | None = None
    metadata: dict[str, Any] | None = None


class Observation(Write):
    outcome: Literal["success", "failure", "interrupted"] | None = None


class Memory(Write):
    scope: Literal["project", "general"] = "project"
    triggers: list[str] = []
    expires: str | None = None


def api_routes(backend: Backend) -> APIRouter:
    failures: dict[int | str, dict[str, Any]] = {
        status: {"model": Problem} for status in (401, 404, 422, 503)
    }
    described = Depends(HTTPBearer(auto_error=False))  # `Guard` has checked it; this only documents it
    routes = APIRouter(prefix="/api", dependencies=[described], responses=failures)

    @routes.post("/observe")
    def observe(given: Observation) -> Record:
        """Record something that happened. It is found by search, and never injected."""
        return backend.client(given.project).observe(**given.model_dump(exclude={"project"}))

    @routes.post("/remember")
    def remember(given: Memory) -> Record:
        """Save a memory. The answer comes once it is committed and searchable."""
        return backend.client(given.project).remember(**given.model_dump(exclude={"project"}))

    @routes.get("/search")
    def search(
        query: str = "",
        project: str | None = None,
        limit: int = 10,
        by: Literal["record", "session"] = "record",
        mode: Literal["hybrid", "keyword", "vector", "rrf"] = "hybrid",
        kind: Annotated[list[str] | None, Query()] = None,
        since: str | None = None,
        until: str | None = None,
        min_relevance: float = 0,
    ) -> list[Hit]:
        """The best matches in a project and in the general scope, best first."""
        return backend.client(project).search(
            query, limit, by=by, mode=mode, kind=kind, since=since, until=until, min_relevance=min_relevance
        )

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
