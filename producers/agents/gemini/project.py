"""The folder of a Gemini CLI chat, which the chat itself gives only as a hash."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from ....shared.model.events import ObservationType, ToolCall

_WRITTEN = re.compile(r"file: (/.+?)(?: \(\d+ replacements\))?\.(?: |$)", re.MULTILINE)


def folder_of(chat: Path, project_hash: str, calls: list[tuple[ToolCall, str]]) -> str | None:
    """Returns the chat's folder, if anything tells it. `calls` has each call with the client's answer."""
    if registered := _registered(chat.absolute()):
        return registered
    edit = ObservationType.FILE_EDIT
    edits = [(path, answer) for call, answer in calls if call.type is edit for path in call.files]
    roots = [root for path, answer in edits for root in _roots(path, answer)]
    named = {path for call, _ in calls for path in call.files}
    for path in map(PurePosixPath, {*roots, *named, os.getcwd()}):
        for folder in map(str, (path, *path.parents)):
            if hashlib.sha256(folder.encode(errors="replace")).hexdigest() == project_hash:
                return folder
    edited = roots[:1] or [os.path.dirname(path) for path, _ in edits if path.startswith("/")]
    return (edited and os.path.commonpath(edited).rstrip("/")) or None


def _registered(chat: Path) -> str | None:
    """Returns the folder that the client noted in `tmp/NAME/.project_root` or in `projects.json`."""
    if chats := next((each for each in chat.parents[:2] if each.name == "chats"), None):
        with suppress(OSError, ValueError):
            return (chats.parent / ".project_root").read_text(encoding="utf-8-sig").strip()
        with suppress(OSError, ValueError, LookupError, AttributeError, TypeError):
            projects = json.loads((chats.parents[2] / "projects.json").read_bytes())["projects"]
            return {name: str(folder) for folder, name in projects.items()}[chats.parent.name]
    return None


def _roots(path: str, answer: str) -> Iterator[str]:
    """Yields the folder that an edit's path is relative to, since the answer gives the whole path."""
    if (written := _WRITTEN.search(answer)) and written[1].endswith(f"/{path}"):
        yield written[1].removesuffix(f"/{path}")
