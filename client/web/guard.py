"""The one check that every request passes, and the headers that every answer gets."""

import time
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .credentials import Credentials
from .launcher import LOOPBACK, TICKET_ROUTE
from .templating import entrance

BODY_BYTES = 1_000_000
POLLING = "x-polling"  # a header: a page that refreshes itself is not in use
_STATIC_PATHS = {f"/static/{file.name}" for file in Path(__file__).with_name("static").iterdir()}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",  # the browser must keep no copy of what may be purged
}


class Guard:
    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._credentials = app, Credentials(token)
        self._hosts = {f"{LOOPBACK}:{port}", f"localhost:{port}"}
        self.last_used = time.monotonic()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        request = Request(scope)
        refusal = self._refusal(request)
        if not (refusal or POLLING in request.headers or _is_public(request)):
            self.last_used = time.monotonic()
        request.state.browser_key = self._credentials.browser_key  # every page hands it to its scripts

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (refusal or self._ticket_for(request) or self._app)(scope, receive, with_headers)

    def _ticket_for(self, request: Request) -> Response | None:
        if (request.method, request.scope["path"]) != ("POST", TICKET_ROUTE):
            return None
        return PlainTextResponse(self._credentials.issue_ticket())

    def _refusal(self, request: Request) -> Response | None:
        def refuse(status: int, message: str) -> Response:
            headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
            if "text/html" not in request.headers.get("accept", ""):
                return JSONResponse({"error": message}, status, headers)
            if status == 401:
                return HTMLResponse(entrance(), status, headers)
            return PlainTextResponse(message, status)

        host = request.headers.get("host", "").lower()
        if host not in self._hosts:
            return refuse(403, "This server answers only to its loopback address.")
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return refuse(403, "Requests from other sites are refused.")
        if not (_is_public(request) or self._is_admitted(request)):
            return refuse(401, "The token is missing or wrong. `afterword ui --json` gives it.")
        if "transfer-encoding" in request.headers:
            return refuse(411, "Send the body with a Content-Length.")
        if int(request.headers.get("content-length", 0)) > BODY_BYTES:
            return refuse(413, f"A request's body is limited to {BODY_BYTES:,} bytes.")
        return None

    def _is_admitted(self, request: Request) -> bool:
        query, bearer = request.query_params, request.headers.get("authorization", "").partition(" ")[2]
        opens_a_link = (request.method, request.scope["path"]) == ("GET", "/")
        if opens_a_link and self._credentials.redeem(query.get("ticket", "")):
            return True
        return any(map(self._credentials.accepts, (bearer, query.get("token"))))


def _is_public(request: Request) -> bool:
    """Tells whether it asks for a static file. A browser sends no key for those, and they hold no data."""
    return request.method == "GET" and request.scope["path"] in _STATIC_PATHS
