"""The one check that every request passes, and the headers that every answer gets."""

import secrets
import time

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .launcher import LOOPBACK

BODY_BYTES = 1_000_000
POLLING = "x-polling"  # a header: a page that refreshes itself is not in use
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
        self._app, self._token = app, token
        self._hosts = {f"{LOOPBACK}:{port}", f"localhost:{port}"}
        self._cookie = f"afterword-{port}"  # cookies know no ports
        self.last_used = time.monotonic()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        request = Request(scope)
        refusal = self._refusal(request)
        if not refusal and POLLING not in request.headers:
            self.last_used = time.monotonic()

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if not refusal and self._is_token(request.query_params.get("token")):
                    headers.append(
                        "Set-Cookie", f"{self._cookie}={self._token}; HttpOnly; SameSite=Strict; Path=/"
                    )
            await send(message)

        await (refusal or self._app)(scope, receive, with_headers)

    def _refusal(self, request: Request) -> Response | None:
        def refuse(status: int, message: str) -> Response:
            headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
            if "text/html" in request.headers.get("accept", ""):
                return PlainTextResponse(message, status, headers)
            return JSONResponse({"error": message}, status, headers)

        host = request.headers.get("host", "").lower()
        if host not in self._hosts:
            return refuse(403, "This server answers only to its loopback address.")
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return refuse(403, "Requests from other sites are refused.")
        bearer = request.headers.get("authorization", "").partition(" ")[2]
        given = (bearer, request.query_params.get("token"), request.cookies.get(self._cookie))
        if not any(map(self._is_token, given)):
            return refuse(401, "The token is missing or wrong. `afterword ui` prints a link that has it.")
        if "transfer-encoding" in request.headers:
            return refuse(411, "Send the body with a Content-Length.")
        if int(request.headers.get("content-length", 0)) > BODY_BYTES:
            return refuse(413, f"A request's body is limited to {BODY_BYTES:,} bytes.")
        return None

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(errors="replace"), self._token.encode())
