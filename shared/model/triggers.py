"""Triggers: the tool calls that a memory applies to."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from .errors import InvalidInput
from .events import ObservationType, ToolCall

MAX_TRIGGERS = 20
LARGE_WRITE_CHARS = 8_000
NEEDS_TRIGGER = "A guard needs a trigger, such as bash:deploy, to know which calls to stop."
_TRIGGER = re.compile(r"tool:[^\s*]{1,200}|skill:[^\s*]{1,200}\*?|(?:bash|path):\S[^\n]{0,200}|write:large")


def checked_triggers(triggers: str | Iterable[str]) -> list[str]:
    checked = []
    for trigger in (
        triggers if isinstance(triggers, Iterable) and not isinstance(triggers, str) else [triggers]
    ):
        kind, _, value = str(trigger).partition(":")
        checked.append(f"{kind.strip().lower()}:{value.strip()}")
        if not _TRIGGER.fullmatch(checked[-1]) or len(checked) > MAX_TRIGGERS:
            raise InvalidInput(
                f"A memory has up to {MAX_TRIGGERS} triggers, each one of tool:NAME, skill:NAME, "
                "skill:PREFIX*, bash:TEXT, path:TEXT or write:large."
            )
    return list(dict.fromkeys(checked))


def matches(trigger: str, call: ToolCall) -> bool:
    """In any letter case."""
    kind, _, value = trigger.lower().partition(":")
    match kind:
        case "tool":
            return value in (call.name.lower(), call.common.lower())
        case "skill":
            skill = call.subject.lower().partition(" ")[0] if call.common == "Skill" else ""
            names = (skill, skill.rpartition(":")[2]) if skill else ()  # a plugin's has a prefix
            return any(name.startswith(value[:-1]) if "*" in value else name == value for name in names)
        case "bash":
            return call.type is ObservationType.COMMAND and _holds(call.subject.lower(), value)
        case "path":
            paths = (path.lower().replace("\\", "/") for path in call.files)
            return any(value in path or ("*" in value and fnmatchcase(path, f"*{value}")) for path in paths)
    return call.type is ObservationType.FILE_EDIT and len(call.after) > LARGE_WRITE_CHARS


def _holds(command: str, text: str) -> bool:
    """However it is spaced, and not from the middle of a word: `npm` is not in `pnpm`."""
    words = text.split()
    start = r"(?<![^\W_])" if text[0].isalnum() else ""
    return words[0] in command and bool(re.search(start + r"\s+".join(map(re.escape, words)), command))
