"""Reading JSON lines so that a damaged one costs only itself."""

import codecs
import io
import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json

from ...shared.model import limits
from ...shared.model.errors import WRONG_SHAPE, InvalidInput
from ...shared.text.times import parse_time
from .unpacking import DAMAGED_PACKING, Refused, past_limit

_LOOK_AHEAD_BYTES = 4_096
_NO_OBJECT = "not a JSON object"
_OLD_LINE_ENDS = "several lines that end in a carriage return alone; save the file with LF or CRLF line ends"

# Called with a line's number and what is wrong with it.
OnDamage = Callable[[int, str], None]


@dataclass(frozen=True)
class JsonRow:
    fields: dict[str, Any]
    number: int
    start: int  # byte offsets
    end: int


def time_of(fields: dict[str, Any]) -> float | None:
    return parse_time(fields["timestamp"]) if fields.get("timestamp") else None


def within_damage_limit(on_damage: OnDamage) -> OnDamage:
    """Wraps one file's `on_damage`, and refuses the file once too many of its lines are damaged."""
    reported = 0

    def counting(line: int, reason: str) -> None:
        nonlocal reported
        reported += 1
        if reported > limits.DAMAGED_LINES:
            raise past_limit(f"{limits.DAMAGED_LINES:,} damaged lines at line {line} ({reason})")
        on_damage(line, reason)

    return counting


@contextmanager
def reporting_damage(line: int, on_damage: OnDamage) -> Iterator[None]:
    try:
        yield
    except Refused:
        raise
    except InvalidInput as error:
        on_damage(line, str(error))
    except (*WRONG_SHAPE, RecursionError):
        on_damage(line, "a message of an unexpected shape")


def reporting_entry(name: object, on_damage: OnDamage) -> AbstractContextManager[None]:
    """Does the same for an entry of a database, which has a name and no line."""
    return reporting_damage(0, lambda line, reason: on_damage(line, f"{name} is {reason}"))


def read_rows(file: io.BufferedIOBase, on_damage: OnDamage) -> Iterator[JsonRow]:
    """Yields each line's object. A file that is one JSON object is one row, however it is laid out."""
    on_damage = within_damage_limit(on_damage)
    number, blanks, end = 0, 0, file.tell()
    at_top = end == 0
    try:
        while line := file.readline(limits.EVENT_BYTES + 1):
            number, start, end = number + 1, end, end + len(line)
            content = line.removeprefix(codecs.BOM_UTF8).strip()
            blanks = 0 if content else blanks + 1
            if blanks > limits.BLANK_LINES:
                raise past_limit(f"{limits.BLANK_LINES:,} blank lines in a row at line {number}")
            if not content:
                continue
            opening, at_top = content if at_top else b"", False
            if opening.startswith(b"{") and (whole := _as_one_document(file, line)):
                if isinstance(document := _parse(whole), dict):
                    yield JsonRow(document, number, start, start + len(whole))
                else:
                    on_damage(number, f"the start of a document that is {document}")
                return
            if len(line) > limits.EVENT_BYTES:
                end += _skip_rest_of(line, file)
            if opening.startswith(b"["):
                on_damage(number, "the start of a JSON array; `jq -c '.[]'` makes lines of one")
            elif len(line) > limits.EVENT_BYTES:
                on_damage(number, f"longer than {limits.in_mebibytes(limits.EVENT_BYTES)}")
            elif isinstance(fields := _parse(line), dict):
                yield JsonRow(fields, number, start, end)
            else:
                on_damage(number, fields)
    except DAMAGED_PACKING as error:
        on_damage(number + 1, f"the compressed file is damaged from here on ({error})")


def _as_one_document(file: io.BufferedIOBase, first_line: bytes) -> bytes:
    """Returns the file from its first line on, or reads nothing if it holds lines of JSON."""
    resume_at = file.tell()
    if len(first_line) > limits.EVENT_BYTES:
        rest = b"" if first_line.endswith(b"\n") else file.readline(limits.DOCUMENT_BYTES)
        is_document = len(rest) == limits.DOCUMENT_BYTES or not file.read(_LOOK_AHEAD_BYTES).strip()
    elif first_line.removeprefix(codecs.BOM_UTF8).strip() == b"{":
        # The brace may also be a line that was cut short.
        if is_document := (rest := file.read(_LOOK_AHEAD_BYTES)).lstrip().startswith(b'"'):
            rest += file.read(limits.DOCUMENT_BYTES)
    else:
        return b""
    if not is_document:
        file.seek(resume_at)
        return b""
    if len(first_line) + len(rest) > limits.DOCUMENT_BYTES:
        raise past_limit(f"{limits.in_mebibytes(limits.DOCUMENT_BYTES)} for one JSON document")
    whole = first_line + rest
    if sum(map(whole.count, (b",", b"[", b"{"))) > limits.DOCUMENT_VALUES:
        raise past_limit(f"{limits.DOCUMENT_VALUES:,} values in one JSON document")
    return whole


def _skip_rest_of(begun: bytes, file: io.BufferedIOBase) -> int:
    """Moves to the end of a line without holding it, and returns the bytes passed."""
    resume_at = file.tell()
    while begun and not begun.endswith(b"\n"):
        begun = file.readline(2**20)
    return file.tell() - resume_at


def _parse(line: bytes) -> dict[str, Any] | str:
    """Returns the object, or what is wrong with the line."""
    try:
        fields = from_json(line)
    except ValueError:  # the standard library is slower, but it accepts more, and says what is wrong
        return _parse_leniently(line)
    return fields if isinstance(fields, dict) else _NO_OBJECT


def _parse_leniently(line: bytes) -> dict[str, Any] | str:
    try:
        text = line.decode("utf-8-sig")
        fields = json.loads(text, strict=False)
    except UnicodeDecodeError:
        return "not UTF-8 text; save the file as UTF-8"
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and text[: error.pos].endswith("\r"):
            return _OLD_LINE_ENDS
        place = f"line {error.lineno}" if "\n" in text.strip() else f"column {error.pos + 1}"
        return f"not valid JSON ({error.msg}, {place})"
    except (RecursionError, ValueError):
        return "nested too deeply, or holds too long a number"
    return fields if isinstance(fields, dict) else _NO_OBJECT
