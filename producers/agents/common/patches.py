"""Patches in the `apply_patch` form that OpenAI's models write, as one edit for each file."""

import re
from dataclasses import dataclass, replace

from ....shared.model.events import ToolCall
from .translation import translated

PATCH_TOOL = "apply_patch"

_FILE_HEADER = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)$", re.MULTILINE)
_MOVE = re.compile(r"^\*\*\* Move to: (.+)$", re.MULTILINE)


@dataclass(frozen=True)
class FileChange:
    action: str  # add, update or delete
    path: str
    before: str = ""
    after: str = ""
    moved_to: str | None = None


def changes_in_patch(patch: str) -> list[FileChange]:
    parts = _FILE_HEADER.split(patch.partition("\n*** End Patch")[0])[1:]
    changes = []
    for action, path, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        move = _MOVE.search(body)
        changes.append(FileChange(action.lower(), path.strip(), *sides_of(body), move[1] if move else None))
    return changes


def edit_calls(changes: list[FileChange], error: str | None) -> list[ToolCall]:
    """Returns an edit for each file, or one for all if the patch failed: its error may quote any."""
    if error is None:
        return [call for change in changes for call in _edit(change)]
    sides = [{"old_string": change.before, "new_string": change.after} for change in changes]
    calls = translated(PATCH_TOOL, "Edit", {"edits": sides}, error, failed=True)
    return [replace(call, files=tuple(change.path for change in changes)) for call in calls]


def _edit(change: FileChange) -> list[ToolCall]:
    common = "Write" if change.action == "add" else "Edit"
    calls = translated(PATCH_TOOL, common, {"old_string": change.before, "new_string": change.after}, "")
    files = (change.moved_to, change.path) if change.moved_to else (change.path,)
    subject = "delete" if change.action == "delete" else ""
    return [replace(call, files=files, subject=subject) for call in calls]


def sides_of(diff: str) -> tuple[str, str]:
    """Returns the text before a diff and the text after it."""
    lines = diff.strip("\r\n").splitlines()
    before, after = ("\n".join(line[1:] for line in lines if line[:1] in ("", " ", sign)) for sign in "-+")
    return before, after
