"""Reads another program's JSON settings, and renders them again in the file's own style."""

import json
import re
from contextlib import suppress
from typing import Any

from . import jsonc
from .foreign_file import ForeignFile

JsonObject = dict[str, Any]

DEFAULT_INDENT = "  "


def parse(file: ForeignFile, *, plain: bool = False) -> JsonObject:
    """Returns the file's object, which is empty in a blank file. `plain` refuses all but strict JSON."""
    try:
        text = file.raw.decode("utf-8-sig")
        data = json.loads((text if plain else jsonc.as_plain_json(text)).rstrip() or "{}")
        json.dumps(data, allow_nan=False)  # Python reads NaN and Infinity, which JSON lacks.
    except ValueError as error:
        raise file.malformed(f"is not valid JSON ({error})") from error
    if not isinstance(data, dict):
        raise file.malformed("does not hold a JSON object")
    return data


def comments_in(file: ForeignFile) -> list[str]:
    return jsonc.comments(file.raw.decode("utf-8-sig"))


def render(file: ForeignFile, data: JsonObject) -> bytes:
    """Returns `data` with this file's comments, indentation, line endings and byte order mark."""
    before = file.raw.decode("utf-8-sig")
    indent = found[1] if (found := re.search(r'^([ \t]+)"', before, re.MULTILINE)) else DEFAULT_INDENT
    if jsonc.as_plain_json(before) != before:
        text = _edited_in_place(file, before, data, indent)
    else:
        text = json.dumps(data, ensure_ascii=False, indent=indent) + ("" if before.endswith("}") else "\n")
        text = text.replace("\n", file.newline)
    # Half a surrogate pair has no UTF-8 form; this writes it as the JSON escape it came from.
    return file.bom + text.encode(errors="backslashreplace")


def _edited_in_place(file: ForeignFile, before: str, data: JsonObject, indent: str) -> str:
    text = jsonc.edited(before, data, indent)
    with suppress(ValueError):
        if json.loads(jsonc.as_plain_json(text)) == data and jsonc.comments(text) == jsonc.comments(before):
            return text
    raise file.malformed("cannot be edited without harm to its comments (is a key in it twice?)")
