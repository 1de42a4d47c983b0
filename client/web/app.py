"""The application: pages, actions and the API, with one way of reporting a failure."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from ...shared.model.errors import AfterwordError, InvalidInput, NotFound, Unavailable
from .actions import action_routes
from .api import api_routes
from .backend import Backend, StackStopped
from .pages import PAGE_ROUTERS
from .templating import render
from .visits import UnknownProject

_STATUS = {InvalidInput: 422, NotFound: 404, Unavailable: 503}


def build_app(backend: Backend, stop: Callable[[], None]) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from a CDN.
    app = FastAPI(
        title="Afterword",
        version=version("afterword"),
        docs_url=None,
        redoc_url=None,
        # Otherwise a variable meant for the user's own app would switch these on.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        generate_unique_id_function=lambda route: route.name,
    )
    app.include_router(api_routes(backend))
    app.state.backend = backend
    for pages in PAGE_ROUTERS:
        app.include_router(pages, include_in_schema=False)
    app.include_router(action_routes(backend, stop), include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in (AfterwordError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _report)
    return app


def _fault(found: dict[str, Any]) -> str:
    if found["type"] == "json_invalid":
        return f"The body is not JSON, from character {found['loc'][-1]}."
    if found["loc"] == ("body",):
        return "The body is a JSON object, sent with `Content-Type: application/json`."
    return f"`{found['loc'][-1]}`: {found['msg']}."


def _report(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):  # its own answer would repeat the input, secrets and all
        status, message = 422, " ".join(map(_fault, error.errors()))
    elif isinstance(error, HTTPException):
        status, message = error.status_code, f"{error.detail}."
    else:
        status = next((code for kind, code in _STATUS.items() if isinstance(error, kind)), 500)
        message = str(error)
    if request.method != "GET" or request.url.path.startswith("/api/"):
        return JSONResponse({"error": message}, status)
    project = None if isinstance(error, UnknownProject) else request.query_params.get("project")
    place = {"project": project, "projects": [project] if project else [], "pauses": []}
    return render(
        request, "problem", status, message=message, stopped=isinstance(error, StackStopped), **place
    )
