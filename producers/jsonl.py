"""Reading JSON lines so that a damaged one costs only itself."""

import gzip
import io
import json
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..shared import limits

# Called with a line's number and what is wrong with it.
OnDamage = Callable[[int, str], None]


@dataclass(frozen=True)
class Row:
    fields: dict[str, Any]
    number: int
    start: int  # byte offsets
    end: int


def open_bytes(path: Path) -> io.BufferedIOBase:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def read_rows(file: io.BufferedIOBase, on_damage: OnDamage) -> Iterator[Row]:
    number, end = 0, file.tell()
    try:
        while line := file.readline(limits.EVENT_BYTES + 1):
            number, start, end = number + 1, end, end + len(line)
            if len(line) > limits.EVENT_BYTES:
                while line and not line.endswith(b"\n"):
                    line = file.readline(2**20)
                    end += len(line)
                on_damage(number, f"longer than {limits.EVENT_BYTES // 2**20} MiB")
            elif isinstance(fields := _parse(line), dict):
                yield Row(fields, number, start, end)
            elif fields:
                on_damage(number, fields)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        on_damage(number + 1, f"the compressed file is damaged from here on ({error})")


def _parse(line: bytes) -> dict[str, Any] | str | None:
    """The object, what is wrong, or None for a blank line."""
    try:
        text = line.decode("utf-8-sig")
        fields = json.loads(text, strict=False) if text.strip() else None
    except UnicodeDecodeError:
        return "not UTF-8 text; save the file as UTF-8"
    except json.JSONDecodeError as error:
        return f"not valid JSON ({error.msg}, column {error.pos + 1})"
    except (RecursionError, ValueError):
        return "nested too deeply, or holds too long a number"
    return fields if isinstance(fields, dict) or not text.strip() else "not a JSON object"
