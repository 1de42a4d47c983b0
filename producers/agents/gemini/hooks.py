"""Gemini CLI: its hook payloads, the replies that it takes, and what `setup` writes for it."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import replace

from ....shared.model.events import Event, EventKind, ToolCall
from ....shared.model.occasion import Cue, Occasion, Reply
from ..claude_code.hooks import probe as probe
from ..common import guidance
from ..common.interface import MARK, Commands, Hooks, JsonEntry, Obstacle, OwnFile, Payload, Piece, Places
from ..common.tools import is_own_tool, response_text
from ..common.transcript_tail import latest_rows
from ..common.translation import as_one_call, hook_base, text_field, typed_prompt
from .messages import AGENT as AGENT
from .messages import gemini_home, user_events
from .tools import common_name, tool_calls

TITLE = "Gemini CLI"

# Not PreCompress, which fires before every request to the model.
_CUES = {
    "SessionStart": Cue.START,
    "BeforeAgent": Cue.PROMPT,
    "BeforeTool": Cue.BEFORE_TOOL,
    "AfterTool": Cue.AFTER_TOOL,
    "AfterAgent": Cue.STOP,
}
_EVENTS = (*_CUES, "SessionEnd")
_LIFECYCLE = {"SessionStart": EventKind.SESSION_START, "SessionEnd": EventKind.SESSION_END}
# `trust` in the server's entry would allow `forget` too, which cannot be undone.
_POLICY = f"""\
# {MARK}
[[rule]]
mcpName = "afterword"
toolName = "*"
decision = "allow"
priority = 10

[[rule]]
mcpName = "afterword"
toolName = "forget"
decision = "ask_user"
priority = 11
"""


def places() -> Places:
    return {"folder": gemini_home()}


def is_installed(places: Places) -> bool:
    """Not by the folder alone, which Antigravity uses too."""
    return (places["folder"] / "settings.json").exists() or bool(shutil.which("gemini"))


def pieces(places: Places, commands: Commands) -> list[Piece]:
    folder, settings = places["folder"], places["folder"] / "settings.json"
    milliseconds = commands.hook_seconds * 1000
    handler = {"name": "afterword", "type": "command", "command": commands.hook, "timeout": milliseconds}
    return [
        Hooks(what="hooks", file=settings, handlers=dict.fromkeys(_EVENTS, handler)),
        Obstacle(what="hooks", file=settings, at=("hooksConfig", "enabled"), value=False),
        Obstacle(what="hooks", file=settings, at=("hooksConfig", "disabled"), value=["afterword"]),
        JsonEntry(
            what="MCP server", file=settings, at=("mcpServers", "afterword"), value=commands.mcp_server
        ),
        OwnFile(what="permissions", file=folder / "policies" / "afterword.toml", text=_POLICY),
        *guidance.skills(folder / "skills"),
        guidance.instructions(folder / "GEMINI.md"),
    ]


def hook_events(payload: Payload, arrival: Event) -> Iterator[Event]:
    """A hook only has the transcript read. Its own copies would not match what is there, and be doubled.

    A call has no id, a prompt has its commands expanded, and a reply is all of the turn's texts joined.
    """
    base = hook_base(payload, arrival)
    yield replace(base, kind=_LIFECYCLE.get(payload["hook_event_name"], EventKind.TURN_END))


def occasion(payload: Payload, arrival: Event) -> Occasion | None:
    base, name = hook_base(payload, arrival), payload["hook_event_name"]
    cue = Cue.RESUMED if payload.get("source") == "resume" else _CUES.get(name)
    text = typed_prompt(user_events(text_field(payload, "prompt"), base)) if cue is Cue.PROMPT else ""
    if not cue or (cue is Cue.PROMPT and not text) or payload.get("stop_hook_active"):
        return None
    call = _call(payload) if cue in (Cue.BEFORE_TOOL, Cue.AFTER_TOOL) else None
    return Occasion(
        cue=cue,
        event=name,
        agent=base.agent,
        session=base.session,
        time=base.time or 0,
        project=base.project,
        folder=base.folder,
        text=text,
        tool=call,
        ref=_call_id(payload) if call else None,
        own_call=bool(call and is_own_tool(call.common)),
        # A start's text is put before the first prompt, and on resuming the client drops both.
        # So the opening stays owed, and comes with that prompt's own answer.
        takes_context=cue in (Cue.PROMPT, Cue.AFTER_TOOL),
    )


def render(occasion: Occasion, reply: Reply) -> str:
    if occasion.cue is Cue.STOP:
        # The reason becomes a prompt, and these tags keep it from being captured as the user's.
        return json.dumps({"decision": "deny", "reason": f"<hook_context>{reply.text}</hook_context>"})
    if reply.blocks:
        return json.dumps({"decision": "deny", "reason": reply.text})
    said = {"hookEventName": occasion.event, "additionalContext": reply.text}
    return json.dumps({"hookSpecificOutput": said})


def _call(payload: Payload) -> ToolCall:
    name, arguments = payload["tool_name"], payload.get("tool_input")
    response = payload.get("tool_response") or {}
    output = response_text(response.get("llmContent"))
    calls = tool_calls(name, arguments, output, failed=bool(response.get("error")))
    return replace(as_one_call(calls, common_name(name), arguments), name=name)


def _call_id(payload: Payload) -> str | None:
    """The chat notes a call before it runs. A rating is inferred from the call that was answered."""
    wanted = (payload["tool_name"], payload.get("tool_input"))
    for row in latest_rows(payload.get("transcript_path"), '"toolCalls"'):
        for call in row.get("toolCalls") or ():
            if (call.get("name"), call.get("args")) == wanted:
                return call.get("id") or None
    return None
