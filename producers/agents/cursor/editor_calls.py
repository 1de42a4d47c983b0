"""The tool calls in the database of Cursor's editor, whose names and arguments are not its hooks'."""

from collections.abc import Callable

from ....shared.model.events import Pairing
from ..common.inputs import as_object, object_at
from ..common.patches import sides_of
from ..common.refusals import is_guards_denial
from ..common.tool_use import ToolUse
from ..contract import Payload

_COMMON = {
    **dict.fromkeys(("run_terminal_cmd", "run_terminal_command"), "Bash"),
    **dict.fromkeys(("edit_file", "search_replace", "MultiEdit", "apply_patch", "delete_file"), "Edit"),
    **dict.fromkeys(("grep", "grep_search", "ripgrep_raw_search"), "Grep"),
    **dict.fromkeys(("glob_file_search", "file_search"), "Glob"),
    "read_file": "Read",
    "write": "Write",
    "web_fetch": "WebFetch",
    "web_search": "WebSearch",
    "todo_write": "TodoWrite",
}
_ARGUMENTS = {
    **dict.fromkeys(("relativeWorkspacePath", "targetFile", "target_file"), "file_path"),
    **dict.fromkeys(("globPattern", "glob_pattern"), "pattern"),
    **dict.fromkeys(("searchTerm", "search_term"), "query"),
    **dict.fromkeys(("commandDescription", "explanation"), "description"),
    "code_edit": "new_string",
}
_ENDINGS = ("completed", "error", "cancelled")


def has_ended(call: Payload) -> bool:
    return call.get("status") in _ENDINGS


def editor_call(call: Payload, content_of: Callable[[str], str]) -> ToolUse | None:
    """Returns a call that has ended, if its tool is a common one. `content_of` gives a saved file's text."""
    name = call["name"].removesuffix("_v2")
    if not (common := _COMMON.get(name)):
        return None
    given = as_object(call.get("rawArgs")) | as_object(call.get("params"))
    arguments = {_ARGUMENTS.get(key, key): value for key, value in given.items()}
    result, error = as_object(call.get("result")), as_object(call.get("error"))
    if common == "Edit":
        arguments |= _change_in(result, content_of)
    elif common == "TodoWrite" and not arguments.get("todos"):
        arguments["todos"] = result.get("finalTodos")
    complaint = error.get("modelVisibleErrorMessage") or error.get("clientVisibleErrorMessage") or ""
    exit_code = int(result.get("exitCodeV2") or result.get("exitCode") or 0)
    is_error = "error" in (
        call["status"],
        common == "Bash" and object_at(call, "additionalData").get("status"),
    )
    return ToolUse(
        id=str(call.get("toolCallId") or ""),
        name=name,
        common=common,
        arguments=arguments,
        output=str(result.get("output") or complaint),
        exit_code=exit_code,
        failed=(is_error and not exit_code) or bool(result.get("applyFailed")),
        stopped=call["status"] == "cancelled" or bool(result.get("rejected")) or is_guards_denial(complaint),
        paired_by=Pairing.TARGET,
    )


def _change_in(result: Payload, content_of: Callable[[str], str]) -> Payload:
    """Returns the text before an edit and after it, from the saved files or else from the diff."""
    if result.get("afterContentId"):
        before, after = (content_of(str(result.get(key))) for key in ("beforeContentId", "afterContentId"))
    elif chunks := object_at(result, "diff").get("chunks"):
        before, after = sides_of("\n".join(chunk.get("diffString") or "" for chunk in chunks))
    else:
        return {}
    return {"old_string": before, "new_string": after}
