"""Finds the folder that an MCP client works in. It may have started the server somewhere else."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio.from_thread
from mcp.server.session import ServerSession
from mcp.shared.exceptions import MCPError
from mcp.types import ListRootsRequest
from pydantic import BaseModel, ValidationError

from ...producers.agents.contract import WORKSPACE_VARIABLE

_ROOTS_SECONDS = 2
# These start a server in the session's own folder, so from them even the home folder means something.
_STARTING_IN_PLACE = ("codex", "gemini", "opencode")


class _Roots(BaseModel):
    """The SDK's own model takes only URLs, and Cursor has answered with plain paths."""

    roots: list[dict[str, Any]]


def client_name(session: ServerSession) -> str:
    return session.client_params.client_info.name.lower() if session.client_params else ""


def workspace_of(session: ServerSession) -> str | None:
    """Returns None if nothing tells it. It must be called from a tool's thread."""
    if folder := os.environ.get("CLAUDE_PROJECT_DIR"):
        return os.path.abspath(folder)
    started_in = os.getcwd()
    for offered in (_roots(session), _in_environment()):
        if folders := [each for each in map(os.path.expanduser, offered) if _may_be_workspace(each)]:
            inside = _may_be_workspace(started_in) and any(
                Path(started_in).is_relative_to(os.path.realpath(each)) for each in folders
            )
            return started_in if inside else folders[0]  # the hooks, too, go by the first
    in_place = any(name in client_name(session) for name in _STARTING_IN_PLACE)
    return started_in if in_place or _may_be_workspace(started_in) else None


def _may_be_workspace(folder: str) -> bool:
    """A variable that the client left unfilled is no absolute path."""
    return os.path.isabs(folder) and os.path.realpath(folder) not in ("/", os.path.realpath(Path.home()))


def _in_environment() -> list[str]:
    """Cursor fills in the first variable for `setup`, and sets the second by itself."""
    paths = os.environ.get("WORKSPACE_FOLDER_PATHS", "")
    return [os.environ.get(WORKSPACE_VARIABLE, ""), *re.split(r",(?=[/~])", paths)]


def _roots(session: ServerSession) -> list[str]:
    """Asks at each call, since a window may open another folder and keep its servers."""
    offered = session.client_capabilities and session.client_capabilities.roots is not None
    if not (offered and session.can_send_request):
        return []
    try:
        answer = anyio.from_thread.run(session.send_request, ListRootsRequest(), _Roots, _ROOTS_SECONDS)
    except (MCPError, ValidationError):  # some clients declare roots, and then do not list them
        return []
    uris = (str(root.get("uri")) for root in answer.roots)
    return [url2pathname(urlsplit(uri).path) if uri.startswith("file:") else uri for uri in uris]
