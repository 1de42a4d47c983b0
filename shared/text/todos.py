"""An agent's to-do list, as the text that is stored of it. It is the same for every agent."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

# The common tools' names, each with the first line of its observation.
WHOLE_LIST, CHANGE = "To-do list", "To-do change"
HEADINGS = {"TodoWrite": WHOLE_LIST, "TaskCreate": CHANGE, "TaskUpdate": CHANGE}

_LINE = re.compile(r"^- \[(?P<mark>[ ~x?-])\](?: #(?P<id>[\w.-]{1,40}):)?(?: (?P<words>.*))?$", re.MULTILINE)


class TodoState(StrEnum):
    """How far a to-do is, as the mark between its brackets."""

    OPEN = " "
    BEGUN = "~"
    DONE = "x"
    DROPPED = "-"
    UNCHANGED = "?"  # in a change that only rewords it


@dataclass(frozen=True)
class Todo:
    words: str  # empty in a change that only moves it on
    state: TodoState = TodoState.OPEN
    id: str = ""  # by which a later change names it

    @property
    def is_open(self) -> bool:
        return self.state in (TodoState.OPEN, TodoState.BEGUN)

    @property
    def line(self) -> str:
        name = re.sub(r"[^\w.-]", "_", self.id)[:40]
        return " ".join(filter(None, (f"- [{self.state}]", name and f"#{name}:", *self.words.split())))


def todos_in(text: str) -> list[Todo]:
    return [Todo(m["words"] or "", TodoState(m["mark"]), m["id"] or "") for m in _LINE.finditer(text)]


def list_after(texts: Iterable[str]) -> list[Todo]:
    """Returns the list as it stands after these observations, the oldest first."""
    todos: dict[str, Todo] = {}
    for text in texts:
        if text.startswith(WHOLE_LIST):
            todos = {}
        for todo in todos_in(text):
            key = todo.id or todo.words
            known = todos.get(key, Todo(""))
            state = known.state if todo.state is TodoState.UNCHANGED else todo.state
            todos[key] = replace(todo, words=todo.words or known.words, state=state)
    return [each for each in todos.values() if each.words]
