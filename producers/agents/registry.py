"""The agents, behind one interface. The hook imports this when it spools: standard library only."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ...shared.model import limits
from ...shared.model.errors import WRONG_SHAPE, InvalidInput
from ...shared.model.events import Channel, Event, EventKind
from ...shared.model.occasion import Occasion
from .claude_code import hooks as claude_code
from .codex import hooks as codex
from .common.interface import Agent
from .copilot import hooks as copilot
from .cursor import hooks as cursor
from .gemini import hooks as gemini
from .opencode import hooks as opencode

ADAPTERS: dict[str, Agent] = {
    claude_code.AGENT: claude_code,
    codex.AGENT: codex,
    gemini.AGENT: gemini,
    copilot.AGENT: copilot,
    cursor.AGENT: cursor,
    opencode.AGENT: opencode,
}


def read_hook_entry(entry: Mapping[str, bytes]) -> tuple[Agent, dict[str, Any], Event]:
    agent = entry["agent"].decode()
    if agent not in ADAPTERS:
        raise InvalidInput(f"there is no adapter for the agent {agent!r}")
    too_deep = InvalidInput(f"the payload is nested more than {limits.EVENT_DEPTH} levels deep")
    try:
        payload = json.loads(entry["payload"].decode("utf-8-sig", errors="replace"))
    except RecursionError:
        raise too_deep from None
    if limits.is_deeper(payload, limits.EVENT_DEPTH):
        raise too_deep
    if not isinstance(payload, dict):
        raise InvalidInput("the payload is not a JSON object")
    if agent == claude_code.AGENT:
        agent = _sender(payload)
    return ADAPTERS[agent], payload, replace(arrival_of(entry), agent=agent)


def arrival_of(entry: Mapping[str, bytes]) -> Event:
    return Event(
        kind=EventKind.SESSION_START,  # the adapter sets the kind and the session
        session="",
        channel=Channel.HOOK,
        agent=entry["agent"].decode(),
        delivery=entry["delivery"].decode(),
        time=float(entry["time"]),
        project=os.fsdecode(entry["project"]).strip() or None,
        folder=os.fsdecode(entry["folder"]) or None,
    )


def _sender(payload: dict[str, Any]) -> str:
    """Of a payload that came by Claude Code's hooks, which two other agents also run.

    With their own hooks set up as well, an event comes twice under one id, and is stored and served once.
    """
    if cursor.sent(payload):
        return cursor.AGENT
    return copilot.AGENT if copilot.sent(payload) else claude_code.AGENT


def occasion_in(entry: Mapping[str, bytes]) -> tuple[Agent, Occasion] | tuple[None, None]:
    """A payload that cannot be read has none. Capture sets it aside, with the reason."""
    with suppress(InvalidInput, RecursionError, *WRONG_SHAPE):
        adapter, payload, arrival = read_hook_entry(entry)
        if occasion := adapter.occasion(payload, arrival):
            return adapter, occasion
    return None, None
