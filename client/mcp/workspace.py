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

from ...producers.agents.contract import WORKSPACE_VARIABLE, McpClues
from ...producers.agents.registry import AGENTS

_ROOTS_SECONDS = 2


class _Roots(BaseModel):
    """A client's list of roots. The SDK's own model takes only URLs, but some clients send plain paths."""

    roots: list[dict[str, Any]]


def client_name(session: ServerSession) -> str:
    return session.client_params.client_info.name.lower() if session.client_params else ""


def clues_of(session: ServerSession) -> list[McpClues]:
    """Returns the clues of each agent whose name is part of the client's."""
    return [agent.mcp for name, agent in AGENTS.items() if name in client_name(session)]


def workspace_of(session: ServerSession) -> str | None:
    """Returns the client's folder, or None if nothing tells it. It must be called from a tool's thread."""
    for agent in AGENTS.values():
        if folder := os.environ.get(agent.mcp.folder_variable):
            return os.path.abspath(folder)
    started_in = os.getcwd()
    for offered in (_roots(session), _in_environment()):
        if folders := [each for each in map(os.path.expanduser, offered) if _may_be_workspace(each)]:
            inside = _may_be_workspace(started_in) and any(
                Path(started_in).is_relative_to(os.path.realpath(each)) for each in folders
            )
            return started_in if inside else folders[0]  # the hooks, too, go by the first
    in_place = any(each.starts_in_place for each in clues_of(session))
    return started_in if in_place or _may_be_workspace(started_in) else None


def _may_be_workspace(folder: str) -> bool:
    """Tells whether a folder may be a workspace. A variable that was left unfilled is no absolute path."""
    return os.path.isabs(folder) and os.path.realpath(folder) not in ("/", os.path.realpath(Path.home()))


def _in_environment() -> list[str]:
    """Returns the folder that the agent fills in for `setup`, and then those that it lists by itself."""
    listed = (os.environ.get(agent.mcp.workspaces_variable, "") for agent in AGENTS.values())
    folders = [folder for paths in listed for folder in re.split(r",(?=[/~])", paths)]
    return [os.environ.get(WORKSPACE_VARIABLE, ""), *folders]


def _roots(session: ServerSession) -> list[str]:
    """Asks the client for its folders, at each call, since a window may open another and keep its servers."""
    offered = session.client_capabilities and session.client_capabilities.roots is not None
    if not (offered and session.can_send_request):
        return []
    try:
        answer = anyio.from_thread.run(session.send_request, ListRootsRequest(), _Roots, _ROOTS_SECONDS)
    except (MCPError, ValidationError):  # some clients declare roots, and then do not list them
        return []
    uris = (str(root.get("uri")) for root in answer.roots)
    return [url2pathname(urlsplit(uri).path) if uri.startswith("file:") else uri for uri in uris]
