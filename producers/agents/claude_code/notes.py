"""Claude Code's memory folders: `projects/NAME/memory/`, with an index in MEMORY.md."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...reading.jsonl import read_rows
from ...reading.unpacking import Refused
from ..common.spelled_folders import folders_spelled
from ..contract import AgentNotes


class ClaudeNotes(AgentNotes):
    def is_note(self, file: Path) -> bool:
        folder = Path(os.path.abspath(file)).parent
        if not (index := folder / "MEMORY.md").is_file():
            return (folder.name, folder.parent.parent.name) == ("memory", "projects")
        if folder.name == "memory" or file.name == index.name:
            return True
        # A repository may have a MEMORY.md too, which does not make notes of its README and the rest.
        return os.fsencode(f"({file.name})") in index.read_bytes()

    def folder_of(self, note: Path) -> str | None:
        sessions = note.parent.parent
        return next(_folders_named_by(sessions), None) if sessions.parent.name == "projects" else os.getcwd()


def _folders_named_by(sessions: Path) -> Iterator[str]:
    """Yields the folders that its transcripts name, then those that its own name may stand for."""
    for transcript in sorted(sessions.glob("*.jsonl")):
        with transcript.open("rb") as lines, suppress(Refused):
            for row in read_rows(lines, lambda line, reason: None):
                if isinstance(folder := row.fields.get("cwd"), str):
                    yield folder
    yield from folders_spelled(sessions.name, lambda name: re.sub("[^A-Za-z0-9]", "-", f"/{name}"))
