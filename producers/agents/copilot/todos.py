"""Copilot's to-dos, which it keeps in a table of its `sql` tool. The statements are read, and never run."""

import re
from typing import Any

_STRING = r"'(?:[^']|'')*+'"
_STATEMENT = re.compile(rf"(?:{_STRING}|--[^\n]*+|[^;'])++")
_WRITE = re.compile(
    r"(?:\s|--.*+)*+(insert|update|delete)\b(?: +or +\w+)?\s+(?:into\s+|from\s+)?todos\b", re.I
)
_COLUMNS = re.compile(r"\s*\(([\w\s,]+)\)\s*values", re.IGNORECASE)
_ROW = re.compile(rf"\(((?:{_STRING}|\([^()]*+\)|[^'()])*+)\)")
_VALUE = re.compile(rf"{_STRING}|[^,'\s][^,']*")
_SET = re.compile(rf"\b(status|title)\s*=\s*({_STRING})", re.IGNORECASE)
_BY_ID = re.compile(rf"\bwhere\s+id\s*(?:=\s*({_STRING})|in\s*\(([^()]*)\))\s*\Z", re.IGNORECASE)


def todo_call(query: str) -> dict[str, Any] | None:
    """Returns the arguments of the common to-do tool for a query, if that writes to the to-dos."""
    todos: list[dict[str, str]] = []
    writes, merges = False, True
    for statement in _STATEMENT.findall(query):
        if write := _WRITE.match(statement):
            writes, verb, rest = True, write[1].upper(), statement[write.end() :]
            changed = _inserted(rest) if verb == "INSERT" else _changed(rest, deletes=verb == "DELETE")
            # After a statement that cannot be followed, nothing is known of the list.
            todos, merges = ([*todos, *changed], merges) if changed is not None else ([], False)
    return {"todos": todos, "merge": merges} if writes else None


def _inserted(rest: str) -> list[dict[str, str]]:
    if not (columns := _COLUMNS.match(rest)):
        return []
    names = [each.strip().lower() for each in columns[1].split(",")]
    rows = (map(_unquoted, _VALUE.findall(row)) for row in _ROW.findall(rest, columns.end()))
    return [{"status": "pending"} | dict(zip(names, row, strict=False)) for row in rows]


def _changed(rest: str, *, deletes: bool) -> list[dict[str, str]] | None:
    if not (chosen := _BY_ID.search(rest)):
        return None
    values = {name.lower(): _unquoted(value) for name, value in _SET.findall(rest[: chosen.start()])}
    ids = map(_unquoted, _VALUE.findall(chosen[1] or chosen[2]))
    return [({"status": "deleted"} if deletes else values) | {"id": each} for each in ids]


def _unquoted(value: str) -> str:
    return value.strip().removeprefix("'").removesuffix("'").replace("''", "'")
