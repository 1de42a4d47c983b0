"""Codex's tools, mapped to the common kinds of tool call."""

import json
import re
import shlex
from dataclasses import dataclass
from typing import Any

from ....shared.model.events import ToolCall
from ..common.inputs import as_object
from ..common.patches import PATCH_TOOL, FileChange, changes_in_patch, edit_calls, sides_of
from ..common.tools import response_text
from ..common.translation import blocked, shell_call, translated

POLL_TOOL = "write_stdin"
QUESTION_TOOL = "request_user_input"
SCRIPT_TOOL = "exec"  # JavaScript that calls the other tools
SHELL_TOOLS = {"exec_command", "shell", "shell_command", "local_shell", "container.exec", "Bash"}

# These steer the client and say nothing about the work.
_BOOKKEEPING = {
    POLL_TOOL,
    *("tool_search", "request_permissions", "wait", "sleep"),
    *("list_mcp_resources", "list_mcp_resource_templates", "create_goal", "get_goal", "update_goal"),
    *("wait_agent", "close_agent", "resume_agent", "list_agents", "list_agent_models", "interrupt_agent"),
}
_DELEGATING = {"spawn_agent", "send_input", "send_message", "followup_task"}
# Each tool's common name, and the common names of its arguments.
_COMMON = {
    "read_file": ("Read", {}),
    "view_image": ("Read", {}),
    "list_dir": ("Glob", {"dir_path": "path"}),
    "grep_files": ("Grep", {}),
    "web_search": ("WebSearch", {}),
    "update_plan": ("TodoWrite", {}),
    QUESTION_TOOL: ("AskUserQuestion", {}),
}
_ENVELOPE = re.compile(
    r"(?:Command: (?s:.*?)\n(?=Chunk ID: |Wall time: ))?"
    r"(?:(?:Chunk ID:|Wall time:?|Original token count:|Total output lines:"
    r"|Script (?:completed|failed|running)"
    r"|(?:Exit code:|Process exited with code) (?P<code>-?\d+)"
    r"|Process running with session ID (?P<process>\d+)).*\n)+"
    r"Output:\n?(?:Warning: truncated output.*\n)?(?:Total output lines: \d+\n\n)?"
)
_FAILED_TO_START = re.compile(
    r"(?:exec_command|shell|apply_patch)(?: verification)? failed|execution error: |failed "
)
# By the user, a policy or a hook, or by the client for its malformed arguments.
_REFUSED = re.compile(
    r"(?:Wall time: .*\n)?(?:aborted\b|(?:exec command |patch )?rejected by (?:user|configuration)"
    r"|(?:Command|Tool call) blocked by PreToolUse hook|patch rejected: |user (?:rejected|cancelled) MCP tool"
    r"|This action was rejected|approval policy is .{1,200}; reject command|`(?s:.*?)` rejected: "
    r"|(?:exec_command failed|shell failed|execution error)(?s:.*?)\bRejected\("
    r"|failed to parse function arguments|unsupported call: )"
)
_SCRIPT_ERROR = "Script error:\n"
_AGENT_NAMESPACE = re.compile(r"^(?:collaboration|multi_agent_v1)")
_ENCRYPTED = "gAAAA"  # newer models send a subagent's task so
_SCRIPTED_PATCH = re.compile(r"\*\*\* Begin Patch.*?\*\*\* End Patch", re.DOTALL)
_SHELL = re.compile(r"(?:.*[/\\])?(?:(?:ba|z|da|fi)?sh|pwsh|powershell|cmd)(?:\.exe)?", re.IGNORECASE)
_SCRIPT_FLAGS = ("-lc", "-c", "-command", "/c")
_PATCH_COMMAND = re.compile(r"apply_?patch\b")
_SCRIPTED_COMMAND = re.compile(r"""\b(?:cmd|command)["']?\s*:\s*("(?:[^"\\]|\\.)*"|'[^']*'|`[^`]*`)""")


@dataclass(frozen=True)
class Result:
    """A tool's answer, without the client's envelope."""

    output: str
    exit_code: int | None = None
    process: str | None = None  # set while the command still runs


def result_of(response: Any) -> Result:
    text = response_text(response)
    if envelope := _ENVELOPE.match(text):
        code = envelope["code"]
        return Result(text[envelope.end() :], int(code) if code else None, envelope["process"])
    fields = as_object(text)
    status = fields.get("metadata", fields)
    if isinstance(status, dict) and "output" in fields and "exit_code" in status:
        return Result(response_text(fields["output"]), status["exit_code"])
    return Result(text)


def tool_calls(name: str, arguments: Any, result: Result) -> list[ToolCall]:
    """Returns the call if it is worth keeping, or for a patch one call for each file."""
    calls = _calls(name, arguments, result)
    said = result.output.lstrip().removeprefix(_SCRIPT_ERROR)
    refused = result.exit_code is None and not result.process and _REFUSED.match(said)
    return blocked(calls, result.output) if refused else calls


def without_namespace(name: str) -> str:
    """Returns a tool's name without its namespace, which a hook puts directly before it."""
    return _AGENT_NAMESPACE.sub("", name)


def _calls(name: str, arguments: Any, result: Result) -> list[ToolCall]:
    given = as_object(arguments)
    unexplained = result.exit_code is None and not result.process
    never_ran = unexplained and (_FAILED_TO_START.match(result.output) or _REFUSED.match(result.output))
    failed = bool(result.exit_code or never_ran)
    if name in _BOOKKEEPING:
        return []
    if name == SCRIPT_TOOL:
        return _of_script(str(arguments), result)
    command = _plain_command(given.get("cmd") or given.get("command") or "")
    if name == PATCH_TOOL or (name in SHELL_TOOLS and _PATCH_COMMAND.match(command)):
        changes = changes_in_patch(command or given.get("input") or str(arguments))
        return edit_calls(changes, result.output if failed else None)
    if name in SHELL_TOOLS:
        if unexplained:
            return translated(name, "Bash", {"command": command}, result.output, failed=failed)
        # Fix learning knows from this line that the run proves nothing.
        note = f"Process running with session ID {result.process}\n" if result.process else ""
        return shell_call(name, command, note + result.output, result.exit_code or 0)
    if name in _DELEGATING:
        # The answer is only a receipt: the report comes later.
        task = str(given.get("message") or response_text(given.get("items")))
        task = given.get("task_name", "") if task.startswith(_ENCRYPTED) else task
        refused = "failed" in result.output[:40]
        return translated(name, "Agent", {"prompt": task}, result.output if refused else "", failed=refused)
    common, renamed = _COMMON.get(name, (name, {}))
    if name == "web_search" and given.get("url"):
        common = "WebFetch"
    given = {renamed.get(key, key): value for key, value in given.items()}
    if not given and isinstance(arguments, str) and arguments.strip() != "{}":
        given = {"input": arguments}
    return translated(name, common, given, result.output, failed=failed)


def reported_calls(item: dict[str, Any]) -> list[ToolCall]:
    """Returns the calls in the client's account of a finished one. A script's calls leave no more."""
    calls = _reported_calls(item)
    return blocked(calls, response_text(item.get("stderr"))) if item.get("status") == "declined" else calls


def _reported_calls(item: dict[str, Any]) -> list[ToolCall]:
    failed = item.get("status") in ("failed", "declined") or item.get("success") is False
    if "changes" in item:
        changes = [_reported_change(path, change) for path, change in sorted(item["changes"].items())]
        return edit_calls(changes, (item.get("stderr") or "") if failed else None)
    if "command" in item:
        output = item.get("aggregated_output") or response_text([item.get("stdout"), item.get("stderr")])
        return tool_calls("exec_command", item, Result(output, int(item.get("exit_code") or failed)))
    asked, answer = item.get("invocation", item), item.get("result") or item.get("error") or {}
    result = Result(response_text(answer.get("Ok", answer)), int(failed or "Err" in answer))
    return tool_calls(f"mcp__{asked['server']}__{asked['tool']}", asked.get("arguments"), result)


def _reported_change(path: str, change: dict[str, Any]) -> FileChange:
    if change["type"] == "add":
        return FileChange("add", path, after=change.get("content") or "")
    before, after = sides_of(change.get("unified_diff") or "")
    return FileChange(change["type"], path, before, after, change.get("move_path"))


def _plain_command(command: str | list[str]) -> str:
    """Returns the command without the shell that the client wraps around it."""
    if isinstance(command, str):
        return command
    if len(command) > 2 and _SHELL.fullmatch(command[0]) and command[-2].lower() in _SCRIPT_FLAGS:
        return command[-1]
    return "\n".join(command) if _PATCH_COMMAND.fullmatch(command[0]) else shlex.join(command)


def _of_script(script: str, result: Result) -> list[ToolCall]:
    """Returns the commands that a script spells out as one call, since their outputs cannot be told apart."""
    error = result.output.partition(_SCRIPT_ERROR)[2]
    if error.startswith(PATCH_TOOL) and (patch := _SCRIPTED_PATCH.search(script)):
        # A patch that does not apply leaves no record of its own.
        text = patch[0] if "\n" in patch[0] else patch[0].replace("\\n", "\n").replace('\\"', '"')
        return edit_calls(changes_in_patch(text), error)
    commands = []
    for literal in _SCRIPTED_COMMAND.findall(script):
        try:
            commands.append(json.loads(literal))
        except ValueError:
            commands.append(literal[1:-1])
    inner = result_of(result.output.strip())
    code = inner.exit_code or int(bool(_FAILED_TO_START.match(error)))
    return shell_call(SCRIPT_TOOL, "\n".join(commands), inner.output, code) if commands else []
