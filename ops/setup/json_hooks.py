"""Our handlers among other people's, in the `hooks` object of an agent's settings."""

import json
import re
from contextlib import suppress
from typing import Any

from ...producers.agents.common.setup_items import MARK, Hooks
from .json_file import JsonObject


def is_well_shaped(events: Any, item: Hooks) -> bool:
    return isinstance(events, dict) and all(_is_listing(events.get(event, [])) for event in item.handlers)


def our_commands(events: JsonObject, event: str) -> list[str]:
    return [command for _, handler in _ours(events.get(event, [])) if (command := _our_command(handler))]


def quoted_commands(content: bytes) -> list[str]:
    """Returns our commands among the JSON strings of any file."""
    found = []
    for quoted in re.findall(rb'"(?:[^"\\\n]|\\.)*"', content):
        with suppress(ValueError):
            found.append(json.loads(quoted))
    return [text for text in found if MARK in text]


def with_ours(events: JsonObject, item: Hooks) -> JsonObject:
    """Returns the events with one handler of ours each, in place of any earlier installation's."""
    after = without_ours(events)
    for event, handler in item.handlers.items():
        entries = events.get(event, [])
        added = {"hooks": [handler]} if item.grouped else handler
        after[event] = entries if _runs_once(entries, handler) else [*_theirs(entries), added]
    return {event: after[event] for event in events if event in after} | after  # in the original order


def without_ours(events: JsonObject) -> JsonObject:
    """Returns the events without our handlers, and without those that held nothing else."""
    kept = {}
    for event, entries in events.items():
        if not entries or not _is_listing(entries):
            kept[event] = entries
        elif theirs := _theirs(entries):
            kept[event] = theirs
    return kept


def drift(events: JsonObject, item: Hooks) -> str:
    """Returns, in words, how the handlers differ from what `with_ours` makes."""
    faults: dict[str, list[str]] = {}
    for event, handler in item.handlers.items():
        if not _runs_once(entries := events.get(event, []), handler):
            fault = {0: "missing", 1: "outdated"}.get(len(_ours(entries)), "doubled")
            faults.setdefault(fault, []).append(event)
    described = (
        fault if len(names) == len(item.handlers) else f"{fault} for {', '.join(names)}"
        for fault, names in faults.items()
    )
    return "; ".join(described) or "left on an event that is no longer used"


def _is_listing(entries: Any) -> bool:
    """Tells whether the value is a list in which each entry is a handler, or a group of handlers."""
    return isinstance(entries, list) and all(
        isinstance(entry, dict) and isinstance(entry.get("hooks", []), list) for entry in entries
    )


def _our_command(handler: Any) -> str | None:
    values = handler.values() if isinstance(handler, dict) else ()
    return next((value for value in values if isinstance(value, str) and MARK in value), None)


def _ours(entries: list[JsonObject]) -> list[tuple[Any, JsonObject]]:
    """Returns our handlers, each after its group's matcher."""
    return [
        ((entry is not handler and entry.get("matcher")) or None, handler)
        for entry in entries
        for handler in entry.get("hooks", [entry])
        if _our_command(handler)
    ]


def _theirs(entries: list[JsonObject]) -> list[JsonObject]:
    """Returns the entries without our handlers, and without the groups that held nothing else."""
    kept = []
    for entry in entries:
        if not _ours([entry]):
            kept.append(entry)
        elif theirs := [handler for handler in entry.get("hooks", []) if not _our_command(handler)]:
            kept.append(entry | {"hooks": theirs})
    return kept


def _runs_once(entries: list[JsonObject], handler: JsonObject) -> bool:
    """Tells whether `handler` is our only one among the entries, and no matcher narrows it."""
    return _ours(entries) == [(None, handler)]
