"""An agent's own tool calls, put into the common terms so that one set of rules reads them all."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from ....shared.model.events import Event, EventKind, Outcome, ToolCall
from ....shared.text.todos import HEADINGS
from .refusals import is_guards_denial
from .tools import any_call, is_worth_keeping

_SEARCH = re.compile(r"(?:rg|e?grep|git grep) [^;&\n]*")


def translated(
    name: str,
    common: str,
    arguments: dict[str, Any],
    output: str,
    *,
    failed: bool = False,
    interrupted: bool = False,
) -> list[ToolCall]:
    """Returns the call of `name`, read as one of the common tool `common`, if it is worth keeping."""
    call = any_call(common, arguments, output, error=output if failed else None, interrupted=interrupted)
    common = call.common if common in HEADINGS else common
    return [replace(call, name=name, common=common)] if is_worth_keeping(call) else []


def shell_call(
    name: str, command: str, output: str, exit_code: int, *, purpose: str = "", interrupted: bool = False
) -> list[ToolCall]:
    found_nothing = exit_code == 1 and not output.strip() and _SEARCH.fullmatch(command)
    failed = exit_code != 0 and not found_nothing
    output = f"Exit code {exit_code}\n{output}" if failed else output
    arguments = {"command": command, "description": purpose}
    return translated(name, "Bash", arguments, output, failed=failed, interrupted=interrupted)


def blocked(calls: list[ToolCall], reason: str) -> list[ToolCall]:
    """Marks calls as stopped. What a guard stopped is left out, or it would count as ignoring the guard."""
    return [] if is_guards_denial(reason) else [replace(call, outcome=Outcome.INTERRUPTED) for call in calls]


def as_one_call(calls: list[ToolCall], common: str, arguments: Any) -> ToolCall:
    """Returns what triggers are matched against: all of a patch's files, or a call that is not kept."""
    if not calls:
        return any_call(common, arguments, "")
    files = tuple(path for call in calls for path in call.files)
    return replace(max(calls, key=lambda call: len(call.after)), files=files)


def call_events(calls: Iterable[ToolCall], call_id: str, base: Event) -> Iterator[Event]:
    """Yields an event for each call. A patch gives an edit for each file, and each needs its own id."""
    for position, call in enumerate(calls):
        ref = f"{call_id}:{position}" if position else call_id
        yield replace(base, kind=EventKind.TOOL, ref=ref, tool=call)
