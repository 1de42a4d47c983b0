"""One call of a tool: a client for the session that makes it, in that session's project."""

import os
import time
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from mcp.server.context import ServerRequestContext

from ...producers.agents.cursor.agent import AGENT as CURSOR
from ...shared.model import identity
from ...shared.model.errors import InvalidInput
from ...shared.model.injections import Channel, Injection
from ...shared.model.location import named
from ...shared.model.records import Kind, Record
from ...shared.projects.locating import locate
from ...shared.protocol.envelope import Caller
from ...shared.protocol.feedback import NoteServed
from ...shared.protocol.serving import Identify
from ...shared.store.callers import UNHOOKED
from ...shared.text.frame import inert
from ..client import client_on
from ..connection import Connection, chosen_project
from ..transport import open_transport
from .workspace import client_name, workspace_of

_OWN_SESSION = str(uuid.uuid4())
_SESSION_VARIABLES = {"CODEX_THREAD_ID": "codex", "COPILOT_AGENT_SESSION_ID": "copilot"}
_NO_WORKSPACE = (
    "The project cannot be told: this client started Afterword outside any workspace, and names none. "
    "The user can open a folder, or set AFTERWORD_WORKSPACE to one or AFTERWORD_PROJECT to a name in "
    "this server's `env`. `search` with all_projects and `remember` with the scope general work as it is."
)

transport = cache(open_transport)  # made at the first call, so that start-up waits for nothing


class Call:
    def __init__(self, request: ServerRequestContext[Any, Any], *, needs_project: bool) -> None:
        """A call that needs no project is made from the general scope when its own cannot be told."""
        meta, params, project = request.meta or {}, request.params or {}, chosen_project(None)
        folder = None if project else workspace_of(request.session)
        location = named(project) if project else locate(folder) if folder else None
        tool_use = _word(meta.get("claudecode/toolUseId"))
        client, call = client_name(request.session), tool_use
        if not call and (CURSOR.name in client or not location):
            call = identity.announcement(params["name"], params.get("arguments") or {})
        # Claude Code may itself run inside another agent, and inherit its variables.
        known = replace(Caller() if tool_use else _named_session(meta), location=location, is_agent=True)
        asked = Identify(call=call, client=client, is_chosen=bool(project), otherwise=_starting_session())
        caller = Connection(transport(), known).send(asked)
        if needs_project and not caller.location:
            raise InvalidInput(_NO_WORKSPACE)
        self.connection = Connection(transport(), replace(caller, location=caller.place))
        self.memory = client_on(self.connection)

    @property
    def project(self) -> str:
        return inert(self.connection.caller.place.name)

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
            self.connection.post(NoteServed(injections=[injection]))
        return text


def _named_session(meta: Mapping[str, Any]) -> Caller:
    turn = meta.get("x-codex-turn-metadata")
    said = [
        ("codex", turn.get("session_id") if isinstance(turn, Mapping) else None),
        ("codex", meta.get("threadId")),
        (None, meta.get("sessionId") or meta.get("session_id")),
        *((agent, os.environ.get(name)) for name, agent in _SESSION_VARIABLES.items()),
    ]
    for agent, value in said:
        if session := _word(value):
            return Caller(agent=agent, session=session)
    return Caller()


def _starting_session() -> Caller:
    """The last resort. Claude Code's variable is stale after `/clear` and wrong under `--continue`."""
    if session := _word(os.environ.get("CLAUDE_CODE_SESSION_ID")):
        return Caller(agent="claude-code", session=session)
    return Caller(agent=UNHOOKED, session=_OWN_SESSION)


def _word(value: object) -> str | None:
    return (
        value
        if isinstance(value, str) and value.isprintable() and value.strip() and len(value) <= 200
        else None
    )
