"""Triggers: the tool calls that a memory applies to."""

import re
from collections.abc import Iterable

from ..errors import InvalidInput

MAX_TRIGGERS = 20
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
