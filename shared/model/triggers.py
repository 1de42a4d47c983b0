"""Triggers: the tool calls that a memory applies to."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from .errors import InvalidInput
from .events import ObservationType, ToolCall

MAX_TRIGGERS = 20
LARGE_WRITE_CHARS = 8_000
TRIGGER_FORMS = "tool:NAME, skill:NAME, skill:PREFIX*, bash:TEXT, path:TEXT or write:large"
NEEDS_TRIGGER = "A guard needs a trigger, such as bash:deploy, to know which calls to stop."
_TRIGGER = re.compile(r"tool:[^\s*]{1,200}|skill:[^\s*]{1,200}\*?|(?:bash|path):\S[^\n]{0,200}|write:large")


def is_trigger(text: str) -> bool:
    """Tells whether the text is a trigger of a known kind. This is the one check, wherever it comes from."""
    return bool(_TRIGGER.fullmatch(":".join(_parts(text))))


def checked_triggers(triggers: str | Iterable[str]) -> list[str]:
    """Returns one trigger or several as they are stored, and raises `InvalidInput` if any is wrong."""
    several = isinstance(triggers, Iterable) and not isinstance(triggers, str)
    checked = [":".join(_parts(str(each))) for each in (triggers if several else [triggers])]
    if len(checked) > MAX_TRIGGERS or not all(map(is_trigger, checked)):
        raise InvalidInput(f"A memory has up to {MAX_TRIGGERS} triggers, each one of {TRIGGER_FORMS}.")
    return list(dict.fromkeys(checked))


def matches(trigger: str, call: ToolCall) -> bool:
    """Tells whether a call matches, in any letter case. A stored trigger of unknown kind matches none."""
    kind, value = _parts(trigger.lower())
    if not value:
        return False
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
        case "write" if value == "large":
            return call.type is ObservationType.FILE_EDIT and len(call.after) > LARGE_WRITE_CHARS
    return False


def _parts(trigger: str) -> tuple[str, str]:
    kind, _, value = trigger.partition(":")
    return kind.strip().lower(), value.strip()


def _holds(command: str, text: str) -> bool:
    """Tells whether the command holds the text, however spaced, at a word's start: `pnpm` has no `npm`."""
    words = text.split()
    start = r"(?<![^\W_])" if text[0].isalnum() else ""
    return words[0] in command and bool(re.search(start + r"\s+".join(map(re.escape, words)), command))
