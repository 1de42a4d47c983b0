"""What one file should hold, with an agent's pieces or without them. Planning changes nothing."""

from collections.abc import Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ...producers.agents.common.interface import (
    MARK,
    JsonDefault,
    JsonEntry,
    JsonListItem,
    OwnFile,
    Piece,
    TextBlock,
    TomlTable,
)
from . import json_pieces, text_blocks, toml_tables
from .foreign_file import ForeignFile
from .json_file import render
from .json_pieces import JsonPiece


@dataclass(kw_only=True)
class Edit:
    file: ForeignFile
    content: bytes | None  # None deletes the file
    back_up: bool = False
    drift: list[str] = field(default_factory=list)  # what it puts right, in words
    added: set[str] = field(default_factory=set)  # receipts for what could pass for the user's own

    @property
    def changes(self) -> bool:
        return self.content != self.file.raw

    def apply(self) -> Path | None:
        """Returns the backup, if one was made."""
        if self.content is not None:
            return self.file.replace(self.content, back_up=self.back_up)
        self.file.path.unlink()
        if (folder := self.file.path.parent).name.startswith("afterword"):
            with suppress(OSError):  # the user has put something else there
                folder.rmdir()
        return None


def adding(pieces: Sequence[Piece], added: Set[str]) -> Edit:
    """The pieces are those of one file. `added` holds the receipts of earlier edits."""
    file = ForeignFile.read((first := pieces[0]).file)
    if isinstance(first, OwnFile):
        theirs = file.raw and MARK.encode() not in file.raw
        edit = Edit(file=file, content=file.raw if theirs else first.text.encode())
        fault = "outdated" if file.raw else "missing"
    elif isinstance(first, TextBlock):
        edit = Edit(file=file, content=text_blocks.content_with(file, first), back_up=True)
        edit.added = set() if file.path.exists() else {str(file.path)}
        fault = {1: "missing", 2: "outdated"}.get(len(text_blocks.split(file)), "doubled")
    elif isinstance(first, TomlTable):
        edit = Edit(file=file, content=toml_tables.content_with(file, first), back_up=True)
        edit.added = set() if file.path.exists() else {str(file.path)}
        fault = "outdated" if MARK.encode() in file.raw else "missing"
    else:
        return _adding_json(file, [piece for piece in pieces if isinstance(piece, JsonPiece)], added)
    if edit.changes:
        edit.drift.append(f"{first.what} {fault}")
    return edit


def removing(pieces: Sequence[Piece], added: Set[str]) -> Edit:
    file = ForeignFile.read((first := pieces[0]).file)
    if isinstance(first, OwnFile):
        return Edit(file=file, content=None if MARK.encode() in file.raw else file.raw)
    if isinstance(first, TextBlock | TomlTable):
        rest = (
            text_blocks.content_without(file)
            if isinstance(first, TextBlock)
            else toml_tables.content_without(file, first)
        )
        only_ours = file.raw and not rest and str(file.path) in added and not file.path.is_symlink()
        return Edit(file=file, content=None if only_ours else rest, back_up=True)
    in_json = [piece for piece in pieces if isinstance(piece, JsonPiece)]
    content = json_pieces.content_without(file, in_json, added)
    return Edit(file=file, content=content, back_up=_needs_backup(pieces))


def _needs_backup(pieces: Sequence[Piece]) -> bool:
    return not any(isinstance(piece, JsonEntry) and piece.volatile for piece in pieces)


def _adding_json(file: ForeignFile, pieces: Sequence[JsonPiece], added: Set[str]) -> Edit:
    edit = Edit(file=file, content=file.raw, back_up=_needs_backup(pieces))
    data = json_pieces.read(file, pieces)
    for piece in pieces:
        if (changed := json_pieces.put_in(data, piece, added)) == data:
            continue
        if (fault := f"{piece.what} {json_pieces.drift(data, piece)}") not in edit.drift:
            edit.drift.append(fault)
        if isinstance(piece, JsonDefault | JsonListItem):
            edit.added.add(json_pieces.receipt(piece))
        data = changed
    if edit.drift:
        edit.content = render(file, data)
    return edit
