"""One of agentmemory's observations, as Afterword would have recorded it."""

import json
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ...shared.compress import observe
from ...shared.errors import InvalidInput
from ...shared.events import Channel, Event, EventKind, ObservationType, Outcome, ToolCall
from ...shared.scrub import Scrubber

Fields = dict[str, Any]

_BLANK = Event(kind=EventKind.TOOL, channel=Channel.TRANSCRIPT, agent="", session="", delivery="")
_TYPES = {
    "file_read": ObservationType.FILE_READ,
    "file_write": ObservationType.FILE_EDIT,
    "file_edit": ObservationType.FILE_EDIT,
    "command_run": ObservationType.COMMAND,
    "search": ObservationType.SEARCH,
    "web_fetch": ObservationType.WEB,
}
_SUBJECTS = ("command", "pattern", "url", "query")


def observation_fields(observation: Fields, root: str | None, scrubber: Scrubber) -> Fields:
    """Scrubbed as an event, since the rules for a secret file's contents need the whole call."""
    facts = (f"- {fact}" for fact in observation.get("facts") or ())
    if not (narrative := "\n".join([observation.get("narrative") or "", *facts]).strip()):
        raise InvalidInput("it has no text")
    # A model's account of a prompt is not what the user typed, and must not be learned from as that.
    if observation.get("title") == "prompt_submit":
        event = replace(_BLANK, kind=EventKind.PROMPT, text=narrative)
    else:
        event = replace(_BLANK, tool=_call(observation, narrative))
    return vars(observe(scrubber.event(event), root)) | {"tool": event.tool and event.tool.name}


def _call(observation: Fields, narrative: str) -> ToolCall:
    """Without an LLM, agentmemory writes the narrative as `input | output`, each mostly JSON."""
    given, rest = _leading_object(narrative)
    output = rest.removeprefix(" | ")
    result, beyond = _leading_object(output)
    if {"stdout", "stderr"} & result.keys():
        output = "\n".join(filter(None, (result.get("stdout"), result.get("stderr"), beyond)))
    subject = next((str(given[name]) for name in _SUBJECTS if name in given), "")
    kind = ObservationType.COMMAND if "command" in given else _TYPES.get(observation.get("type") or "")
    if kind is ObservationType.COMMAND and not subject:
        subject = observation.get("subtitle") or observation["title"]
    failed = Outcome.FAILURE if observation.get("type") == "error" else Outcome.SUCCESS
    return ToolCall(
        name=observation.get("title") or "",
        type=kind or ObservationType.OTHER,
        outcome=Outcome.INTERRUPTED if result.get("interrupted") else failed,
        subject=subject,
        files=tuple(observation.get("files") or filter(None, [given.get("file_path")])),
        arguments="" if kind or subject or not given else json.dumps(given, ensure_ascii=False),
        before=given.get("old_string") or "",
        after=given.get("new_string") or given.get("content") or "",
        output=output,
    )


def _leading_object(text: str) -> tuple[Fields, str]:
    """Empty if the text begins with none, or with one that was cut short."""
    with suppress(ValueError):
        value, end = json.JSONDecoder().raw_decode(text)
        if isinstance(value, dict):
            return value, text[end:]
    return {}, text
