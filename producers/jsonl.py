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
from functools import cache
from pathlib import Path
from typing import Any

from ..shared import limits
from ..shared.errors import WRONG_SHAPE, InvalidInput

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

DOCUMENT_BYTES = 256 * 2**20
_STANDARD_INPUT = (Path("-"), Path("/dev/stdin"))

# Called with a line's number and what is wrong with it.
OnDamage = Callable[[int, str], None]


@dataclass(frozen=True)
class Row:
    fields: dict[str, Any]
    number: int
    start: int  # byte offsets
    end: int


def is_stream(path: Path) -> bool:
    return path in _STANDARD_INPUT or path.is_fifo()


@cache
def _streamed(path: Path) -> bytes:
    """A pipe can be read only once. It is held in memory, since it is not yet scrubbed."""
    return sys.stdin.buffer.read() if path in _STANDARD_INPUT else path.read_bytes()


def open_bytes(path: Path) -> io.BufferedIOBase:
    if is_stream(path):
        held = io.BytesIO(content := _streamed(path))
        if content.startswith(b"\x28\xb5\x2f\xfd"):
            return zstd.ZstdFile(held)
        return gzip.open(held) if content.startswith(b"\x1f\x8b") else held
    if path.suffix.lower() == ".zst":
        return zstd.ZstdFile(path)
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


@contextmanager
def reporting_damage(line: int, on_damage: OnDamage) -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        on_damage(line, str(error))
    except (*WRONG_SHAPE, RecursionError):
        on_damage(line, "a message of an unexpected shape")


def read_rows(file: io.BufferedIOBase, on_damage: OnDamage) -> Iterator[Row]:
    """A file that is one JSON object is one row, indented or however long its line."""
    number, end = 0, file.tell()
    at_top = end == 0
    try:
        while line := file.readline(limits.EVENT_BYTES + 1):
            number, start, end = number + 1, end, end + len(line)
            opening = line.removeprefix(codecs.BOM_UTF8).strip() if at_top else None
            at_top = opening == b""
            too_long = len(line) > limits.EVENT_BYTES
            if (opening == b"{" and (rest := _indented_rest(file))) or (
                too_long and opening and opening.startswith(b"{") and (rest := _rest_of_only_line(file, line))
            ):
                if isinstance(document := _parse(line + rest), dict):
                    yield Row(document, number, start, end + len(rest))
                else:
                    on_damage(number, f"the start of a document that is {document}")
                return
            if opening and opening.startswith(b"["):
                on_damage(number, "the start of a JSON array; `jq -c '.[]'` makes lines of one")
            elif too_long:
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


def _indented_rest(file: io.BufferedIOBase) -> bytes:
    """Empty, with nothing read, if the brace before was only a line that is cut short."""
    resume_at = file.tell()
    if (rest := file.read(DOCUMENT_BYTES)).lstrip().startswith(b'"'):
        return rest
    file.seek(resume_at)
    return b""


def _rest_of_only_line(file: io.BufferedIOBase, begun: bytes) -> bytes:
    """Empty, with nothing read, if other lines follow."""
    resume_at = file.tell()
    rest = b"" if begun.endswith(b"\n") else file.readline(DOCUMENT_BYTES)
    if not file.read(4096).strip():
        return rest + b"\n"
    file.seek(resume_at)
    return b""


def _parse(line: bytes) -> dict[str, Any] | str | None:
    """The object, what is wrong, or None for a blank line."""
    try:
        text = line.decode("utf-8-sig")
        fields = json.loads(text, strict=False) if text.strip() else None
    except UnicodeDecodeError:
        return "not UTF-8 text; save the file as UTF-8"
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}" if "\n" in text.strip() else f"column {error.pos + 1}"
        return f"not valid JSON ({error.msg}, {place})"
    except (RecursionError, ValueError):
        return "nested too deeply, or holds too long a number"
    return fields if isinstance(fields, dict) or not text.strip() else "not a JSON object"
