"""The common tools, whose names and arguments every agent's calls are put into, read as `ToolCall`s."""

import json
import re
from typing import Any

from ....shared.model.events import ObservationType, Outcome, ToolCall
from ....shared.text.todos import HEADINGS
from .answers import questions_in
from .inputs import object_at
from .refusals import is_declined, is_guards_denial, was_passed_over, was_stopped
from .todos import common_todo_tool, todo_lines

_TYPES = {
    "Bash": ObservationType.COMMAND,
    "PowerShell": ObservationType.COMMAND,
    "Read": ObservationType.FILE_READ,
    "NotebookRead": ObservationType.FILE_READ,
    "Edit": ObservationType.FILE_EDIT,
    "MultiEdit": ObservationType.FILE_EDIT,
    "Write": ObservationType.FILE_EDIT,
    "NotebookEdit": ObservationType.FILE_EDIT,
    "Grep": ObservationType.SEARCH,
    "Glob": ObservationType.SEARCH,
    "LS": ObservationType.SEARCH,
    "LSP": ObservationType.SEARCH,
    "WebFetch": ObservationType.WEB,
    "WebSearch": ObservationType.WEB,
    "Task": ObservationType.SUBAGENT,
    "Agent": ObservationType.SUBAGENT,
}
_COMMON_NAMES = {"MultiEdit": "Edit", "Task": "Agent"}
# These steer the client and say nothing about the work.
_BOOKKEEPING = {"TaskList", "TaskGet", "TaskStop", "TodoRead", "ToolSearch", "EnterPlanMode"}
# Their result only confirms the input.
_ECHOING = {*HEADINGS, "ExitPlanMode", "Skill"}
# Storing Afterword's own answers would feed the memory back into itself.
_OWN_TOOL = re.compile(r"mcp__(?:plugin_afterword_)?afterword__")
_OWN_COMMAND = re.compile(
    r"(?:^|[;&|(\n/]|\b(?:run|uvx|env|time|exec|timeout \d+) |=\S{1,200}+ )[ \t]{0,40}"
    r"afterword +"
    r"(?:search|list|show|remember|edit|forget|export|why|timeline|related|profile|review|refine|recap"
    r"|blame)\b"
)


def is_worth_keeping(call: ToolCall) -> bool:
    if is_own_tool(call.name) or (call.type is ObservationType.COMMAND and _OWN_COMMAND.search(call.subject)):
        return False
    # What a guard stopped is left out, or it would count as ignoring the guard.
    stopped = call.outcome is Outcome.INTERRUPTED
    if stopped and (was_passed_over(call.output) or is_guards_denial(call.output)):
        return False
    return call.name not in _BOOKKEEPING and not (call.common == "TaskUpdate" and not call.arguments)


def is_own_tool(name: str) -> bool:
    return bool(_OWN_TOOL.match(name))


def any_call(
    name: str, arguments: Any, response: Any, *, error: str | None = None, interrupted: bool = False
) -> ToolCall:
    """Returns the call of a common tool, even one that is not worth keeping. `error` is set if it failed."""
    given: dict[str, Any] = arguments if isinstance(arguments, dict) else {}
    kind = _TYPES.get(name, ObservationType.OTHER)
    if error is None:
        interrupted |= isinstance(response, dict) and bool(response.get("interrupted"))
        silent = kind is ObservationType.FILE_EDIT or name in _ECHOING
        outcome, output = Outcome.SUCCESS, "" if silent else response_text(response)
    elif is_declined(error):
        outcome, output = Outcome.INTERRUPTED, "Declined by the user."
    else:
        outcome, output = Outcome.FAILURE, re.sub("</?tool_use_error>", "", error)
        # The client checks a command before it runs it, and marks only those complaints with the tag.
        rejected_command = kind is ObservationType.COMMAND and error.startswith("<tool_use_error>")
        interrupted |= rejected_command or was_passed_over(output) or was_stopped(output)
    path = _first(given, "file_path", "notebook_path", "filePath", "path") or _file_in(response)
    common = common_todo_tool(_COMMON_NAMES.get(name, name), given)
    is_todo = common in HEADINGS
    inputs = {"arguments": todo_lines(common, given, response)} if is_todo else _inputs(name, kind, given)
    return ToolCall(
        name=name,
        common=common,
        type=kind,
        outcome=Outcome.INTERRUPTED if interrupted else outcome,
        files=(path,) if path else (),
        output=output,
        **inputs,
    )


def response_text(response: Any) -> str:
    """Returns the readable part of a result, in any of the shapes that tools return."""
    if isinstance(response, list):
        return "\n".join(filter(None, map(response_text, response)))
    if not isinstance(response, dict):
        return "" if response is None else str(response)
    if response.get("isImage") or response.get("type") in ("image", "pdf", "document", "file_unchanged"):
        return ""
    if "stdout" in response:
        return response_text([response["stdout"], response.get("stderr")])
    if response.get("status") == "async_launched":
        return ""
    if isinstance(response.get("answers"), dict):
        return _answers_text(response)
    if {"title", "url"} == response.keys():
        return f"{response['title']} ({response['url']})"
    for key in ("file", "task", "text", "content", "filenames", "result", "results", "output"):
        if response.get(key):
            return response_text(response[key])
    return "" if {"filenames", "content", "output"} & response.keys() else _as_lines(response)


def _answers_text(response: dict[str, Any]) -> str:
    """Returns each question with its answer and notes, and a response that was given to all of them."""
    answers, lines = response["answers"], []
    for question in dict.fromkeys([*answers, *object_at(response, "annotations")]):
        said = (answers.get(question), object_at(response, "annotations", question).get("notes"))
        lines += [f"{question}\n→ {each}" for each in said if each]
    if response.get("response"):
        asked = " ".join(_first(each, "question") for each in questions_in(response))
        lines.append(f"{asked}\n→ {response['response']}".lstrip())
    return "\n".join(lines)


def _inputs(name: str, kind: ObservationType, given: dict[str, Any]) -> dict[str, str]:
    purpose = _first(given, "description")
    match kind:
        case ObservationType.COMMAND:
            return {"subject": _first(given, "command"), "purpose": purpose}
        case ObservationType.FILE_READ:
            return {}
        case ObservationType.FILE_EDIT:
            edits = [edit for edit in given.get("edits") or [given] if isinstance(edit, dict)]
            return {
                "before": "\n".join(_first(edit, "old_string") for edit in edits),
                "after": "\n".join(_first(edit, "new_string", "content", "new_source") for edit in edits),
            }
        case ObservationType.SEARCH:
            return {"subject": _first(given, "pattern", "operation")}
        case ObservationType.WEB | ObservationType.SUBAGENT:
            subject = _first(given, "url", "query")
            return {"subject": subject, "purpose": purpose, "arguments": _first(given, "prompt")}
    match name:
        case "ExitPlanMode":
            return {"arguments": _first(given, "plan")}
        case "Skill":
            return {"subject": f"{_first(given, 'skill', 'command')} {_first(given, 'args')}".strip()}
        case "AskUserQuestion":
            return {"subject": " ".join(_first(asked, "question") for asked in questions_in(given))}
    return {"arguments": _as_lines(given)}


def _first(fields: dict[str, Any], *keys: str) -> str:
    return next((fields[key] for key in keys if isinstance(fields.get(key), str)), "")


def _file_in(response: Any) -> str:
    file = response.get("file") if isinstance(response, dict) else None
    return _first(file, "filePath") if isinstance(file, dict) else ""


def _as_lines(fields: dict[str, Any]) -> str:
    """Returns a line for each field. Values stay quoted, so that the scrubber reads them as literals."""
    return "\n".join(
        f"{key}: {value}"
        if isinstance(value, str) and "\n" in value
        else f"{key}: {json.dumps(value, ensure_ascii=False)}"
        for key, value in fields.items()
    )
