"""Reading JSON lines so that a damaged one costs only itself."""

import codecs
import gzip
import io
import json
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..shared import limits
from ..shared.errors import InvalidInput

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

DOCUMENT_BYTES = 256 * 2**20

# Called with a line's number and what is wrong with it.
OnDamage = Callable[[int, str], None]


@dataclass(frozen=True)
class Row:
    fields: dict[str, Any]
    number: int
    start: int  # byte offsets
    end: int


def open_bytes(path: Path) -> io.BufferedIOBase:
    if path.suffix.lower() == ".zst":
        return zstd.ZstdFile(path)
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


@contextmanager
def reporting_damage(line: int, on_damage: OnDamage) -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        on_damage(line, str(error))
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
        on_damage(line, "a message of an unexpected shape")


def read_rows(file: io.BufferedIOBase, on_damage: OnDamage) -> Iterator[Row]:
    """A file that is one indented JSON object is one row."""
    number, end = 0, file.tell()
    at_top = end == 0
    try:
        while line := file.readline(limits.EVENT_BYTES + 1):
            number, start, end = number + 1, end, end + len(line)
            opening = line.removeprefix(codecs.BOM_UTF8).strip() if at_top else None
            at_top = opening == b""
            if opening == b"{" and (document := _rest_as_document(file, line)):
                yield Row(document, number, start, file.tell())
            elif len(line) > limits.EVENT_BYTES:
                while line and not line.endswith(b"\n"):
                    line = file.readline(2**20)
                    end += len(line)
                on_damage(number, f"longer than {limits.EVENT_BYTES // 2**20} MiB")
            elif isinstance(fields := _parse(line), dict):
                yield Row(fields, number, start, end)
            elif fields:
                on_damage(number, fields)
    except (EOFError, zlib.error, gzip.BadGzipFile, zstd.ZstdError) as error:
        on_damage(number + 1, f"the compressed file is damaged from here on ({error})")


def _rest_as_document(file: io.BufferedIOBase, first_line: bytes) -> dict[str, Any] | None:
    resume_at = file.tell()
    if isinstance(fields := _parse(first_line + file.read(DOCUMENT_BYTES)), dict):
        return fields
    file.seek(resume_at)
    return None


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
