"""Puts an agent's items into a shared JSON file's content, and takes them out again."""

import json
from collections.abc import Sequence, Set
from contextlib import suppress
from functools import reduce
from typing import Any

from ...config.wired import value_at
from ...producers.agents.common.setup_items import Hooks, JsonDefault, JsonEntry, JsonListItem
from ...shared.model.errors import InvalidInput
from . import json_hooks
from .foreign_file import ForeignFile
from .json_file import JsonObject, comments_in, parse, render

JsonItem = Hooks | JsonEntry | JsonDefault | JsonListItem


def read(file: ForeignFile, items: Sequence[JsonItem]) -> JsonObject:
    """Returns the file's content. It refuses a file in which the items have no place."""
    data = parse(file, plain=any(item.plain_json for item in items))
    for item in items:
        if isinstance(item, Hooks):
            if not json_hooks.is_well_shaped(data.get("hooks", {}), item):
                raise file.malformed('does not hold a list of objects for each event under "hooks"')
            continue
        holder: Any = data
        for key in item.at[:-1]:
            if not isinstance(holder := holder.get(key, {}), dict):
                raise file.malformed(f'does not hold an object under "{key}"')
        if isinstance(item, JsonListItem) and not isinstance(holder.get(item.at[-1], []), list):
            raise file.malformed(f'does not hold a list under "{item.at[-1]}"')
    return data


def receipt(item: JsonDefault | JsonListItem) -> str:
    """Names a value that the user might have written too, in the record of what we added."""
    return f"{item.file}: {'.'.join(item.at)} {json.dumps(item.value)}"


def put_in(data: JsonObject, item: JsonItem, added: Set[str]) -> JsonObject:
    if isinstance(item, Hooks):
        return data | {"hooks": json_hooks.with_ours(data.get("hooks", {}), item)}
    present = value_at(data, item.at)
    if isinstance(item, JsonEntry):
        return _with_value(data, item.at, merged(present, item.value))
    if isinstance(item, JsonDefault):
        return _with_value(data, item.at, item.value) if present is None else data
    if receipt(item) in added or item.value in (present or []):
        return data
    return _with_value(data, item.at, [*(present or []), item.value])


def drift(data: JsonObject, item: JsonItem) -> str:
    """Returns, in words, what is wrong with an item that `put_in` would change."""
    if isinstance(item, Hooks):
        return json_hooks.drift(data.get("hooks", {}), item)
    return "outdated" if isinstance(item, JsonEntry) and value_at(data, item.at) else "missing"


def content_without(file: ForeignFile, items: Sequence[JsonItem], added: Set[str]) -> bytes:
    def taken_out(data: JsonObject) -> JsonObject:
        hooks_first = sorted(items, key=lambda item: not isinstance(item, Hooks))
        return reduce(lambda rest, item: _take_out(rest, item, added), hooks_first, data)

    data = read(file, items)
    if (rest := taken_out(data)) == data:
        return file.raw
    # Unless the settings changed since setup, its backup also restores their hand-made layout.
    for earlier in file.earlier_versions():
        with suppress(InvalidInput):
            original = read(earlier, items)
            wired = reduce(lambda so_far, item: put_in(so_far, item, set()), items, original)
            # As text, since `==` overlooks key order and takes true for 1.
            same = json.dumps(taken_out(wired)) == json.dumps(rest)
            if same and taken_out(original) == original and comments_in(earlier) == comments_in(file):
                return earlier.raw
    return render(file, rest)


def _take_out(data: JsonObject, item: JsonItem, added: Set[str]) -> JsonObject:
    at = ("hooks",) if isinstance(item, Hooks) else item.at
    if not (present := value_at(data, at)):
        return data
    rest: Any = None
    if isinstance(item, Hooks):
        rest = json_hooks.without_ours(present)
    elif not isinstance(item, JsonEntry) and receipt(item) not in added:
        return data
    elif isinstance(item, JsonListItem):
        rest = [each for each in present if each != item.value]
    elif isinstance(item, JsonDefault) and (present != item.value or data.get("hooks")):
        return data
    return _with_value(data, at, rest) if rest else without_key(data, at)


def merged(theirs: Any, ours: Any) -> Any:
    if not (isinstance(theirs, dict) and isinstance(ours, dict)):
        return ours
    return theirs | {key: merged(theirs.get(key), value) for key, value in ours.items()}


def _with_value(data: JsonObject, at: Sequence[str], value: Any) -> JsonObject:
    key, *deeper = at
    return data | {key: _with_value(data.get(key, {}), deeper, value) if deeper else value}


def without_key(data: JsonObject, at: Sequence[str]) -> JsonObject:
    """Returns the data without the key, and without the objects that held nothing else."""
    key, *deeper = at
    if deeper and (rest := without_key(data.get(key, {}), deeper)):
        return data | {key: rest}
    return {name: value for name, value in data.items() if name != key}
