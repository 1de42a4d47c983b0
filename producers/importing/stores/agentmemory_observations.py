"""Turning one of agentmemory's observations into the record that Afterword would have made."""

import json
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic_core import from_json

from ....shared.model.errors import InvalidInput
from ....shared.model.events import Event, EventKind, ObservationType, Outcome, Route, ToolCall
from ....shared.scrub import Scrubber
from ....shared.text.compress import observe
from ...agents.common.messages import user_events
from ...agents.common.tools import any_call, response_text

Fields = dict[str, Any]

_BLANK = Event(kind=EventKind.TOOL, channel=Route.TRANSCRIPT, agent="", session="", delivery="")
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
    """Returns the record's fields, scrubbed as an event: the rules for secret files need the whole call."""
    event = _from_source(observation) or _from_narrative(observation)
    return vars(observe(scrubber.event(event), root)) | {"tool": event.tool and event.tool.name}


def _from_source(observation: Fields) -> Event | None:
    """Reads `source`, where newer versions keep up to 16 kB of what the hook was given."""
    source = observation.get("source") or {}
    if source.get("hookType") == "pre_tool_use":
        raise InvalidInput("it only announces a call")
    # A full session's sources are cut further, at worst to less than the narrative.
    if source.get("truncated") and len(json.dumps(source)) < len(observation.get("narrative") or ""):
        return None
    if prompt := source.get("userPrompt"):
        if typed := next(user_events(prompt, _BLANK), None):
            return typed
        raise InvalidInput("the client wrote it, and not the user")
    if reply := source.get("assistantResponse"):
        return replace(_BLANK, kind=EventKind.REPLY, text=reply)
    if source.get("toolInput") or source.get("toolOutput"):
        return replace(_BLANK, tool=_call_in_source(observation, source))
    return None


def _call_in_source(observation: Fields, source: Fields) -> ToolCall:
    name, given = source.get("toolName") or "", _salvaged(source.get("toolInput"))
    result = source.get("toolOutput")
    # A result that is text may be a JSON file's content, unless it is text because it was cut.
    if isinstance(result, str) and (source.get("truncated") or result.endswith("[...truncated]")):
        result = _salvaged(result) or result
    failed = source.get("hookType") == "post_tool_failure"
    call = any_call(name, given, result, error=response_text(result) if failed else None)
    if call.type is ObservationType.OTHER or not given:  # it is not one of the common tools
        guessed = _call(observation, given, call.output)
        call = replace(guessed, name=name or guessed.name, outcome=call.outcome)
    # Only a model writes facts, and its account may use words that the call does not.
    account = _narrative(observation) if observation.get("facts") else ""
    files = call.files or tuple(observation.get("files") or ())
    return replace(call, files=files, output=f"{call.output}\n{account}".strip("\n"))


def _salvaged(value: object) -> Fields:
    """Returns the object, which may have been written as JSON text and then cut short."""
    if isinstance(value, str) and value.startswith('{"'):
        with suppress(ValueError):
            value = from_json(value.encode(errors="replace"), allow_partial="trailing-strings")
    return value if isinstance(value, dict) else {}


def _narrative(observation: Fields) -> str:
    facts = (f"- {fact}" for fact in observation.get("facts") or ())
    return "\n".join([observation.get("narrative") or "", *facts]).strip()


def _from_narrative(observation: Fields) -> Event:
    """Reads the narrative. Without an LLM, agentmemory writes a call's as `input | output`, in JSON."""
    if not (narrative := _narrative(observation)):
        raise InvalidInput("it has no text")
    # A model's account of a prompt is not what the user typed, and must not be learned from as that.
    if observation.get("title") == "prompt_submit":
        return replace(_BLANK, kind=EventKind.PROMPT, text=narrative)
    given, rest = _leading_object(narrative)
    output = rest.removeprefix(" | ")
    result, beyond = _leading_object(output)
    if {"stdout", "stderr"} & result.keys():
        output = "\n".join(filter(None, (result.get("stdout"), result.get("stderr"), beyond)))
    call = _call(observation, given, output)
    if result.get("interrupted"):
        call = replace(call, outcome=Outcome.INTERRUPTED)
    return replace(_BLANK, tool=call)


def _call(observation: Fields, given: Fields, output: str) -> ToolCall:
    subject = next((str(given[name]) for name in _SUBJECTS if name in given), "")
    kind = ObservationType.COMMAND if "command" in given else _TYPES.get(observation.get("type") or "")
    if kind is ObservationType.COMMAND and not subject:
        subject = observation.get("subtitle") or observation["title"]
    return ToolCall(
        name=observation.get("title") or "",
        type=kind or ObservationType.OTHER,
        outcome=Outcome.FAILURE if observation.get("type") == "error" else Outcome.SUCCESS,
        subject=subject,
        files=tuple(observation.get("files") or filter(None, [given.get("file_path")])),
        arguments="" if kind or subject or not given else json.dumps(given, ensure_ascii=False),
        before=given.get("old_string") or "",
        after=given.get("new_string") or given.get("content") or "",
        output=output,
    )


def _leading_object(text: str) -> tuple[Fields, str]:
    """Returns the whole JSON object that the text begins with, or an empty one, and the rest."""
    with suppress(ValueError):
        value, end = json.JSONDecoder().raw_decode(text)
        if isinstance(value, dict):
            return value, text[end:]
    return {}, text
