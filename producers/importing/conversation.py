"""Conversation JSONL, for any program: `session`, `role`, `text`, and optionally `time` and `ref`."""

import io
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...shared.model.errors import InvalidInput
from ...shared.model.events import AUTOMATED, Event, EventKind, Route
from ...shared.text.times import parse_time
from ..reading.jsonl import OnDamage, read_rows

AGENT = "conversation"
_REQUIRED = ("session", "role", "text")
# Any other role is a person's name.
_USERS = ("user", "human")
_ASSISTANTS = ("assistant", "ai", "model", "bot", "chatbot", "agent", "llm", "gpt", "chatgpt")
_PROGRAMS = (
    *("system", "developer", "tool", "function", "observation", "environment", "ipython"),
    *("tool_call", "tool_use", "tool_result", "tool_response", "function_call", "function_response"),
)


class ConversationReader:
    def __init__(self, path: Path, on_damage: OnDamage) -> None:
        self._on_damage = on_damage
        self._occurrences: Counter[int] = Counter()

    @staticmethod
    def recognises(fields: dict[str, Any]) -> bool:
        return {"role", "text"} <= _normalised(fields).keys()

    def events(self, file: io.BufferedIOBase) -> Iterator[Event]:
        for row in read_rows(file, self._on_damage):
            try:
                yield from self._turn(_normalised(row.fields))
            except InvalidInput as error:
                self._on_damage(row.number, str(error))

    def _turn(self, fields: dict[str, Any]) -> Iterator[Event]:
        for name in (*_REQUIRED, "ref"):
            if isinstance(fields.get(name), dict | list):
                raise InvalidInput(f"`{name}` is not text")
        session, role, ref, when = (_short(fields.get(name)) for name in ("session", "role", "ref", "time"))
        if not session or not role or fields.get("text") is None:
            raise InvalidInput(f"no `{'session' if not session else 'role' if not role else 'text'}`")
        text = str(fields["text"])
        time = parse_time(when) if when else None
        # The same words at another time, or said once more, are another turn.
        turn = hash((session, role.lower(), ref, time, text))
        self._occurrences[turn] += 1
        if text.strip():
            yield Event(
                kind=EventKind.REPLY if role.lower() in _ASSISTANTS else EventKind.PROMPT,
                channel=Route.CONVERSATION,
                agent=AGENT,
                session=session,
                delivery=json.dumps([role.lower(), ref, time, self._occurrences[turn]]),
                time=time,
                ref=ref,
                speaker=_speaker(role),
                text=text,
            )


def _speaker(role: str) -> str | None:
    if role.lower().replace("-", "_") in _PROGRAMS:
        return AUTOMATED
    return None if role.lower() in (*_USERS, *_ASSISTANTS) else role


def _normalised(fields: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in fields.items()}


def _short(value: object) -> str | None:
    return None if value is None else str(value).strip() or None
