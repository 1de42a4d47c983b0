"""Each agent's calls that keep a to-do list, a plan or tasks, as the lines that are stored of them."""

import re
from typing import Any

from ....shared.text.todos import Todo, TodoState
from .inputs import object_at

_LISTS = ("todos", "plan")
_WORDS = ("content", "step", "subject", "title", "description")
_PROGRESS = {
    **dict.fromkeys(("pending", "open", "blocked"), TodoState.OPEN),
    "in_progress": TodoState.BEGUN,
    **dict.fromkeys(("completed", "done", "closed"), TodoState.DONE),
    **dict.fromkeys(("cancelled", "canceled", "deleted"), TodoState.DROPPED),
}
_CHECKLIST = re.compile(r"^[ \t]*(?:[-*+]|\d+[.)]) +\[(.)\] +(.+)", re.MULTILINE)
_CREATED = re.compile(r"(?:Task #|Created task )([\w-]+)")


def common_todo_tool(name: str, given: dict[str, Any]) -> str:
    """Returns the tool's common name. A list that is merged into the last one is only a change."""
    return "TaskUpdate" if name == "TodoWrite" and given.get("merge") is True else name


def todo_lines(common: str, given: dict[str, Any], response: Any) -> str:
    """Returns a line for each to-do that the call sets or changes."""
    listed: Any = next((given[key] for key in _LISTS if given.get(key)), [])
    unless_said = TodoState.UNCHANGED if common == "TaskUpdate" else TodoState.OPEN
    if isinstance(listed, str):
        marked = _CHECKLIST.findall(listed)
        todos = [Todo(words, TodoState.DONE if mark in "xX" else TodoState.OPEN) for mark, words in marked]
    elif listed or common == "TodoWrite":
        entries = listed if isinstance(listed, list) else []
        todos = [_todo(each, unless_said, _WORDS) for each in entries if isinstance(each, dict)]
    else:
        todos = [_todo({"id": _new_id(response)} | given, unless_said, ("subject", "title"))]
    lines = [each.line for each in todos if each.words or (each.id and each.state is not TodoState.UNCHANGED)]
    details = given.get("description") if common == "TaskCreate" else None
    return "\n".join([*lines, f"  {' '.join(details.split())}"] if isinstance(details, str) else lines)


def _todo(entry: dict[str, Any], unless_said: TodoState, keys: tuple[str, ...]) -> Todo:
    words = next((entry[key] for key in keys if isinstance(entry.get(key), str)), "")
    status = str(entry.get("status")).lower().removeprefix("todo_status_").replace("-", "_")
    return Todo(words, _PROGRESS.get(status, unless_said), str(entry.get("taskId") or entry.get("id") or ""))


def _new_id(response: Any) -> str:
    said = _CREATED.search(str(response)[:200])
    return str(object_at(response, "task").get("id") or (said[1] if said else ""))
