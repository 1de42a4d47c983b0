"""Our table in someone else's TOML file. The other lines stay as they are, and the result is checked."""

import json
import re
import tomllib
from typing import Any

from ...config.wired import value_at
from ...producers.agents.common.interface import MARK, TomlTable
from ...shared.model.errors import InvalidInput
from .foreign_file import ForeignFile
from .json_pieces import merged

_HEADER = re.compile(r"^(?=[ \t]*\[.*\][ \t]*(?:#.*)?\r?$)", re.MULTILINE)
_TRAILING_COMMENTS = re.compile(r"(?:^[ \t]*(?:#[^\r\n]*)?\r?(?:\n|\Z))*\Z", re.MULTILINE)
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")


def content_with(file: ForeignFile, piece: TomlTable) -> bytes:
    text, data = _read(file)
    present = value_at(data, piece.at)
    if present is not None and not _is_ours(text, piece):
        return file.raw
    if (table := merged(piece.defaults if present is None else present, piece.value)) == present:
        return file.raw
    lines = [f"[{'.'.join(piece.at)}] # {MARK}", *(_pair(*each) for each in table.items()), ""]
    rest = _without(text, piece)
    return _checked(file, piece, rest + (file.newline if rest else "") + file.newline.join(lines), table)


def content_without(file: ForeignFile, piece: TomlTable) -> bytes:
    if MARK.encode() not in file.raw:
        return file.raw
    text, _ = _read(file)
    return _checked(file, piece, _without(text, piece), None) if _is_ours(text, piece) else file.raw


def _read(file: ForeignFile) -> tuple[str, dict[str, Any]]:
    try:
        return (text := file.raw.decode("utf-8-sig")), tomllib.loads(text)
    except ValueError as error:
        raise file.malformed(f"is not valid TOML ({error})") from error


def _is_ours(text: str, piece: TomlTable) -> bool:
    return bool(re.search(rf"^\[{re.escape('.'.join(piece.at))}\][ \t]*# {MARK}", text, re.MULTILINE))


def _without(text: str, piece: TomlTable) -> str:
    """Also without its subtables, which mean nothing alone. Comments after it may be the next table's."""
    kept, name = "", ".".join(piece.at)
    for section in _HEADER.split(text):
        if not section.lstrip().startswith((f"[{name}]", f"[{name}.")):
            kept += section
            continue
        after = trailing[0] if (trailing := _TRAILING_COMMENTS.search(section)) else ""
        # The line end that came with the table goes with it, unless that would join two lines.
        if (text.endswith(section) and not after) or kept.endswith(("\n\n", "\n\r\n")):
            kept = re.sub(r"\r?\n\Z", "", kept)
        kept += after
    return kept


def _checked(file: ForeignFile, piece: TomlTable, text: str, table: dict[str, Any] | None) -> bytes:
    """Lines cannot tell every layout apart, such as an inline table or a header inside a string."""
    try:
        content = file.bom + text.encode()
        data = tomllib.loads(text)
    except ValueError as error:
        raise _no_place(file, piece) from error
    if value_at(data, piece.at) != table or _others(data, piece.at) != _others(_read(file)[1], piece.at):
        raise _no_place(file, piece)
    return content


def _no_place(file: ForeignFile, piece: TomlTable) -> InvalidInput:
    return file.malformed(f"is laid out so that [{'.'.join(piece.at)}] cannot be a table of its own")


def _others(data: dict[str, Any], at: tuple[str, ...]) -> dict[str, Any]:
    key, *deeper = at
    rest = _others(data.get(key, {}), tuple(deeper)) if deeper else None
    return {name: value for name, value in data.items() if name != key} | ({key: rest} if rest else {})


def _pair(key: str, value: Any) -> str:
    return f"{key if _BARE_KEY.fullmatch(key) else _written(key)} = {_written(value)}"


def _written(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(_pair(*each) for each in value.items())} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_written, value))}]"
    return json.dumps(value, ensure_ascii=False, default=str)
