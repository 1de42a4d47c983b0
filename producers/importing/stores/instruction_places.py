"""Which project an instruction file is about, and which agents load it by themselves."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ....shared.model.errors import InvalidInput
from ....shared.model.location import Location, named
from ....shared.model.records import GENERAL
from ....shared.projects.locating import MARKER, locate
from ...agents.common.messages import AGENT as CLAUDE
from ...agents.registry import ADAPTERS
from ...reading.jsonl import read_rows
from ...reading.unpacking import Refused

# By a file's name, in lower case.
LOADED_BY = {
    "claude.md": [CLAUDE],
    "claude.local.md": [CLAUDE],
    "agents.md": ["codex", "copilot", "cursor", "opencode"],
    "gemini.md": ["gemini"],
    "copilot-instructions.md": ["copilot"],
}


def name_in(location: Location, file: Path, into: str | None) -> str:
    """The same in every clone. Several repositories may be imported into one project."""
    top = Path(location.root or file.parent)
    if not (top / ".git").exists():
        top = next((each for each in file.parents if (each / MARKER).is_file()), top)
    name = file.relative_to(top).as_posix() if file.is_relative_to(top) else str(file)
    return f"{location.name}/{name}" if into and into.lower() != location.name.lower() else name


def place_of_file(file: Path) -> tuple[Location, list[str]]:
    """Its project, and the agents that load it."""
    folder = file.parent
    for agent, adapter in ADAPTERS.items():
        if folder.resolve() == adapter.places()["folder"].resolve():
            return named(GENERAL), [agent]
    agents = set(LOADED_BY[file.name.lower()])
    for other in filter(Path.is_file, folder.glob("*.md")):
        if (its_readers := LOADED_BY.get(other.name.lower())) and (
            other.samefile(file)
            or re.search(rf"@(?:\./)?{re.escape(file.name)}".encode(), other.read_bytes())
        ):
            agents.update(its_readers)
    return locate(str(folder.parent if folder.name in (".claude", ".github") else folder)), sorted(agents)


def place_of_note(file: Path, into: str | None) -> tuple[Location, list[str]]:
    sessions = file.parent.parent
    if into or sessions.parent.name != "projects":
        return locate(os.getcwd()), [CLAUDE]
    if not (folder := next(_folders_named_by(sessions), None)):
        raise InvalidInput("the folder that these notes are about cannot be found; give --project")
    return locate(folder), [CLAUDE]


def _folders_named_by(sessions: Path) -> Iterator[str]:
    """Claude Code names that folder after the project's path, with a dash for each sign."""
    for transcript in sorted(sessions.glob("*.jsonl")):
        with transcript.open("rb") as lines, suppress(Refused):
            for row in read_rows(lines, lambda line, reason: None):
                if isinstance(folder := row.fields.get("cwd"), str):
                    yield folder
    yield from _spelled(Path("/"), sessions.name)


def _spelled(folder: Path, rest: str) -> Iterator[str]:
    if not rest:
        yield str(folder)
    elif os.access(folder, os.R_OK):
        for child in sorted(folder.iterdir()):
            dashed = re.sub("[^A-Za-z0-9]", "-", f"/{child.name}")
            if f"{rest}-".startswith(f"{dashed}-") and child.is_dir():
                yield from _spelled(child, rest.removeprefix(dashed))
