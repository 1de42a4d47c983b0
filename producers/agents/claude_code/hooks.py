"""Claude Code: its hook payloads, the replies that it takes, and what `setup` writes for it."""

import json
import os
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ....shared.model.errors import InvalidInput
from ....shared.model.events import Event, EventKind
from ....shared.model.occasion import Cue, Occasion, Reply
from ..common import guidance
from ..common.interface import (
    MARK,
    Commands,
    Hooks,
    JsonEntry,
    JsonListItem,
    Notice,
    Obstacle,
    Payload,
    Piece,
    Places,
)
from ..common.messages import AGENT as AGENT
from ..common.messages import config_dir, reply_events, summary_events, typed_text, user_events
from ..common.tools import any_call, is_own_tool, tool_call
from ..common.translation import text_field
from .settings import reads_agents_md, why_hooks_do_not_run

TITLE = "Claude Code"

_LIFECYCLE = {
    "SessionStart": EventKind.SESSION_START,
    "SessionEnd": EventKind.SESSION_END,
    "Stop": EventKind.TURN_END,
    "StopFailure": EventKind.TURN_END,
    # What the context is about to lose is learned now, so that it can be handed back afterwards.
    "PreCompact": EventKind.SESSION_END,
}
_CUES = {
    "SessionStart": Cue.START,
    "SubagentStart": Cue.SUBAGENT,
    "UserPromptSubmit": Cue.PROMPT,
    "PreToolUse": Cue.BEFORE_TOOL,
    "PostToolUse": Cue.AFTER_TOOL,
    "PostToolUseFailure": Cue.AFTER_TOOL,
    "Stop": Cue.STOP,
    "PreCompact": Cue.BEFORE_COMPACTION,
}
# A fork has a new id, but begins with its parent's context, so there is nothing to tell it.
_STARTS = {"resume": Cue.RESUMED, "compact": Cue.COMPACTED, "fork": None}
_EVENTS = (*_CUES, "SubagentStop", "PostCompact", "SessionEnd")


def places() -> Places:
    folder = config_dir()
    beside = folder if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
    return {"folder": folder, "state": beside / ".claude.json"}


def is_installed(places: Places) -> bool:
    return any(place.exists() for place in places.values()) or bool(shutil.which("claude"))


def pieces(places: Places, commands: Commands) -> list[Piece]:
    folder, settings = places["folder"], places["folder"] / "settings.json"
    handler = {"type": "command", "command": commands.hook, "timeout": commands.hook_seconds}
    server = {"type": "stdio"} | commands.mcp_server
    return [
        Hooks(what="hooks", file=settings, handlers=dict.fromkeys(_EVENTS, handler), plain_json=True),
        Obstacle(what="hooks", file=settings, at=("disableAllHooks",), value=True),
        Notice(what="hooks", file=settings, text=why_hooks_do_not_run(folder, MARK)),
        JsonListItem(what="permissions", file=settings, at=("permissions", "allow"), value="mcp__afterword"),
        # `ask` wins over `allow`, and forgetting cannot be undone.
        JsonListItem(
            what="permissions", file=settings, at=("permissions", "ask"), value="mcp__afterword__forget"
        ),
        JsonEntry(
            what="MCP server",
            file=places["state"],
            at=("mcpServers", "afterword"),
            value=server | {"alwaysLoad": True},  # or the model sees only the tools' names
            volatile=True,
            plain_json=True,
        ),
        *guidance.skills(folder / "skills"),
        guidance.instructions(folder / "CLAUDE.md"),
    ]


def probe(session: str, folder: str) -> tuple[str, Payload]:
    event = "SessionStart"
    return event, {"hook_event_name": event, "session_id": session, "cwd": folder, "source": "startup"}


def hook_events(payload: Payload, arrival: Event) -> Iterator[Event]:
    name, session = payload.get("hook_event_name"), payload.get("session_id")
    if not isinstance(name, str) or not isinstance(session, str) or not session:
        raise InvalidInput("the payload has no hook_event_name or no session_id")

    base = replace(
        arrival,
        session=session,
        # The turn's id makes a payload that is sent twice, by a hook wired twice, one event.
        delivery=text_field(payload, "prompt_id") or arrival.delivery,
        folder=arrival.folder or text_field(payload, "cwd") or None,
        transcript=text_field(payload, "transcript_path") or None,
        subagent=bool(payload.get("agent_id")),
    )
    if name == "UserPromptSubmit":
        yield from user_events(text_field(payload, "prompt"), base)
    elif name in ("PostToolUse", "PostToolUseFailure"):
        call = tool_call(
            text_field(payload, "tool_name"),
            payload.get("tool_input"),
            payload.get("tool_response"),
            error=text_field(payload, "error") if name == "PostToolUseFailure" else None,
            interrupted=bool(payload.get("is_interrupt")),
        )
        if call:
            ref = text_field(payload, "tool_use_id") or None
            yield replace(base, kind=EventKind.TOOL, delivery=arrival.delivery, ref=ref, tool=call)
    elif name == "Stop":
        yield from reply_events(text_field(payload, "last_assistant_message"), base)
    # A compaction also fires SubagentStop, with no agent type.
    elif name == "SubagentStop" and payload.get("agent_type") != "":
        base = replace(base, subagent=True, transcript=text_field(payload, "agent_transcript_path") or None)
        yield from reply_events(text_field(payload, "last_assistant_message"), base)
        yield replace(base, kind=EventKind.TURN_END)
    elif name == "PostCompact":
        yield from summary_events(text_field(payload, "compact_summary"), base)
    if name in _LIFECYCLE:
        yield replace(base, kind=_LIFECYCLE[name])


def occasion(payload: Payload, arrival: Event) -> Occasion | None:
    name = payload["hook_event_name"]
    cue = _STARTS.get(payload.get("source", ""), Cue.START) if name == "SessionStart" else _CUES.get(name)
    text = typed_text(payload.get("prompt") or "") if cue is Cue.PROMPT else ""
    compacting = cue is Cue.SUBAGENT and payload.get("agent_type") == ""
    if not cue or (cue is Cue.PROMPT and not text) or compacting or payload.get("stop_hook_active"):
        return None
    call = None
    if cue in (Cue.BEFORE_TOOL, Cue.AFTER_TOOL):
        call = any_call(
            payload["tool_name"],
            payload.get("tool_input"),
            payload.get("tool_response"),
            error=payload.get("error") if name == "PostToolUseFailure" else None,
            interrupted=bool(payload.get("is_interrupt")),
        )
    return Occasion(
        cue=cue,
        event=name,
        agent=arrival.agent,
        session=payload["session_id"],
        subagent=payload.get("agent_id") or "",
        time=arrival.time or 0,
        project=arrival.project,
        folder=arrival.folder or payload.get("cwd"),
        text=text,
        tool=call,
        ref=payload.get("tool_use_id"),
        own_call=bool(call and is_own_tool(call.name)),
        reads_agents_md=arrival.agent == AGENT and _reads_agents_md(payload, arrival),
    )


def _reads_agents_md(payload: Payload, arrival: Event) -> bool:
    """The transcript's place tells the client's folder, which a worker's own environment may not."""
    folder = arrival.folder or text_field(payload, "cwd")
    above = Path(text_field(payload, "transcript_path")).parents
    config = above[2] if len(above) > 2 and above[1].name == "projects" else config_dir()
    return os.path.isabs(folder) and reads_agents_md(folder, config)


def render(occasion: Occasion, reply: Reply) -> str:
    if occasion.cue is Cue.BEFORE_COMPACTION:
        return " ".join(reply.text.split())  # it is added to the instructions for the summary
    if occasion.cue is Cue.STOP:
        return json.dumps({"decision": "block", "reason": reply.text})
    denial = {"permissionDecision": "deny", "permissionDecisionReason": reply.text}
    said = denial if reply.blocks else {"additionalContext": reply.text}
    return json.dumps({"hookSpecificOutput": {"hookEventName": occasion.event} | said})
