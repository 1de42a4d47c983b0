"""Reading what an agent gives its hooks: a payload's fields, and the end of a live transcript."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ....shared.model.errors import InvalidInput
from ..contract import Payload

_TAIL_BYTES = 2**19  # the hook is waiting


def as_object(value: Any) -> Payload:
    """Returns the object, or an empty one if the value is none. Agents pass many objects as JSON text."""
    if isinstance(value, str):
        with suppress(ValueError):
            value = json.loads(value)
    return value if isinstance(value, dict) else {}


def object_at(value: Any, *keys: str) -> Payload:
    """Returns the object that lies under these keys, each within the last, or else an empty one."""
    for key in keys:
        value = as_object(value).get(key)
    return as_object(value)


def text_field(payload: Payload, key: str) -> str:
    if not isinstance(value := payload.get(key) or "", str):
        raise InvalidInput(f"the payload's {key} is not text")
    return value


def latest_rows(path: str | None, holding: str) -> Iterator[Payload]:
    """Yields the rows near a transcript's end that hold a text, newest first, if the file can be read."""
    lines: list[bytes] = []
    if path and os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
            lines = file.read(_TAIL_BYTES).splitlines()
    for line in reversed(lines):
        if holding.encode() in line:
            try:
                row = json.loads(line)
            except ValueError:  # cut at the tail's start, or still being written
                continue
            if isinstance(row, dict):
                yield row
