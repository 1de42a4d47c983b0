"""Gemini CLI's tools, mapped to the common kinds of tool call."""

import re
from dataclasses import replace
from typing import Any

from ....shared.model.events import ToolCall
from ..common.translation import blocked, shell_call, translated

SHELL_TOOL = "run_shell_command"

# Each tool's common name, and the common names of its arguments.
_COMMON = {
    "read_file": ("Read", {"absolute_path": "file_path"}),
    "read_many_files": ("Read", {}),
    "write_file": ("Write", {}),
    "replace": ("Edit", {}),
    "glob": ("Glob", {"dir_path": "path"}),
    "list_directory": ("Glob", {"dir_path": "path"}),
    "grep_search": ("Grep", {"dir_path": "path"}),
    "search_file_content": ("Grep", {"dir_path": "path"}),
    "web_fetch": ("WebFetch", {}),
    "google_web_search": ("WebSearch", {}),
    "activate_skill": ("Skill", {"name": "skill"}),
    "write_todos": ("TodoWrite", {}),
    "tracker_create_task": ("TaskCreate", {}),
    "tracker_update_task": ("TaskUpdate", {}),
    "ask_user": ("AskUserQuestion", {}),
    "invoke_agent": ("Agent", {}),
    "delegate_to_agent": ("Agent", {"objective": "prompt"}),
    "codebase_investigator": ("Agent", {"objective": "prompt"}),
    "generalist": ("Agent", {"request": "prompt"}),
}
# These steer the client and say nothing about the work.
_BOOKKEEPING = re.compile(r"update_topic|enter_plan_mode|complete_task|tracker_(?!(?:create|update)_task)\w+")
_MCP_TOOL = re.compile(r"mcp_([^_]+)_(.+)|(.+?)__(.+)")
_HOOK_CONTEXT = re.compile(r"<hook_context>.*?(?:</hook_context>|\Z)", re.DOTALL)
_UNTRUSTED = re.compile(r"\A<(untrusted_\w+)[^>]*>\n?(.*?)\n?</\1>\Z", re.DOTALL)
_SHELL_HEADER = re.compile(
    r"\A(?:Command: .*?\nDirectory: [^\n]*\n)?(?:Output|Stdout): (?:\(empty\))?", re.DOTALL
)
# From the last line up.
_SHELL_TRAILER = ("Process Group PGID", "Background PIDs", "Signal", "Exit Code")
_STOPPED = ("Command was cancelled by user", "[Operation Cancelled]")
_REFUSED = re.compile(
    r'Tool execution (?:blocked: |denied by policy|for "[^"]*" (?:denied by policy|requires user))'
    r'|Agent execution stopped by hook|User denied execution|Tool "[^"]*" not found|params(?:/\S+)? must '
    r"|Command (?:rejected|injection detected)"
)


def tool_calls(
    name: str, arguments: Any, output: str, *, failed: bool = False, interrupted: bool = False
) -> list[ToolCall]:
    """Returns the call if it is worth keeping. `output` is the error of one that failed."""
    calls = _calls(name, arguments, output, failed, interrupted)
    return blocked(calls, output) if (failed or name == SHELL_TOOL) and _REFUSED.match(output) else calls


def common_name(name: str) -> str:
    if mcp := _MCP_TOOL.fullmatch(name):
        return "__".join(("mcp", *filter(None, mcp.groups())))
    return "Bash" if name == SHELL_TOOL else _COMMON.get(name, (name,))[0]


def without_hook_context(text: str) -> str:
    """Returns the text without what hooks answered, which may hold Afterword's own memories."""
    return _HOOK_CONTEXT.sub("", text).strip()


def _calls(name: str, arguments: Any, output: str, failed: bool, interrupted: bool) -> list[ToolCall]:
    given: dict[str, Any] = arguments if isinstance(arguments, dict) else {}
    output = _UNTRUSTED.sub(r"\2", without_hook_context(output))
    interrupted |= output.startswith(_STOPPED)
    if _BOOKKEEPING.fullmatch(name):
        return []
    if name == SHELL_TOOL and _SHELL_HEADER.match(output):
        output, exit_code = _unwrapped(output)
        command, purpose = str(given.get("command") or ""), str(given.get("description") or "")
        exit_code = exit_code or int(failed)
        return shell_call(name, command, output, exit_code, purpose=purpose, interrupted=interrupted)
    if name == SHELL_TOOL:
        failed |= output.startswith("Command was automatically cancelled")
        output = output.replace("Command moved to background", "Command running in background", 1)
        return translated(name, "Bash", given, output, failed=failed, interrupted=interrupted)
    _, renamed = _COMMON.get(name, (name, {}))
    given = {renamed.get(key, key): value for key, value in given.items()}
    calls = translated(name, common_name(name), given, output, failed=failed, interrupted=interrupted)
    if name == "read_many_files":
        # The scrubber must know every file that was read, and a pattern does not tell.
        read = re.findall(r"^--- (.+) ---$", output, re.MULTILINE)
        files = tuple(path for path in read if path != "End of content")
        return [replace(call, files=files) for call in calls]
    return calls


def _unwrapped(answer: str) -> tuple[str, int]:
    """Returns a command's output and its exit code."""
    output, trailer = _SHELL_HEADER.sub("", answer), {}
    for label in _SHELL_TRAILER:
        rest, _, last = output.rpartition("\n")
        if last.startswith(f"{label}: "):
            output, trailer[label] = rest, last.removeprefix(f"{label}: ")
    output = output.removesuffix("\nError: (none)").removesuffix("\nStderr: (empty)")
    code, signal = (re.fullmatch(r"-?[1-9]\d*", trailer.get(label, "")) for label in ("Exit Code", "Signal"))
    return output, int(code[0]) if code else 128 + int(signal[0]) if signal else 0
