"""Our table in someone else's TOML file. The other lines stay as they are, and the result is checked.

tomlkit finds, edits and writes the table. Only the table's own text is put back into the file's,
since in writing a whole file tomlkit gathers the parts of an array of tables that lie apart.
"""

import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.container import Container
from tomlkit.items import AbstractTable, Comment, Table, Whitespace

from ...config.wired import value_at
from ...producers.agents.common.setup_items import MARK, TomlTable
from ...shared.model.errors import WRONG_SHAPE
from .foreign_file import ForeignFile
from .json_items import merged, without_key

_COMMENTS_BETWEEN_TABLES = re.compile(r"(?m)(?:^[ \t]*#.*\n)+(?=\s*\[)")


def content_with(file: ForeignFile, item: TomlTable) -> bytes:
    """Returns the content with our table put right where it is, or else added at the end."""
    text, data = _read(file)
    present = value_at(data, item.at)
    wanted = merged(item.defaults if present is None else present, item.value)
    if present is None:
        _update([table := tomlkit.table()], wanted)
        added = f"[{'.'.join(item.at)}] # {MARK}\n{table.as_string()}"
        text += (f"\n{added}" if text else added).replace("\n", file.newline)
    elif wanted != present and (parts := _our_parts(text, item)):
        before = [_text_of(part) for part in parts]
        _update(parts, item.value)
        for old, part in zip(before, parts, strict=True):
            text = text.replace(old, re.sub(r"\r?\n", file.newline, _text_of(part)), 1)
    else:
        return file.raw
    return _checked(file, item, text, wanted)


def content_without(file: ForeignFile, item: TomlTable) -> bytes:
    """Returns the content without our table and its subtables, which mean nothing alone."""
    if MARK.encode() not in file.raw or not (parts := _our_parts(text := _read(file)[0], item)):
        return file.raw
    for part in parts:
        before, ours, after = text.partition(_text_of(part))
        after = "".join(_COMMENTS_BETWEEN_TABLES.findall(ours)) + after
        # The line end that came with the table goes with it, unless that would join two lines.
        if not after or before.endswith(("\n\n", "\n\r\n")):
            before = re.sub(r"\r?\n\Z", "", before)
        text = before + after
    return _checked(file, item, text, None)


def _read(file: ForeignFile) -> tuple[str, dict[str, Any]]:
    try:
        return (text := file.raw.decode("utf-8-sig")), tomllib.loads(text)
    except ValueError as error:
        raise file.malformed(f"is not valid TOML ({error})") from error


def _our_parts(text: str, item: TomlTable) -> list[Table]:
    """Returns the table and then its subtables that lie apart from it, or nothing if it is the user's."""
    parts = list(_tables_at(tomlkit.parse(text), item.at))
    marked = [part for part in parts if part.trivia.comment.startswith(f"# {MARK}")]
    return marked and marked + [part for part in parts if part is not marked[0]]


def _tables_at(container: Container, at: Sequence[str]) -> Iterator[Table]:
    for key, value in container.body:
        if key and key.key == at[0] and isinstance(value, Table):
            yield from _tables_at(value.value, at[1:]) if at[1:] else [_without_last_comments(value)]


def _without_last_comments(table: Table) -> Table:
    """Leaves out the comments and blank lines that end a table, since they may be the next one's."""
    body = table.value.body
    while body and isinstance(body[-1][1], Comment | Whitespace):
        body.pop()
    if body and isinstance(last := body[-1][1], Table):
        _without_last_comments(last)
    return table


def _text_of(table: Table) -> str:
    return tomlkit.TOMLDocument(parsed=True).append("", table).as_string()  # it keeps the header as read


def _update(parts: Sequence[AbstractTable], values: dict[str, Any]) -> None:
    """Sets each value that differs, in the part that has its key. A new object is written inline."""
    for key, value in values.items():
        table = next((part for part in parts if key in part), parts[0])
        if isinstance(value, dict):
            if not isinstance(table.get(key), dict):
                table[key] = tomlkit.inline_table()
            _update([table[key]], value)
        elif table.get(key) != value:
            table[key] = value


def _checked(file: ForeignFile, item: TomlTable, text: str, table: dict[str, Any] | None) -> bytes:
    """Returns the content if a second parser finds the table as wanted, and all else as it was."""
    with suppress(*WRONG_SHAPE):
        data, others = tomllib.loads(text), without_key(_read(file)[1], item.at)
        if value_at(data, item.at) == table and without_key(data, item.at) == others:
            return file.bom + text.encode()
    raise file.malformed(f"is laid out so that [{'.'.join(item.at)}] cannot be a table of its own")
