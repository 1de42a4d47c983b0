"""One call of a tool: a client for the session that makes it, in that session's project."""

import os
import time
import uuid
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from mcp.server.context import ServerRequestContext

from ...producers.agents.cursor import hooks as cursor
from ...shared.model import identity
from ...shared.model.errors import InvalidInput
from ...shared.model.injections import Channel, Injection
from ...shared.model.location import named
from ...shared.model.records import GENERAL, Kind, Record
from ...shared.projects.locating import locate
from ...shared.store.callers import UNHOOKED
from ...shared.text.frame import inert
from ..client import Client, chosen_project
from ..connection import Connection
from ..web.launcher import link_to_ui
from .workspace import client_name, workspace_of

Caller = dict[str, str]

_OWN_SESSION = str(uuid.uuid4())
_SERVE_SECONDS = 1  # a stalled pipeline must not hold back a result for longer
_SESSION_VARIABLES = {"CODEX_THREAD_ID": "codex", "COPILOT_AGENT_SESSION_ID": "copilot"}
_NO_WORKSPACE = (
    "The project cannot be told: this client started Afterword outside any workspace, and names none. "
    "The user can open a folder, or set AFTERWORD_WORKSPACE to one or AFTERWORD_PROJECT to a name in "
    "this server's `env`. `search` with all_projects and `remember` with the scope general work as it is."
)

connection = cache(Connection)  # made at the first call, so that start-up waits for nothing


class Call(Client):
    _by_agent = True

    def __init__(self, request: ServerRequestContext[Any, Any], *, needs_project: bool) -> None:
        """A call that needs no project is made from the general scope when its own cannot be told."""
        meta, params, project = request.meta or {}, request.params or {}, chosen_project(None)
        folder = None if project else workspace_of(request.session)
        location = named(project) if project else locate(folder) if folder else None
        tool_use = _word(meta.get("claudecode/toolUseId"))
        client, call = client_name(request.session), tool_use
        if not call and (cursor.AGENT in client or not location):
            call = identity.announcement(params["name"], params.get("arguments") or {})
        self._connection = connection()
        found = self._connection.ask(
            "caller",
            location=location and vars(location),
            chosen=bool(project),
            call=call,
            # Claude Code may itself run inside another agent, and inherit its variables.
            named=None if tool_use else _named_session(meta),
            client=client,
            otherwise=_starting_session(),
        )
        if needs_project and not found["location"]:
            raise InvalidInput(_NO_WORKSPACE)
        self._location, self._caller = found["location"] or vars(named(GENERAL)), found["caller"]

    @property
    def project(self) -> str:
        return inert(self._location["name"])

    def ask(self, op: str, **fields: Any) -> dict[str, Any]:
        return self._connection.ask(op, location=self._location, caller=self._caller, **fields)

    def write(self, op: str, **fields: Any) -> dict[str, Any]:
        return self._connection.write(op, location=self._location, caller=self._caller, **fields)

    def ui_link(self) -> str:
        return link_to_ui(self._connection, self._location)

    def served(self, text: str, records: Iterable[Record], exploring: Iterable[str] = ()) -> str:
        """Notes that the text hands these out, so that they await rating and are not injected again."""
        if ids := [each.id for each in records if each.kind in (Kind.MEMORY, Kind.EPISODE)]:
            injection = Injection(
                id=identity.record_id(uuid.uuid4().hex),
                time=time.time(),
                channel=Channel.MCP,
                chars=len(text),
                records=ids,
                exploring=[*exploring],
            )
            self._connection.post(
                "served",
                _SERVE_SECONDS,
                location=self._location,
                caller=self._caller,
                injections=[vars(injection)],
            )
        return text


def _named_session(meta: Mapping[str, Any]) -> Caller | None:
    turn = meta.get("x-codex-turn-metadata")
    said = [
        ("codex", turn.get("session_id") if isinstance(turn, Mapping) else None),
        ("codex", meta.get("threadId")),
        (None, meta.get("sessionId") or meta.get("session_id")),
        *((agent, os.environ.get(name)) for name, agent in _SESSION_VARIABLES.items()),
    ]
    for agent, value in said:
        if session := _word(value):
            return {"session": session} | ({"agent": agent} if agent else {})
    return None


def _starting_session() -> Caller:
    """The last resort. Claude Code's variable is stale after `/clear` and wrong under `--continue`."""
    if session := _word(os.environ.get("CLAUDE_CODE_SESSION_ID")):
        return {"agent": "claude-code", "session": session}
    return {"agent": UNHOOKED, "session": _OWN_SESSION}


def _word(value: object) -> str | None:
    return value if isinstance(value, str) and value.isprintable() and 0 < len(value) <= 200 else None
