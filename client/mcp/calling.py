"""One call of a tool: a client for the session that makes it, in that session's project."""

import os
import time
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from mcp.server.context import ServerRequestContext

from ...producers.agents.registry import AGENTS
from ...shared.model import identity
from ...shared.model.errors import InvalidInput
from ...shared.model.injections import Channel, Injection
from ...shared.model.location import named
from ...shared.model.records import Hit, Record
from ...shared.model.stretches import Settlement
from ...shared.projects.locating import locate
from ...shared.protocol.envelope import Caller
from ...shared.protocol.feedback import NoteServed
from ...shared.protocol.serving import UNHOOKED, Identify
from ...shared.text.frame import inert
from ..client import client_on
from ..connection import Connection, chosen_project
from ..transport import open_transport
from .workspace import client_name, clues_of, workspace_of

_OWN_SESSION = str(uuid.uuid4())
_NO_WORKSPACE = (
    "The project cannot be told: this client started Afterword outside any workspace, and names none. "
    "The user can open a folder, or set AFTERWORD_WORKSPACE to one or AFTERWORD_PROJECT to a name in "
    "this server's `env`. `search` with all_projects and `remember` with the scope general work as it is."
)

transport = cache(open_transport)  # made at the first call, so that start-up waits for nothing


class ToolSession:
    """Who calls a tool, and where. If that needs no project and none can be told, it is the general scope."""

    def __init__(self, request: ServerRequestContext[Any, Any], *, needs_project: bool) -> None:
        meta, params, project = request.meta or {}, request.params or {}, chosen_project(None)
        folder = None if project else workspace_of(request.session)
        location = named(project) if project else locate(folder) if folder else None
        keys = (agent.mcp.call_id_key for agent in AGENTS.values())
        call = next(filter(None, (_word(meta.get(key)) for key in keys if key)), None)
        # An agent that gives its calls ids may itself run inside another, and inherit that one's variables.
        known = replace(Caller() if call else _named_session(meta), location=location, is_agent=True)
        if not call and (
            not location or any(each.announces_by_arguments for each in clues_of(request.session))
        ):
            call = identity.announcement(params["name"], params.get("arguments") or {})
        client = client_name(request.session)
        asked = Identify(call=call, client=client, is_chosen=bool(project), otherwise=_starting_session())
        caller = Connection(transport(), known).send(asked)
        if needs_project and not caller.location:
            raise InvalidInput(_NO_WORKSPACE)
        self.connection = Connection(transport(), replace(caller, location=caller.place))
        self.memory = client_on(self.connection)
        self._client, self._folder = request.session, folder

    def working_folder(self) -> str:
        """Returns where relative paths start: the client's folder, unless the session works elsewhere."""
        root = self.connection.caller.place.root
        folder = self._folder or workspace_of(self._client) or os.getcwd()
        return root if root and not Path(folder).is_relative_to(root) else folder

    @property
    def project(self) -> str:
        return inert(self.connection.caller.place.name)

    def served(self, text: str, records: Iterable[Record], exploring: Iterable[str] = ()) -> str:
        """Notes that the text hands these out, so that they await rating and are not given again."""
        told = [part.id for each in records for part in (each, *_settlements_of(each)) if part]
        if ids := list(dict.fromkeys(told)):
            injection = Injection(
                id=identity.record_id(uuid.uuid4().hex),
                time=time.time(),
                channel=Channel.MCP,
                chars=len(text),
                subagent=self.connection.caller.subagent or "",
                records=ids,
                exploring=[*exploring],
            )
            self.connection.post(NoteServed(injections=[injection]))
        return text


def _settlements_of(record: Record) -> list[Settlement | None]:
    return [record.settlement, record.amendment] if isinstance(record, Hit) else []


def _named_session(meta: Mapping[str, Any]) -> Caller:
    """Returns the session that the call's `_meta` names, or else the environment."""
    said = [
        *((name, _nested(meta, path)) for name, agent in AGENTS.items() for path in agent.mcp.session_keys),
        (None, meta.get("sessionId") or meta.get("session_id")),
        *((name, os.environ.get(agent.mcp.session_variable)) for name, agent in AGENTS.items()),
    ]
    return _first_session(said) or Caller()


def _starting_session() -> Caller:
    """Returns the last resort: the session that started this server, which may be over, or one of its own."""
    said = ((name, os.environ.get(agent.mcp.first_session_variable)) for name, agent in AGENTS.items())
    return _first_session(said) or Caller(agent=UNHOOKED, session=_OWN_SESSION)


def _first_session(said: Iterable[tuple[str | None, object]]) -> Caller | None:
    return next((Caller(agent=agent, session=name) for agent, value in said if (name := _word(value))), None)


def _nested(value: object, path: Iterable[str]) -> object:
    for key in path:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


def _word(value: object) -> str | None:
    if isinstance(value, str) and value.isprintable() and value.strip() and len(value) <= 200:
        return value
    return None
