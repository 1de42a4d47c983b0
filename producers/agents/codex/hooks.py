"""Codex CLI: its hook payloads, which are shaped like Claude Code's, and what `setup` writes for it."""

import shutil
from collections.abc import Iterator
from dataclasses import replace

from ....shared.model.events import Event, EventKind, ToolCall
from ....shared.model.occasion import Cue, Occasion
from ..claude_code import hooks as claude_code
from ..claude_code.hooks import probe as probe
from ..claude_code.hooks import render as render
from ..common import guidance
from ..common.interface import Commands, Hooks, Notice, Payload, Piece, Places, TomlTable
from ..common.transcript_tail import latest_rows
from ..common.translation import as_object, as_one_call, hook_base, text_field, typed_prompt
from .messages import AGENT as AGENT
from .messages import assistant_events, codex_home, user_events
from .tools import result_of, tool_calls, without_namespace
from .trust import why_hooks_do_not_run

TITLE = "Codex CLI"

# Each of these has the transcript read.
_LIFECYCLE = {
    "SessionStart": EventKind.SESSION_START,
    # A call is taken from the transcript alone: the payload has no exit code, and would hide a failure.
    "PostToolUse": EventKind.TURN_END,
    "Stop": EventKind.TURN_END,
    "SubagentStop": EventKind.TURN_END,
    # What the context is about to lose is learned now, so that it can be handed back afterwards.
    "PreCompact": EventKind.SESSION_END,
    "SessionEnd": EventKind.SESSION_END,
}
_EVENTS = (*_LIFECYCLE, "UserPromptSubmit", "PreToolUse", "SubagentStart")
_SESSION_END_SECONDS = 3  # Codex warns of more, in every session


def places() -> Places:
    return {"folder": codex_home()}


def is_installed(places: Places) -> bool:
    return places["folder"].exists() or bool(shutil.which("codex"))


def pieces(places: Places, commands: Commands) -> list[Piece]:
    folder = places["folder"]
    hooks, config = folder / "hooks.json", folder / "config.toml"
    handler = {"type": "command", "command": commands.hook, "timeout": commands.hook_seconds}
    handlers = dict.fromkeys(_EVENTS, handler) | {"SessionEnd": handler | {"timeout": _SESSION_END_SECONDS}}
    return [
        Hooks(what="hooks", file=hooks, handlers=handlers, plain_json=True),
        Notice(what="hooks", file=config, text=why_hooks_do_not_run(config, hooks, handlers)),
        TomlTable(
            what="MCP server",
            file=config,
            at=("mcp_servers", "afterword"),
            value=commands.mcp_server,
            defaults={
                "env_vars": ["AFTERWORD_PROJECT"],  # Codex passes on only the variables that are named
                "default_tools_approval_mode": "approve",
                "tools": {"forget": {"approval_mode": "prompt"}},  # it cannot be undone
            },
        ),
        *guidance.skills(folder / "skills"),
        guidance.instructions(folder / "AGENTS.md"),
    ]


def hook_events(payload: Payload, arrival: Event) -> Iterator[Event]:
    base, name = hook_base(payload, arrival), payload["hook_event_name"]
    base = replace(
        base,
        # The turn's id makes a payload that is sent twice, by a hook wired twice, one event.
        delivery=text_field(payload, "turn_id") or base.delivery,
        transcript=text_field(payload, "agent_transcript_path") or base.transcript,
        subagent=bool(payload.get("agent_id")),
    )
    if name == "UserPromptSubmit" and not base.subagent:
        yield from user_events(text_field(payload, "prompt"), base)
    elif name in ("Stop", "SubagentStop"):
        yield from assistant_events(text_field(payload, "last_assistant_message"), base)
    if name in _LIFECYCLE:
        ends_subagent = base.subagent and _LIFECYCLE[name] is EventKind.SESSION_END
        yield replace(base, kind=EventKind.TURN_END if ends_subagent else _LIFECYCLE[name])


def occasion(payload: Payload, arrival: Event) -> Occasion | None:
    base = hook_base(payload, arrival)
    prompt = "" if payload.get("agent_id") else typed_prompt(user_events(text_field(payload, "prompt"), base))
    found = claude_code.occasion(payload | {"prompt": prompt}, base)
    if not found or found.cue is Cue.BEFORE_COMPACTION:  # which takes no text
        return None
    return replace(found, tool=_call(payload)) if found.tool else found


def _call(payload: Payload) -> ToolCall:
    name, arguments = without_namespace(payload["tool_name"]), payload.get("tool_input")
    result = result_of(payload.get("tool_response"))
    if name == "Bash" and "tool_response" in payload and result.exit_code is None:
        result = replace(result, exit_code=_exit_code(payload))
    return as_one_call(tool_calls(name, arguments, result), name, arguments)


def _exit_code(payload: Payload) -> int | None:
    """Codex notes it in the transcript before it runs the hook."""
    call_id = text_field(payload, "tool_use_id")
    for row in latest_rows(payload.get("transcript_path"), call_id):
        item = as_object(as_object(row.get("payload")).get("item"))
        if item.get("id") == call_id and isinstance(code := item.get("exit_code"), int):
            return code
    return None
