"""Other agents' tool calls and hooks, put into Claude Code's terms so that one set of rules reads them all.

Standard library only.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ....shared.model.errors import InvalidInput
from ....shared.model.events import Event, EventKind, Outcome, ToolCall
from ....shared.text.frame import without_injected
from .refusals import is_guards_denial
from .tools import any_call, tool_call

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


def blocked(calls: list[ToolCall], reason: str) -> list[ToolCall]:
    """Marks calls as stopped. What a guard stopped is left out, or it would count as ignoring the guard."""
    return [] if is_guards_denial(reason) else [replace(call, outcome=Outcome.INTERRUPTED) for call in calls]


def as_one_call(calls: list[ToolCall], common: str, arguments: Any) -> ToolCall:
    """What triggers are matched against: all of a patch's files, and even a call that is not kept."""
    if not calls:
        return any_call(common, arguments, "")
    files = tuple(path for call in calls for path in call.files)
    return replace(max(calls, key=lambda call: len(call.after)), files=files)


def call_events(calls: Iterable[ToolCall], call_id: str, base: Event) -> Iterator[Event]:
    """A patch is one call to its agent and an edit for each file here, so each needs an id."""
    for position, call in enumerate(calls):
        ref = f"{call_id}:{position}" if position else call_id
        yield replace(base, kind=EventKind.TOOL, ref=ref, tool=call)


def hook_base(payload: dict[str, Any], arrival: Event) -> Event:
    """With the fields that Codex and Gemini CLI name as Claude Code does."""
    if not text_field(payload, "hook_event_name") or not (session := text_field(payload, "session_id")):
        raise InvalidInput("the payload has no hook_event_name or no session_id")
    return replace(
        arrival,
        session=session,
        # The arrival's folder may be inherited from a Claude Code that started this agent.
        folder=text_field(payload, "cwd") or arrival.folder,
        transcript=text_field(payload, "transcript_path") or None,
    )


def as_object(value: Any) -> dict[str, Any]:
    """Empty if it is none. Agents pass many objects as JSON text."""
    if isinstance(value, str):
        with suppress(ValueError):
            value = json.loads(value)
    return value if isinstance(value, dict) else {}


def text_field(payload: dict[str, Any], key: str) -> str:
    if not isinstance(value := payload.get(key) or "", str):
        raise InvalidInput(f"the payload's {key} is not text")
    return value


def typed_prompt(events: Iterable[Event]) -> str:
    """Empty if no person wrote it."""
    prompts = (without_injected(event) for event in events if event.kind is EventKind.PROMPT)
    return next((prompt.text for prompt in prompts if prompt), "")
