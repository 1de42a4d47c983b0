"""The agents that Afterword knows, and the reading of what their hooks send. Standard library only."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib import import_module

from ...shared.model import limits
from ...shared.model.errors import WRONG_SHAPE, InvalidInput
from ...shared.model.events import Event, EventKind, Route
from ...shared.model.hook_calls import HookCall
from ...shared.model.own_sessions import is_own_folder
from ...shared.projects.head import branch_at
from .contract import SCRIPTED, Agent, DatabaseReader, Payload, TranscriptReader

# Each has its `AGENT` in agent.py. `setup` takes the first if it finds none installed.
_PACKAGES = ("claude_code", "codex", "gemini", "copilot", "cursor", "opencode")

_LOADED: list[Agent] = [import_module(f".{package}.agent", __package__).AGENT for package in _PACKAGES]
AGENTS = {agent.name: agent for agent in _LOADED}


@cache
def transcript_readers() -> dict[str, type[TranscriptReader]]:
    """Returns the reader of each agent that has one, by the agent's name."""
    return {name: reader for name, agent in AGENTS.items() if (reader := agent.transcript_reader())}


@cache
def database_readers() -> dict[str, type[DatabaseReader]]:
    """Returns the reader of each agent that keeps its sessions in a database, by the agent's name."""
    return {name: reader for name, agent in AGENTS.items() if (reader := agent.database_reader())}


def read_hook_entry(entry: Mapping[str, bytes]) -> tuple[Agent, Payload, Event]:
    """Returns the agent that sent a hook's entry, its payload and its arrival."""
    name = entry["agent"].decode()
    if name not in AGENTS:
        raise InvalidInput(f"there is no agent called {name!r}")
    too_deep = InvalidInput(f"the payload is nested more than {limits.EVENT_DEPTH} levels deep")
    try:
        payload = json.loads(entry["payload"].decode("utf-8-sig", errors="replace"))
    except RecursionError:
        raise too_deep from None
    if limits.is_deeper(payload, limits.EVENT_DEPTH):
        raise too_deep
    if not isinstance(payload, dict):
        raise InvalidInput("the payload is not a JSON object")
    if entry.get("scripted"):
        payload[SCRIPTED] = True
    # Some agents run another's hooks as well as their own. An event that so comes twice has one id.
    sender = next((agent for agent in AGENTS.values() if agent.sent(payload, name)), AGENTS[name])
    return sender, payload, replace(arrival_of(entry), agent=sender.name)


def hook_events_in(entry: Mapping[str, bytes]) -> Iterator[Event]:
    """Yields the events of a hook's entry, each with the branch that its folder has checked out now."""
    agent, payload, arrival = read_hook_entry(entry)
    working_in = payload["cwd"] if isinstance(payload.get("cwd"), str) else None
    for event in agent.hook_events(payload, arrival):
        yield replace(event, branch=branch_at(event.folder, working_in))


def arrival_of(entry: Mapping[str, bytes]) -> Event:
    return Event(
        kind=EventKind.SESSION_START,  # the agent sets the kind and the session
        session="",
        channel=Route.HOOK,
        agent=entry["agent"].decode(),
        delivery=entry["delivery"].decode(),
        time=float(entry["time"]),
        project=os.fsdecode(entry["project"]).strip() or None,
        folder=os.fsdecode(entry["folder"]) or None,
    )


def hook_call_in(entry: Mapping[str, bytes]) -> tuple[Agent, HookCall] | tuple[None, None]:
    """Returns the sender and what it asks. An unreadable payload asks nothing; capture reports it."""
    with suppress(InvalidInput, RecursionError, *WRONG_SHAPE):
        agent, payload, arrival = read_hook_entry(entry)
        if (hook_call := agent.hook_call(payload, arrival)) and not is_own_folder(hook_call.folder):
            return agent, hook_call
    return None, None
