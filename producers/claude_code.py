"""Claude Code's hook payloads and message texts, as events, and the replies that it takes.

The hook imports this when it spools, so it needs only the standard library.
"""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..shared.errors import InvalidInput
from ..shared.events import Channel, Event, EventKind
from ..shared.serving.frame import without_injected
from ..shared.serving.occasion import Cue, Occasion, Reply
from .claude_tools import any_call, is_own_tool, tool_call

AGENT = "claude-code"

# Blocks that the client adds to what a person typed. One left open runs to the end.
_ADDED_BLOCK = re.compile(
    r"^[ \t]*<(system-reminder|ide_opened_file|ide_selection|ide_diagnostics|local-command-\w+)>"
    r".*?(?:</\1>|\Z)",
    re.DOTALL | re.MULTILINE,
)
_CLIENT_NOTICES = ("[Request interrupted by user", "Operation stopped by hook:", "Stop hook feedback:")
_HOUSEKEEPING_COMMAND = re.compile(
    r"/(?:exit|quit|clear|compact|model|mcp|login|logout|resume|config|status|cost|context|usage|help|"
    r"permissions|plugin|hooks|doctor|ide|effort|rename|export|rewind)(?:\s|$)"
)
_SUMMARY_TRAILERS = ("\nIf you need specific details", "\nPlease continue the conv", "\nContinue the conv")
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
_MACHINE_WRITTEN = re.compile(
    r"<[a-z]+[-_][\w-]+[ >]|Implement the following plan:|This session is being continued|Caveat: The mess"
)


def config_dir() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


def transcripts_dir() -> Path:
    return config_dir() / "projects"


def hook_events(payload: dict[str, Any], arrival: Event) -> Iterator[Event]:
    """The events in one payload. `arrival` says how and when it came."""
    name, session = payload.get("hook_event_name"), payload.get("session_id")
    if not isinstance(name, str) or not isinstance(session, str) or not session:
        raise InvalidInput("the payload has no hook_event_name or no session_id")

    def field(key: str) -> str:
        value = payload.get(key) or ""
        if not isinstance(value, str):
            raise InvalidInput(f"the payload's {key} is not text")
        return value

    base = replace(
        arrival,
        session=session,
        # The turn's id makes a payload that is sent twice, by a hook wired twice, one event.
        delivery=field("prompt_id") or arrival.delivery,
        folder=arrival.folder or field("cwd") or None,
        transcript=field("transcript_path") or None,
        subagent=bool(payload.get("agent_id")),
    )
    if name == "UserPromptSubmit":
        yield from user_events(field("prompt"), base)
    elif name in ("PostToolUse", "PostToolUseFailure"):
        call = tool_call(
            field("tool_name"),
            payload.get("tool_input"),
            payload.get("tool_response"),
            error=field("error") if name == "PostToolUseFailure" else None,
            interrupted=bool(payload.get("is_interrupt")),
        )
        if call:
            ref = field("tool_use_id") or None
            yield replace(base, kind=EventKind.TOOL, delivery=arrival.delivery, ref=ref, tool=call)
    elif name == "Stop":
        yield from reply_events(field("last_assistant_message"), base)
    # A compaction also fires SubagentStop, with no agent type.
    elif name == "SubagentStop" and payload.get("agent_type") != "":
        base = replace(base, subagent=True, transcript=field("agent_transcript_path") or None)
        yield from reply_events(field("last_assistant_message"), base)
        yield replace(base, kind=EventKind.TURN_END)
    elif name == "PostCompact":
        yield from summary_events(field("compact_summary"), base)
    if name in _LIFECYCLE:
        yield replace(base, kind=_LIFECYCLE[name])


def occasion(payload: dict[str, Any], arrival: Event) -> Occasion | None:
    """None if there is nothing to answer."""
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
    )


def render(occasion: Occasion, reply: Reply) -> str:
    """What the hook prints: one line."""
    if occasion.cue is Cue.BEFORE_COMPACTION:
        return " ".join(reply.text.split())  # it is added to the instructions for the summary
    if occasion.cue is Cue.STOP:
        return json.dumps({"decision": "block", "reason": reply.text})
    denial = {"permissionDecision": "deny", "permissionDecisionReason": reply.text}
    said = denial if reply.blocks else {"additionalContext": reply.text}
    return json.dumps({"hookSpecificOutput": {"hookEventName": occasion.event} | said})


def typed_text(prompt: str) -> str:
    """Empty if no person wrote it."""
    blank = Event(kind=EventKind.PROMPT, channel=Channel.HOOK, agent=AGENT, session="", delivery="")
    said = next((each for each in user_events(prompt, blank) if each.kind is EventKind.PROMPT), None)
    said = said and without_injected(said)
    return said.text if said and not _MACHINE_WRITTEN.match(said.text) else ""


def user_events(text: str, base: Event) -> Iterator[Event]:
    """What a person wrote in a user turn, the same whether a hook or the transcript gives it."""
    text = _ADDED_BLOCK.sub("", text).strip()
    if text.startswith("<task-notification>"):
        yield from reply_events(tagged(text, "result"), replace(base, subagent=True))
        return
    if text.startswith(("<command-name>", "<command-message>")):
        text = f"{tagged(text, 'command-name')} {tagged(text, 'command-args')}".strip()
    if text and not text.startswith(_CLIENT_NOTICES) and not _HOUSEKEEPING_COMMAND.match(text):
        yield replace(base, kind=EventKind.PROMPT, text=text)


def reply_events(text: str, base: Event) -> Iterator[Event]:
    if text := text.strip():
        yield replace(base, kind=EventKind.REPLY, text=text)


def summary_events(text: str, base: Event) -> Iterator[Event]:
    """A compaction's summary, without the different wrappings that hook and transcript give it."""
    if "<summary>" in text:
        text = tagged(text, "summary")
    elif text.startswith("This session is being continued"):
        text = text.partition("\nSummary:")[2] or text.partition("\n")[2]
        for trailer in _SUMMARY_TRAILERS:
            text = text.partition(trailer)[0]
    if text := text.strip():
        yield replace(base, kind=EventKind.SUMMARY, text=text)


def tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rsplit(f"</{tag}>", 1)[0].strip()
