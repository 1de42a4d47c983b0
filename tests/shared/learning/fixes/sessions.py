"""Sessions of commands and edits, as the store would hold them."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from afterword.shared.learning.fixes import fixes_in
from afterword.shared.model.events import Outcome
from afterword.shared.model.records import Kind, Record

START = datetime(2026, 1, 5, tzinfo=UTC)


def record(type_, text, **fields):
    return Record(
        id="", kind=Kind.OBSERVATION, type=type_, title="", text=text, project="shop", time=START, **fields
    )


def ran(command, output="", outcome=Outcome.SUCCESS):
    return record("command", f"$ {command}\n# Why it was run\n{output}", command=command, outcome=outcome)


def broke(command, output):
    return ran(command, f"Exit code 1\n{output}", Outcome.FAILURE)


def edit(file, *lines):
    return record("file_edit", "\n".join((f"Edit {file}", *lines)), files=[file], outcome=Outcome.SUCCESS)


def session(*records):
    return [replace(each, id=str(at), time=START + timedelta(seconds=at)) for at, each in enumerate(records)]


def only_fix(*records):
    (fix,) = fixes_in(session(*records))
    return fix
