"""Cursor: its hook payloads, which it also sends to Claude Code's hooks, and what `setup` writes for it."""

import json
import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ....shared.model.events import Event, EventKind
from ....shared.model.identity import announcement
from ....shared.model.occasion import Cue, Occasion, Reply
from ..common import guidance
from ..common.firing import Firing, ToolUse
from ..common.interface import Commands, Hooks, JsonDefault, JsonEntry, Payload, Piece, Places
from ..common.refusals import is_guards_denial
from ..common.tools import response_text
from ..common.translation import as_object, text_field

AGENT = "cursor"
TITLE = "Cursor"
WORKSPACE_VARIABLE = "AFTERWORD_WORKSPACE"  # Cursor starts a user-level MCP server in the home folder

_LIFECYCLE = {
    "sessionStart": EventKind.SESSION_START,
    "stop": EventKind.TURN_END,
    "preCompact": EventKind.SESSION_END,
    "sessionEnd": EventKind.SESSION_END,
}
_CUES = {
    "sessionStart": Cue.START,
    "beforeSubmitPrompt": Cue.PROMPT,
    "preToolUse": Cue.BEFORE_TOOL,
    "postToolUse": Cue.AFTER_TOOL,
    "postToolUseFailure": Cue.AFTER_TOOL,
    "preCompact": Cue.COMPACTED,  # nothing fires after it, so the next hook brings the opening
}
_EVENTS = (*_CUES, "afterAgentResponse", "stop", "sessionEnd")
_COMMON = {"Shell": "Bash", "StrReplace": "Edit", "Delete": "Edit", "Task": "Agent"}
# An MCP tool's name need not say whose it is. So ours are known by their names and their arguments.
OWN_TOOLS = {
    "search": {"query", "limit", "kind", "since", "file", "outcome", "all_projects"},
    "lessons": {"query", "limit"},
    "show": {"id", "around"},
    "observe": {"text", "outcome"},
    "remember": {"text", "scope", "triggers"},
    "update": {"id", "text", "triggers"},
    "forget": {"id"},
    "rate": {"ratings"},
    "episode": {"action", "goal", "outcome", "summary", "id"},
    "synthesis_context": {"episode"},
    "synthesize": {"episode", "decision", "text", "ids", "outcome", "triggers"},
    "consolidate": {"dry_run"},
    "status": set(),
    "open_ui": set(),
}
_OWN_SERVER = re.compile(r"MCP:(?:user-)?afterword[-_:]")


def places() -> Places:
    return {"folder": Path.home() / ".cursor"}


def is_installed(places: Places) -> bool:
    return places["folder"].exists() or any(map(shutil.which, ("cursor", "cursor-agent")))


def pieces(places: Places, commands: Commands) -> list[Piece]:
    folder, hooks = places["folder"], places["folder"] / "hooks.json"
    handler = {"command": commands.hook, "timeout": commands.hook_seconds}
    server = {"type": "stdio"} | commands.mcp_server
    server["env"] = commands.mcp_env | {WORKSPACE_VARIABLE: "${workspaceFolder}"}
    return [
        JsonDefault(what="hooks", file=hooks, at=("version",), value=1),
        Hooks(what="hooks", file=hooks, handlers=dict.fromkeys(_EVENTS, handler), grouped=False),
        JsonEntry(what="MCP server", file=folder / "mcp.json", at=("mcpServers", "afterword"), value=server),
        *guidance.skills(folder / "skills"),
    ]


def probe(session: str, folder: str) -> tuple[str, Payload]:
    event = "sessionStart"
    return event, {"hook_event_name": event, "conversation_id": session, "workspace_roots": [folder]}


def sent(payload: Payload) -> bool:
    return "cursor_version" in payload


def hook_events(payload: Payload, arrival: Event) -> Iterator[Event]:
    return _firing(payload).events(arrival)


def occasion(payload: Payload, arrival: Event) -> Occasion | None:
    firing = _firing(payload)
    found = firing.occasion(arrival)
    if found and firing.use and firing.use.own:
        tool = _OWN_SERVER.sub("", firing.use.name).removeprefix("MCP:")
        return replace(found, ref=announcement(tool, firing.use.arguments))
    return found


def render(occasion: Occasion, reply: Reply) -> str:
    # Some versions give the model only the user's message.
    denial = {"permission": "deny", "user_message": reply.text, "agent_message": reply.text}
    return json.dumps(denial if reply.blocks else {"additional_context": reply.text})


def _firing(payload: Payload) -> Firing:
    name = text_field(payload, "hook_event_name")
    cue, roots = _CUES.get(name), payload.get("workspace_roots") or [""]
    return Firing(
        session=text_field(payload, "conversation_id"),
        folder=str(roots[0]),
        id=text_field(payload, "generation_id"),
        cue=cue,
        takes_context=name not in ("preToolUse", "preCompact"),
        lifecycle=_LIFECYCLE.get(name),
        prompt=text_field(payload, "prompt") if cue is Cue.PROMPT else "",
        reply=text_field(payload, "text") if name == "afterAgentResponse" else "",
        use=_use(payload) if cue in (Cue.BEFORE_TOOL, Cue.AFTER_TOOL) else None,
    )


def _use(payload: Payload) -> ToolUse:
    name, arguments = text_field(payload, "tool_name"), as_object(payload.get("tool_input"))
    error, result = text_field(payload, "error_message"), as_object(payload.get("tool_output"))
    declined = payload.get("failure_type") == "permission_denied" or is_guards_denial(error)
    # The result of a read or a search only repeats what was asked.
    output = "" if name in ("Read", "Grep") else response_text(result or payload.get("tool_output"))
    call_id = text_field(payload, "tool_use_id")
    return ToolUse(
        id=call_id and f"{call_id}:{name}",  # an edit may be a Read and a Write under one id
        name=name,
        common=_COMMON.get(name, name),
        arguments=arguments,
        output=error or output,
        exit_code=int(result.get("exitCode") or 0) if name == "Shell" else 0,
        failed=payload["hook_event_name"] == "postToolUseFailure" or result.get("isError") is True,
        stopped=declined or bool(payload.get("is_interrupt")),
        own=_is_own(name, arguments),
    )


def _is_own(name: str, arguments: Payload) -> bool:
    known = OWN_TOOLS.get(name.removeprefix("MCP:")) if name.startswith("MCP:") else None
    return bool(_OWN_SERVER.match(name)) or (known is not None and arguments.keys() <= known)
