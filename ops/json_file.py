"""Reads another program's JSON settings, and renders them again in the file's own style."""

import codecs
import json
import re
from typing import Any

from ..shared.errors import InvalidInput
from .foreign_file import ForeignFile

JsonObject = dict[str, Any]

DEFAULT_INDENT = "  "


def malformed(file: ForeignFile, fault: str) -> InvalidInput:
    return InvalidInput(f"{file.path} {fault}, so it was left as it is. Correct it, then try again.")


def parse(file: ForeignFile) -> JsonObject:
    """A missing or blank file holds an empty object."""
    try:
        data = json.loads(file.raw.decode("utf-8-sig").rstrip() or "{}")
        json.dumps(data, allow_nan=False)  # Python reads NaN and Infinity, which JSON lacks.
    except ValueError as error:
        raise malformed(file, f"is not valid JSON ({error})") from error
    if not isinstance(data, dict):
        raise malformed(file, "does not hold a JSON object")
    return data


def render(file: ForeignFile, data: JsonObject) -> bytes:
    """`data` with this file's indentation, line endings and byte order mark."""
    indent = re.search(rb'^([ \t]+)"', file.raw, re.MULTILINE)
    text = json.dumps(data, ensure_ascii=False, indent=indent[1].decode() if indent else DEFAULT_INDENT)
    if not file.raw.endswith(b"}"):
        text += "\n"
    if b"\r\n" in file.raw:
        text = text.replace("\n", "\r\n")
    encoding = "utf-8-sig" if file.raw.startswith(codecs.BOM_UTF8) else "utf-8"
    # Half a surrogate pair has no UTF-8 form; this writes it as the JSON escape it came from.
    return text.encode(encoding, errors="backslashreplace")
