"""The tools. A docstring is the description that the agent reads, and pays for in every session."""

from collections.abc import Callable
from typing import Any, Literal

from mcp.server.mcpserver import Context

from .calling import Call
from .lines import listing

Request = Context[Any, Any]


def search(request: Request, query: str, limit: int = 8) -> str:
    """Search memories and past sessions, by words and by meaning."""
    call = _call(request)
    hits = call.search(query, limit)
    return call.served(listing(hits, query), hits) or "Nothing found."


def remember(
    request: Request,
    text: str,
    scope: Literal["project", "general"] = "project",
    triggers: list[str] | None = None,
) -> str:
    """Save a lasting fact, rule, decision or lesson."""
    record = _call(request).remember(text, scope=scope, triggers=triggers or ())
    return f"Remembered in {record.project} as {record.id}."


def _call(request: Request) -> Call:
    return Call(request.request_context.meta)


READING: tuple[Callable[..., str], ...] = (search,)
ALL = (*READING, remember)
