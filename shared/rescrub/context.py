"""Giving a stored observation its context back, so that the scrubber reads it as it would a new event.

This undoes shared/text/compress.py as far as the rules need: which tool ran, on what, and what it answered.
"""

import re
from dataclasses import replace

from ..model.events import Event, EventKind, ObservationType, Outcome, Route, ToolCall
from ..model.records import Kind, Origin
from ..scrub import Scrubber
from ..store.rescrub import RecordTexts

_PURPOSE = re.compile(r"(?:\n# (?P<purpose>[^\n]*))?")
_ARGUMENT_LINES = re.compile(r"(?:[\w.-]{1,60}: [^\n]*(?:\n|\Z))*")


def scrubbed_text(record: RecordTexts, scrubber: Scrubber) -> tuple[str, str | None]:
    """Returns the record's text and its command, both scrubbed."""
    text, command = record.text, record.command
    if command and text.startswith(f"$ {command}"):
        return _of_command(record, scrubber)
    command = command and _scrubbed(_call_of(record), scrubber).subject
    if _is_call(record):
        return _of_other_call(record, scrubber), command
    return scrubber.message(text) if _is_said(record) else scrubber.text(text), command


def scrubbed_as_output(record: RecordTexts, lines: str, scrubber: Scrubber) -> str:
    """Scrubs more lines as if they had been part of what the record's tool answered."""
    if _is_call(record):
        return _scrubbed(replace(_call_of(record), output=lines), scrubber).output
    return scrubber.text(lines)


def _is_call(record: RecordTexts) -> bool:
    return record.kind == Kind.OBSERVATION and bool(record.tool or record.command)


def _is_said(record: RecordTexts) -> bool:
    """Tells whether it is read as a message. A fix or an episode is not: it quotes hashes out of context."""
    if record.kind == Kind.MEMORY:
        return record.origin != Origin.OBSERVED
    return record.kind == Kind.OBSERVATION


def _call_of(record: RecordTexts) -> ToolCall:
    name = record.tool or ""
    files: tuple[str, ...] = ()
    if record.command:  # which may be stored as a search or a read
        kind = ObservationType.COMMAND
    else:
        kind = next((each for each in ObservationType if each == record.type), ObservationType.OTHER)
        files = tuple(record.files or ())
    outcome = Outcome(record.outcome or Outcome.SUCCESS)
    return ToolCall(
        name=name, common=name, type=kind, outcome=outcome, subject=record.command or "", files=files
    )


def _of_command(record: RecordTexts, scrubber: Scrubber) -> tuple[str, str]:
    rest = record.text.removeprefix(f"$ {record.command}")
    described = _PURPOSE.match(rest)
    purpose, rest = (described["purpose"], rest[described.end() :]) if described else (None, rest)
    call = _scrubbed(replace(_call_of(record), purpose=purpose or "", output=rest[1:]), scrubber)
    heading = f"$ {call.subject}" if purpose is None else f"$ {call.subject}\n# {call.purpose}"
    return heading + rest[:1] + call.output, call.subject


def _of_other_call(record: RecordTexts, scrubber: Scrubber) -> str:
    heading, line_end, body = record.text.partition("\n")
    call = _call_of(record)
    if not call.files:
        call = replace(call, subject=heading)
    if call.type is ObservationType.FILE_EDIT:
        body = (call := _scrubbed(replace(call, after=body), scrubber)).after
    elif call.type is ObservationType.OTHER:
        # Where its arguments end and its answer begins is not stored, so the doubtful lines are read as both.
        for lines in (_leading_arguments(body).count("\n") + 1, 1):
            arguments = "".join(_leading_arguments(body).splitlines(keepends=True)[:lines])
            call = _scrubbed(replace(call, arguments=arguments, output=body[len(arguments) :]), scrubber)
            body = call.arguments + call.output
    else:
        body = (call := _scrubbed(replace(call, output=body), scrubber)).output
    return (scrubber.text(heading) if call.files else call.subject) + line_end + body


def _leading_arguments(body: str) -> str:
    lines = _ARGUMENT_LINES.match(body)
    return lines[0] if lines else ""


def _scrubbed(call: ToolCall, scrubber: Scrubber) -> ToolCall:
    event = Event(kind=EventKind.TOOL, channel=Route.HOOK, agent="", session="", delivery="", tool=call)
    return scrubber.event(event).tool or call
