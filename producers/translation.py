"""Other agents' tool calls, put into Claude Code's terms so that one set of rules reads them all.

Standard library only.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from ..shared.events import Event, EventKind, ToolCall
from .claude_tools import tool_call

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
    """The call of `name`, read as one of Claude Code's tool `common`. Empty if it is not worth keeping."""
    call = tool_call(common, arguments, output, error=output if failed else None, interrupted=interrupted)
    return [replace(call, name=name, common=common)] if call else []


def shell_call(
    name: str, command: str, output: str, exit_code: int, *, purpose: str = "", interrupted: bool = False
) -> list[ToolCall]:
    found_nothing = exit_code == 1 and not output.strip() and _SEARCH.fullmatch(command)
    failed = exit_code != 0 and not found_nothing
    output = f"Exit code {exit_code}\n{output}" if failed else output
    arguments = {"command": command, "description": purpose}
    return translated(name, "Bash", arguments, output, failed=failed, interrupted=interrupted)


def call_events(calls: Iterable[ToolCall], call_id: str, base: Event) -> Iterator[Event]:
    """A patch is one call to its agent and an edit for each file here, so each needs an id."""
    for position, call in enumerate(calls):
        ref = f"{call_id}:{position}" if position else call_id
        yield replace(base, kind=EventKind.TOOL, ref=ref, tool=call)
