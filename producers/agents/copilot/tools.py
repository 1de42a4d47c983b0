"""Copilot CLI's tool calls, the same from a hook and from the session's log."""

import re
from typing import Any

from ....shared.model.events import Pairing
from ..common.answers import typed_answer
from ..common.inputs import as_object, text_field
from ..common.refusals import is_guards_denial
from ..common.tool_use import ToolUse
from .todos import todo_call

# The log's names, with those that the client gives its hooks.
_NAMES = {
    **dict.fromkeys(("bash", "powershell"), "Bash"),
    **dict.fromkeys(("edit", "str_replace_editor", "apply_patch"), "Edit"),
    **dict.fromkeys(("grep", "rg"), "Grep"),
    "view": "Read",
    "create": "Write",
    "glob": "Glob",
    "web_fetch": "WebFetch",
    "web_search": "WebSearch",
    "ask_user": "AskUserQuestion",
    "update_todo": "TodoWrite",
    "task": "Agent",
}
_COMMON = {
    "skill": "Skill",
    **dict.fromkeys(("report_intent", "list_bash"), "TaskList"),
    "stop_bash": "TaskStop",
}
# A command that fails is reported as a success, with this last line.
_EXIT = re.compile(r"\n?<[^<>\n]{0,80}exit code (-?\d+)>\s*\Z")
_REFUSED = re.compile(
    r"Permission denied (?:and could not request|because no interactive)|Permission to (?:run|access) this"
    r"|The user rejected this tool|Denied by preToolUse hook"
)
_REFUSAL = "The user rejected this tool call. User feedback: "
_ANSWERED = "User responded:"


def tool_use(
    call_id: str, name: str, given: Any, result: str | None, *, error: str | None, ending: str
) -> ToolUse:
    """Returns a call, which has no result and no error before it runs. `ending` says how it ended."""
    name, arguments, output = _NAMES.get(name, name), as_object(given), result or ""
    ended = _EXIT.search(output) if name in ("Bash", "read_bash") else None
    outran_its_wait = name == "Bash" and result is not None and not ended and arguments.get("mode") != "async"
    reason = error or ""
    refused = ending in ("denied", "rejected") or bool(_REFUSED.match(reason)) or is_guards_denial(reason)
    patch = given if isinstance(given, str) else arguments.get("input") or arguments.get("patch")
    todos = todo_call(text_field(arguments, "query")) if name == "sql" and not error else None
    return ToolUse(
        id=call_id,
        name=name,
        common="TodoWrite" if todos else _COMMON.get(name, name),
        arguments=todos or arguments,
        patch=patch if name == "Edit" and isinstance(patch, str) else "",
        output=reason or (output[: ended.start()] if ended else output),
        exit_code=int(ended[1]) if ended else 0,
        failed=error is not None,
        stopped=outran_its_wait or refused,
        own=name.startswith("afterword-"),
        typed=_typed(name, arguments, output, reason),
        paired_by=Pairing.CONTENT,
    )


def _typed(name: str, arguments: dict[str, Any], output: str, error: str) -> tuple[str, ...]:
    if error.startswith(_REFUSAL):
        return (error.removeprefix(_REFUSAL),)
    if name == "AskUserQuestion" and output.startswith(_ANSWERED):
        return (typed_answer(arguments, [output.removeprefix(_ANSWERED)]),)
    return ()
