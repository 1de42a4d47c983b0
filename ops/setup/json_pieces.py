"""Puts an agent's pieces into a shared JSON file's content, and takes them out again."""

import json
from collections.abc import Sequence, Set
from contextlib import suppress
from functools import reduce
from typing import Any

from ...config.wired import value_at
from ...producers.agents.common.interface import Hooks, JsonDefault, JsonEntry, JsonListItem
from ...shared.model.errors import InvalidInput
from . import json_hooks
from .foreign_file import ForeignFile
from .json_file import JsonObject, comments_in, parse, render

JsonPiece = Hooks | JsonEntry | JsonDefault | JsonListItem


def read(file: ForeignFile, pieces: Sequence[JsonPiece]) -> JsonObject:
    """Refuses a file in which the pieces have no place."""
    data = parse(file, plain=any(piece.plain_json for piece in pieces))
    for piece in pieces:
        if isinstance(piece, Hooks):
            if not json_hooks.is_well_shaped(data.get("hooks", {}), piece):
                raise file.malformed('does not hold a list of objects for each event under "hooks"')
            continue
        holder: Any = data
        for key in piece.at[:-1]:
            if not isinstance(holder := holder.get(key, {}), dict):
                raise file.malformed(f'does not hold an object under "{key}"')
        if isinstance(piece, JsonListItem) and not isinstance(holder.get(piece.at[-1], []), list):
            raise file.malformed(f'does not hold a list under "{piece.at[-1]}"')
    return data


def receipt(piece: JsonDefault | JsonListItem) -> str:
    """Names a value that the user might have written too, in the record of what we added."""
    return f"{piece.file}: {'.'.join(piece.at)} {json.dumps(piece.value)}"


def put_in(data: JsonObject, piece: JsonPiece, added: Set[str]) -> JsonObject:
    if isinstance(piece, Hooks):
        return data | {"hooks": json_hooks.with_ours(data.get("hooks", {}), piece)}
    present = value_at(data, piece.at)
    if isinstance(piece, JsonEntry):
        return _with_value(data, piece.at, merged(present, piece.value))
    if isinstance(piece, JsonDefault):
        return _with_value(data, piece.at, piece.value) if present is None else data
    if receipt(piece) in added or piece.value in (present or []):
        return data
    return _with_value(data, piece.at, [*(present or []), piece.value])


def drift(data: JsonObject, piece: JsonPiece) -> str:
    """How a piece that `put_in` would change differs, in words."""
    if isinstance(piece, Hooks):
        return json_hooks.drift(data.get("hooks", {}), piece)
    return "outdated" if isinstance(piece, JsonEntry) and value_at(data, piece.at) else "missing"


def content_without(file: ForeignFile, pieces: Sequence[JsonPiece], added: Set[str]) -> bytes:
    def taken_out(data: JsonObject) -> JsonObject:
        hooks_first = sorted(pieces, key=lambda piece: not isinstance(piece, Hooks))
        return reduce(lambda rest, piece: _take_out(rest, piece, added), hooks_first, data)

    data = read(file, pieces)
    if (rest := taken_out(data)) == data:
        return file.raw
    # Unless the settings changed since setup, its backup also restores their hand-made layout.
    for earlier in file.earlier_versions():
        with suppress(InvalidInput):
            original = read(earlier, pieces)
            wired = reduce(lambda so_far, piece: put_in(so_far, piece, set()), pieces, original)
            # As text, since `==` overlooks key order and takes true for 1.
            same = json.dumps(taken_out(wired)) == json.dumps(rest)
            if same and taken_out(original) == original and comments_in(earlier) == comments_in(file):
                return earlier.raw
    return render(file, rest)


def _take_out(data: JsonObject, piece: JsonPiece, added: Set[str]) -> JsonObject:
    at = ("hooks",) if isinstance(piece, Hooks) else piece.at
    if not (present := value_at(data, at)):
        return data
    rest: Any = None
    if isinstance(piece, Hooks):
        rest = json_hooks.without_ours(present)
    elif not isinstance(piece, JsonEntry) and receipt(piece) not in added:
        return data
    elif isinstance(piece, JsonListItem):
        rest = [item for item in present if item != piece.value]
    elif isinstance(piece, JsonDefault) and (present != piece.value or data.get("hooks")):
        return data
    return _with_value(data, at, rest) if rest else _without_key(data, at)


def merged(theirs: Any, ours: Any) -> Any:
    if not (isinstance(theirs, dict) and isinstance(ours, dict)):
        return ours
    return theirs | {key: merged(theirs.get(key), value) for key, value in ours.items()}


def _with_value(data: JsonObject, at: Sequence[str], value: Any) -> JsonObject:
    key, *deeper = at
    return data | {key: _with_value(data.get(key, {}), deeper, value) if deeper else value}


def _without_key(data: JsonObject, at: Sequence[str]) -> JsonObject:
    """Also drops the objects that held nothing else."""
    key, *deeper = at
    if deeper and (rest := _without_key(data[key], deeper)):
        return data | {key: rest}
    return {name: value for name, value in data.items() if name != key}
