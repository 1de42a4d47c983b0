"""Reading the files that agents load by themselves: CLAUDE.md, AGENTS.md and their like, and notes."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ....shared.model import identity
from ....shared.model.errors import InvalidInput
from ....shared.model.location import MARKER, Location, named
from ....shared.model.memory_types import NOTE
from ....shared.model.records import GENERAL, Kind, Origin
from ....shared.portable import instruction_lines
from ....shared.projects.locating import locate
from ....shared.protocol.entries import Entry, ListingEntry, ProjectEntry, RecordEntry
from ....shared.text.sections import without_front_matter
from ...agents.common.setup_items import BLOCK_BEGIN, BLOCK_END
from ...agents.contract import AgentNotes
from ...agents.registry import AGENTS
from .reading import Format, Reading
from .statements import statements_in

INDEX = "MEMORY.md"
WHOLE_NOTE_CHARS = 2_000

_FOLDERS = [agent.instructions_folder for agent in AGENTS.values() if agent.instructions_folder]
_NOTE_TYPES = {"user": "preference", "feedback": "lesson"}
_MANAGED = re.compile(f"{BLOCK_BEGIN}.*?{BLOCK_END}", re.DOTALL)
_INCLUDES = re.compile(r"(?:@\S+\s*)+")
_POINTER = re.compile(r"\[[^\]]*\]\((?!\w+:)[^)]+\.md\)")


def is_instructions(file: Path) -> bool:
    return bool(_loaded_by(file) or (file.suffix == ".md" and _note_keepers(file)))


def instructions_in(folder: Path) -> list[Path]:
    """Returns only the folder's own files of instructions, since those below may be dependencies'."""
    places = (folder, *(folder / name for name in _FOLDERS))
    return sorted(file for place in places for file in place.glob("*.md") if is_instructions(file))


def _read(reading: Reading) -> Iterator[Entry]:
    file = Path(os.path.abspath(reading.path))  # a link keeps its own name, which says who reads it
    try:
        content = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidInput("not UTF-8 text; save the file as UTF-8") from None
    content, managed = _MANAGED.subn("", content)
    reading.leave_out("blocks", "`afterword setup` wrote them", managed)
    # Whole, since a secret may span blocks, and first, since ids are digests of the wording.
    body, front_matter = without_front_matter(reading.scrubber.text(content))
    is_note = not _loaded_by(file)
    location, agents = _place_of_note(file, reading.project) if is_note else place_of_file(file)
    name = str(file) if is_note or location.name == GENERAL else _name_in(location, file, reading.project)
    if reading.project and location.name != GENERAL:
        location = named(reading.project)
    yield ProjectEntry.at(location)
    declared = dict(re.findall(r"^\s*(type|description): *(.+)", front_matter, re.MULTILINE))
    ids = []
    for text in _texts(reading, body, declared.get("description", "").strip("\"'") if is_note else ""):
        with reading.item("statements"):
            ids.append(identity.record_id("instruction", text))
            yield RecordEntry(
                id=ids[-1],
                project=location.name,
                kind=Kind.MEMORY,
                type=_NOTE_TYPES.get(declared.get("type", "").strip(), NOTE),
                text=text,
                time=file.stat().st_mtime,
                origin=Origin.AGENT if is_note else Origin.SAVED,
                lasting=True,
                metadata=instruction_lines.metadata_of({name: agents}),
            )
    yield ListingEntry(project=location.name, file=name, records=ids)


def _texts(reading: Reading, body: str, description: str) -> Iterator[str]:
    if description and len(body) <= WHOLE_NOTE_CHARS:  # such a note holds one memory
        yield body.strip() if description in body else f"{description}\n{body.strip()}".strip()
        return
    for lead, text in statements_in(body):
        if not text and lead:
            reading.leave_out("headings", "they are only a label, with nothing under it")
        elif _INCLUDES.fullmatch(text) or (reading.path.name == INDEX and _POINTER.match(text)):
            reading.leave_out("lines", "they only point to another file")
        elif any(map(str.isalnum, text)):
            # A fence or a numbered list must begin its line.
            yield (lead and lead + (":\n" if re.match(r"```|~~~|\d+[.)] ", text) else ": ")) + text


def _loaded_by(file: Path) -> list[str]:
    """Returns the agents that load a file of this name."""
    wanted = file.name.lower()
    return [name for name, agent in AGENTS.items() if wanted in map(str.lower, agent.instruction_files)]


def _note_keepers(file: Path) -> dict[str, AgentNotes]:
    """Returns the agents that would take the file for one of their notes."""
    return {name: notes for name, agent in AGENTS.items() if (notes := agent.notes()) and notes.is_note(file)}


def _name_in(location: Location, file: Path, into: str | None) -> str:
    """Returns a name that is the same in every clone, even if a project holds several repositories."""
    top = Path(location.root or file.parent)
    if not (top / ".git").exists():
        top = next((each for each in file.parents if (each / MARKER).is_file()), top)
    name = file.relative_to(top).as_posix() if file.is_relative_to(top) else str(file)
    return f"{location.name}/{name}" if into and into.lower() != location.name.lower() else name


def place_of_file(file: Path) -> tuple[Location, list[str]]:
    """Returns an instruction file's project, and the agents that load it."""
    folder = file.parent
    for name, agent in AGENTS.items():
        if folder.resolve() == agent.folder().resolve():
            return named(GENERAL), [name]
    agents = set(_loaded_by(file))
    for other in filter(Path.is_file, folder.glob("*.md")):
        if (its_readers := _loaded_by(other)) and (
            other.samefile(file)
            or re.search(rf"@(?:\./)?{re.escape(file.name)}".encode(), other.read_bytes())
        ):
            agents.update(its_readers)
    return locate(str(folder.parent if folder.name in _FOLDERS else folder)), sorted(agents)


def _place_of_note(file: Path, into: str | None) -> tuple[Location, list[str]]:
    """Returns a note's project, and the agents that load it."""
    keepers = _note_keepers(file)
    folders = (notes.folder_of(file) for notes in keepers.values())
    if not (folder := os.getcwd() if into else next(folders, None)):
        raise InvalidInput("the folder that these notes are about cannot be found; give --project")
    return locate(folder), list(keepers)


INSTRUCTIONS = Format("instructions", _read, instruction_lines.CAUSE)
