"""GitHub Copilot CLI: its hooks in their PascalCase form, and what `setup` writes for it.

That form names the event and gives Claude Code's tool names. It is also what Copilot sends to a
repository's Claude Code hooks.
"""

import json
import os
import re
import shutil
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ....shared.model.events import Event, EventKind
from ....shared.model.occasion import Cue, Occasion, Reply
from ..claude_code.hooks import probe as probe
from ..common import guidance
from ..common.firing import Firing, ToolUse
from ..common.interface import Commands, HookFile, JsonEntry, Obstacle, Payload, Piece, Places
from ..common.refusals import is_guards_denial
from ..common.transcript_tail import latest_rows
from ..common.translation import as_object, text_field

AGENT = "copilot"
TITLE = "GitHub Copilot CLI"

_LIFECYCLE = {
    "SessionStart": EventKind.SESSION_START,
    "Stop": EventKind.TURN_END,
    "PreCompact": EventKind.SESSION_END,
    "SessionEnd": EventKind.SESSION_END,
}
# A subagent gets its rules with its prompt, since not every kind fires SubagentStart.
_CUES = {
    "SessionStart": Cue.START,
    "UserPromptSubmit": Cue.PROMPT,
    "PreToolUse": Cue.BEFORE_TOOL,
    "PostToolUse": Cue.AFTER_TOOL,
    "PostToolUseFailure": Cue.AFTER_TOOL,
    "PreCompact": Cue.COMPACTED,  # nothing fires after it, so the next hook brings the opening
}
_EVENTS = (*_CUES, "Stop", "SubagentStop", "SessionEnd")
_COMMON = {"skill": "Skill", "report_intent": "TaskUpdate", "list_bash": "TaskList", "stop_bash": "TaskStop"}
# A command that fails is reported as a success, with this last line.
_EXIT = re.compile(r"\n?<[^<>\n]{0,80}exit code (-?\d+)>\s*\Z")
_REFUSED = re.compile(
    r"Permission denied and could not request|Permission to (?:run|access) this|The user rejected this tool"
    r"|Denied by preToolUse hook"
)
_LOG_SECONDS = 0.6


def places() -> Places:
    return {"folder": Path(os.environ.get("COPILOT_HOME") or "~/.copilot").expanduser()}


def is_installed(places: Places) -> bool:
    """Not by the program's name, which other products use too."""
    program = shutil.which("copilot")
    return places["folder"].exists() or bool(program and "@github" in Path(program).resolve().parts)


def pieces(places: Places, commands: Commands) -> list[Piece]:
    folder = places["folder"]
    handler = {"type": "command", "bash": commands.hook, "timeoutSec": commands.hook_seconds}
    hooks = {"version": 1, "hooks": {event: [handler] for event in _EVENTS}}
    server = {"type": "local"} | commands.mcp_server
    return [
        HookFile(what="hooks", file=folder / "hooks" / "afterword.json", text=json.dumps(hooks, indent=2)),
        Obstacle(what="hooks", file=folder / "settings.json", at=("disableAllHooks",), value=True),
        JsonEntry(
            what="MCP server",
            file=folder / "mcp-config.json",
            at=("mcpServers", "afterword"),
            value=server | {"tools": ["*"]},
        ),
        *guidance.skills(folder / "skills"),
        guidance.instructions(folder / "copilot-instructions.md"),
    ]


def sent(payload: Payload) -> bool:
    """Claude Code's own payloads have no timestamp, and always name a transcript of another form."""
    transcript = str(payload.get("transcript_path") or "events.jsonl")
    return "timestamp" in payload and Path(transcript).name == "events.jsonl"


def hook_events(payload: Payload, arrival: Event) -> Iterator[Event]:
    firing = _firing(payload)
    if firing.lifecycle is EventKind.TURN_END and not firing.subagent:
        firing = _with_last_reply(firing, payload)
    return firing.events(arrival)


def occasion(payload: Payload, arrival: Event) -> Occasion | None:
    return _firing(payload).occasion(arrival)


def render(occasion: Occasion, reply: Reply) -> str:
    denial = {"permissionDecision": "deny", "permissionDecisionReason": reply.text}
    return json.dumps(denial if reply.blocks else {"additionalContext": reply.text})


def _firing(payload: Payload) -> Firing:
    name = text_field(payload, "hook_event_name")  # SubagentStart has none
    cue = Cue.RESUMED if payload.get("source") == "resume" else _CUES.get(name)
    sessions = (text_field(payload, key) for key in ("parent_agent_id", "session_id", "sessionId"))
    # No call has an id. The size tells apart two that end in the same millisecond.
    moment = f"{payload['timestamp']}/{len(json.dumps(payload))}" if "timestamp" in payload else ""
    return Firing(
        session=next(filter(None, sessions), ""),
        folder=text_field(payload, "cwd"),
        id=moment,
        subagent=text_field(payload, "agent_id"),
        cue=cue,
        takes_context=name != "PreCompact",
        lifecycle=_LIFECYCLE.get(name),
        prompt=text_field(payload, "prompt"),
        reply=text_field(payload, "last_assistant_message"),
        use=_use(payload, moment) if cue in (Cue.BEFORE_TOOL, Cue.AFTER_TOOL) else None,
    )


def _use(payload: Payload, moment: str) -> ToolUse:
    name, given = text_field(payload, "tool_name"), payload.get("tool_input")
    arguments, result = as_object(given), as_object(payload.get("tool_result"))
    error, output = text_field(payload, "error"), text_field(result, "text_result_for_llm")
    ended = _EXIT.search(output) if name in ("Bash", "read_bash") else None
    outran_its_wait = name == "Bash" and bool(result) and not ended and arguments.get("mode") != "async"
    refused = result.get("result_type") in ("denied", "rejected") or bool(_REFUSED.match(error))
    patch = given if isinstance(given, str) else arguments.get("input") or arguments.get("patch")
    return ToolUse(
        id=moment,
        name=name,
        common=_COMMON.get(name, name),
        arguments=arguments,
        patch=patch if name == "Edit" and isinstance(patch, str) else "",
        output=error or (output[: ended.start()] if ended else output),
        exit_code=int(ended[1]) if ended else 0,
        failed=payload["hook_event_name"] == "PostToolUseFailure",
        stopped=outran_its_wait or refused or is_guards_denial(error),
        own=name.startswith("afterword-"),
    )


def _with_last_reply(firing: Firing, payload: Payload) -> Firing:
    """No payload holds it. The session may have gone on since the hook fired."""
    log, stopped_at = text_field(payload, "transcript_path"), text_field(payload, "timestamp")
    _wait_for_log(log, stopped_at)
    for row in latest_rows(log, '"assistant.message"'):
        said = as_object(row.get("data"))
        is_it = row.get("type") == "assistant.message" and not row.get("agentId")
        if is_it and str(row.get("timestamp")) <= stopped_at:
            return replace(firing, id=text_field(said, "messageId"), reply=text_field(said, "content"))
    return firing


def _wait_for_log(log: str, moment: str) -> None:
    """Copilot writes it in batches, a little after it fires the hook."""
    deadline = time.monotonic() + _LOG_SECONDS
    while (last := next(latest_rows(log, '"timestamp"'), None)) and time.monotonic() < deadline:
        if str(last.get("timestamp")) >= moment:
            return
        time.sleep(0.05)
