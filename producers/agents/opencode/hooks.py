"""OpenCode: the payloads that opencode_plugin.js sends, and what `setup` writes for it."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from ....shared.model.events import Event, EventKind
from ....shared.model.occasion import Cue, Occasion, Reply
from ..common import guidance
from ..common.firing import Firing, ToolUse
from ..common.interface import Commands, HookFile, JsonEntry, Payload, Piece, Places
from ..common.refusals import is_guards_denial
from ..common.translation import as_object, text_field

AGENT = "opencode"
TITLE = "OpenCode"

_PLUGIN = Path(__file__).with_name("plugin.js")
_LIFECYCLE = {
    "start": EventKind.SESSION_START,
    "idle": EventKind.TURN_END,
    "compacted": EventKind.SESSION_END,
    "end": EventKind.SESSION_END,
}
_CUES = {
    "start": Cue.START,
    "prompt": Cue.PROMPT,
    "before_tool": Cue.BEFORE_TOOL,
    "after_tool": Cue.AFTER_TOOL,
    "tool_error": Cue.AFTER_TOOL,
    "compacted": Cue.COMPACTED,
}
_CARRY_TEXT = ("start", "prompt", "after_tool")
_COMMON = {
    "bash": "Bash",
    "shell": "Bash",
    "read": "Read",
    "write": "Write",
    "edit": "Edit",
    "apply_patch": "Edit",
    "patch": "Edit",
    "grep": "Grep",
    "glob": "Glob",
    "list": "LS",
    "webfetch": "WebFetch",
    "websearch": "WebSearch",
    "task": "Agent",
    "subagent": "Agent",
    "skill": "Skill",
    "todowrite": "TodoWrite",
    "question": "AskUserQuestion",
}
_STOPPED = re.compile(r"The user (?:rejected|dismissed|has specified)|Tool execution (?:abort|interr)")
# What the client wraps around a subagent's report, or adds to a command's output.
_ADDED = {
    "Agent": re.compile(r"^</?(?:task|task_result|subagent)\b[^>\n]*>$\n?", re.MULTILINE),
    "Bash": re.compile(r"\n?Exited with code \d+\Z"),
}
# Version 2 calls MCP tools from a script, whose result repeats theirs.
_OWN_IN_SCRIPT = re.compile(r"tools\W{1,2}afterword")


def places() -> Places:
    return {"folder": Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser() / "opencode"}


def is_installed(places: Places) -> bool:
    return places["folder"].exists() or bool(shutil.which("opencode"))


def pieces(places: Places, commands: Commands) -> list[Piece]:
    """No AGENTS.md: a new one would keep OpenCode from reading the user's CLAUDE.md."""
    folder = places["folder"]
    plugin = _PLUGIN.read_text().replace('"HOOK_COMMAND"', json.dumps(commands.hook))
    server = {"type": "local", "command": commands.mcp, "environment": commands.mcp_env}
    return [
        HookFile(what="plugin", file=folder / "plugins" / "afterword.js", text=plugin),
        # OpenCode merges this file with opencode.jsonc.
        JsonEntry(what="MCP server", file=folder / "opencode.json", at=("mcp", "afterword"), value=server),
        *guidance.skills(folder / "skills"),
    ]


def probe(session: str, folder: str) -> tuple[str, Payload]:
    return "start", {"event": "start", "session": session, "folder": folder}


def hook_events(payload: Payload, arrival: Event) -> Iterator[Event]:
    return _firing(payload).events(arrival)


def occasion(payload: Payload, arrival: Event) -> Occasion | None:
    return _firing(payload).occasion(arrival)


def render(occasion: Occasion, reply: Reply) -> str:
    return json.dumps({"deny" if reply.blocks else "context": reply.text})


def _firing(payload: Payload) -> Firing:
    name, text = text_field(payload, "event"), text_field(payload, "text")
    return Firing(
        session=text_field(payload, "session"),
        folder=text_field(payload, "folder"),
        id=text_field(payload, "id"),
        subagent=text_field(payload, "subagent"),
        cue=_CUES.get(name),
        takes_context=name in _CARRY_TEXT,
        lifecycle=_LIFECYCLE.get(name),
        prompt=text if name == "prompt" else "",
        reply=text if name == "reply" else "",
        use=_use(payload, text) if "tool" in payload else None,
    )


def _use(payload: Payload, output: str) -> ToolUse:
    name, arguments = text_field(payload, "tool"), as_object(payload.get("input"))
    common, failed = _COMMON.get(name, name), payload["event"] == "tool_error"
    # A command that timed out or was aborted has a null for its exit code.
    killed = common == "Bash" and payload.get("exit", 0) is None
    script = str(arguments.get("code")) if name == "execute" else ""
    return ToolUse(
        id=text_field(payload, "id"),
        name=name,
        common=common,
        arguments=arguments,
        patch=text_field(arguments, "patchText") if common == "Edit" else "",
        output=_ADDED[common].sub("", output) if common in _ADDED else output,
        exit_code=int(payload.get("exit") or 0) if common == "Bash" else 0,
        failed=failed,
        stopped=killed or (failed and (is_guards_denial(output) or bool(_STOPPED.search(output)))),
        own=name.startswith("afterword_") or bool(_OWN_IN_SCRIPT.search(script)),
    )
