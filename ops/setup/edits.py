"""What one file should hold, with an agent's items or without them. Planning changes nothing."""

from collections.abc import Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ...producers.agents.common.setup_items import (
    MARK,
    JsonDefault,
    JsonEntry,
    JsonListItem,
    OwnFile,
    SetupItem,
    TextBlock,
    TomlTable,
)
from . import json_items, text_blocks, toml_tables
from .foreign_file import ForeignFile
from .json_file import render
from .json_items import JsonItem


@dataclass(kw_only=True)
class FileEdit:
    file: ForeignFile
    content: bytes | None  # None deletes the file
    back_up: bool = False
    drift: list[str] = field(default_factory=list)  # what it puts right, in words
    added: set[str] = field(default_factory=set)  # receipts for what could pass for the user's own

    @property
    def changes(self) -> bool:
        return self.content != self.file.raw

    def apply(self) -> Path | None:
        """Writes or deletes the file. Returns the backup, if one was made."""
        if self.content is not None:
            return self.file.replace(self.content, back_up=self.back_up)
        self.file.path.unlink()
        if (folder := self.file.path.parent).name.startswith("afterword"):
            with suppress(OSError):  # the user has put something else there
                folder.rmdir()
        return None


def adding(items: Sequence[SetupItem], added: Set[str]) -> FileEdit:
    """Plans to put one file's items in. `added` holds the receipts of earlier edits."""
    file = ForeignFile.read((first := items[0]).file)
    created = set() if file.path.exists() else {str(file.path)}
    if isinstance(first, OwnFile):
        theirs = file.raw and MARK.encode() not in file.raw
        edit = FileEdit(file=file, content=file.raw if theirs else first.text.encode())
        fault = "outdated" if file.raw else "missing"
    elif isinstance(first, TextBlock):
        edit = FileEdit(file=file, content=text_blocks.content_with(file, first), back_up=True, added=created)
        fault = {1: "missing", 2: "outdated"}.get(len(text_blocks.split(file)), "doubled")
    elif isinstance(first, TomlTable):
        edit = FileEdit(file=file, content=toml_tables.content_with(file, first), back_up=True, added=created)
        fault = "outdated" if MARK.encode() in file.raw else "missing"
    else:
        return _adding_json(file, [item for item in items if isinstance(item, JsonItem)], added)
    if edit.changes:
        edit.drift.append(f"{first.what} {fault}")
    return edit


def removing(items: Sequence[SetupItem], added: Set[str]) -> FileEdit:
    """Plans to take one file's items out. A text file that `setup` made for them goes with them."""
    file = ForeignFile.read((first := items[0]).file)
    if isinstance(first, OwnFile):
        return FileEdit(file=file, content=None if MARK.encode() in file.raw else file.raw)
    if isinstance(first, TextBlock | TomlTable):
        if isinstance(first, TextBlock):
            rest = text_blocks.content_without(file)
        else:
            rest = toml_tables.content_without(file, first)
        only_ours = file.raw and not rest and str(file.path) in added and not file.path.is_symlink()
        return FileEdit(file=file, content=None if only_ours else rest, back_up=True)
    in_json = [item for item in items if isinstance(item, JsonItem)]
    content = json_items.content_without(file, in_json, added)
    return FileEdit(file=file, content=content, back_up=_needs_backup(items))


def _needs_backup(items: Sequence[SetupItem]) -> bool:
    return not any(isinstance(item, JsonEntry) and item.volatile for item in items)


def _adding_json(file: ForeignFile, items: Sequence[JsonItem], added: Set[str]) -> FileEdit:
    edit = FileEdit(file=file, content=file.raw, back_up=_needs_backup(items))
    data = json_items.read(file, items)
    for item in items:
        if (changed := json_items.put_in(data, item, added)) == data:
            continue
        if (fault := f"{item.what} {json_items.drift(data, item)}") not in edit.drift:
            edit.drift.append(fault)
        if isinstance(item, JsonDefault | JsonListItem):
            edit.added.add(json_items.receipt(item))
        data = changed
    if edit.drift:
        edit.content = render(file, data)
    return edit
