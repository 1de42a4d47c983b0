"""Records as the short lines that an agent is given."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from ..excerpt import one_line
from ..records import FIX, Kind, Origin, Record
from .frame import inert
from .stance import Stance, stance_of

ITEM_CHARS = 320
FIX_CHARS = 700
GOAL_CHARS, RESULT_CHARS = 120, 180

_UNITS = (("y", 365 * 86_400), ("mo", 30 * 86_400), ("d", 86_400), ("h", 3_600), ("min", 60))
_SOURCES: dict[str | None, str] = {
    Origin.SAVED: "saved by the user",
    Origin.STATED: "user said",
    Origin.AGENT: "agent said",
    Origin.OBSERVED: "observed",
}


@dataclass(frozen=True)
class Item:
    record: Record
    line: str
    exploring: bool = False


def item_of(
    record: Record, now: float, *, exploring: bool = False, chars: int = ITEM_CHARS, source: str = ""
) -> Item:
    label = f"{record.id}, {age(now - record.time.timestamp())}, {source or _source(record)}"
    return Item(record, f"- [{label}] {inert(_words(record, chars))}", exploring)


def grouped(items: Iterable[Item]) -> list[str]:
    groups: dict[Stance, list[str]] = {stance: [] for stance in Stance}
    for item in items:
        groups[stance_of(item.record)].append(item.line)
    return [line for stance, lines in groups.items() if lines for line in (f"{stance.title()}:", *lines)]


def within(items: Iterable[Item], chars: int) -> list[Item]:
    """In order, those that fit."""
    kept = []
    for item in items:
        if len(item.line) < chars:
            kept.append(item)
            chars -= len(item.line) + 1
    return kept


def age(seconds: float) -> str:
    return next((f"{int(seconds // size)}{unit} ago" for unit, size in _UNITS if seconds >= size), "just now")


def _source(record: Record) -> str:
    if record.kind is Kind.EPISODE:
        return "past session"
    if record.origin == Origin.SAVED and record.session and not record.sources:
        return "saved by an agent"
    return _SOURCES.get(record.origin, record.kind)


def _words(record: Record, chars: int) -> str:
    """What no person wrote is quoted, since a tool's output may say anything."""
    if record.kind is Kind.EPISODE:
        lines = dict(line.partition(": ")[::2] for line in record.text.splitlines())
        goal, result = lines.get("Goal") or record.title, lines.get("Summary") or lines.get("Outcome")
        told = f"asked {_quoted(one_line(goal, GOAL_CHARS))}"
        return told + (f"; ended with {_quoted(one_line(result, RESULT_CHARS))}" if result else "")
    if record.type == FIX:
        return _quoted("\n".join(line.strip() for line in record.text[:FIX_CHARS].splitlines()))
    text = one_line(record.text, chars)
    return _quoted(text) if record.origin in (Origin.OBSERVED, Origin.AGENT) else text


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
