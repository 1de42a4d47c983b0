"""What agents read by themselves: CLAUDE.md, AGENTS.md and their like, and Claude Code's memory folders."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ....shared.model import identity
from ....shared.model.errors import InvalidInput
from ....shared.model.location import named
from ....shared.model.records import GENERAL, NOTE, Kind, Origin
from ....shared.portable import instruction_lines
from ....shared.protocol.entries import Entry, ListingEntry, RecordEntry
from ....shared.text.sections import without_front_matter
from ...agents.common.interface import BLOCK_BEGIN, BLOCK_END
from .instruction_places import LOADED_BY, name_in, place_of_file, place_of_note
from .reading import Format, Reading, project_entry
from .statements import statements_in

INDEX = "MEMORY.md"
WHOLE_NOTE_CHARS = 2_000

_NOTE_TYPES = {"user": "preference", "feedback": "lesson"}
_MANAGED = re.compile(f"{BLOCK_BEGIN}.*?{BLOCK_END}", re.DOTALL)
_INCLUDES = re.compile(r"(?:@\S+\s*)+")
_POINTER = re.compile(r"\[[^\]]*\]\((?!\w+:)[^)]+\.md\)")


def is_instructions(file: Path) -> bool:
    return file.name.lower() in LOADED_BY or (file.suffix == ".md" and _is_note(file))


def instructions_in(folder: Path) -> list[Path]:
    """Only the folder's own: those below it may belong to dependencies."""
    places = (folder, folder / ".claude", folder / ".github")
    return sorted(file for place in places for file in place.glob("*.md") if is_instructions(file))


def _is_note(file: Path) -> bool:
    """A repository may have a MEMORY.md too, which does not make notes of its README and the rest."""
    folder = Path(os.path.abspath(file)).parent
    if not (index := folder / INDEX).is_file():
        return (folder.name, folder.parent.parent.name) == ("memory", "projects")
    return (
        folder.name == "memory" or file.name == INDEX or os.fsencode(f"({file.name})") in index.read_bytes()
    )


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
    is_note = file.name.lower() not in LOADED_BY
    location, agents = place_of_note(file, reading.project) if is_note else place_of_file(file)
    name = str(file) if is_note or location.name == GENERAL else name_in(location, file, reading.project)
    if reading.project and location.name != GENERAL:
        location = named(reading.project)
    yield project_entry(location)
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
    if description and len(body) <= WHOLE_NOTE_CHARS:  # Claude Code writes one memory to a file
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


INSTRUCTIONS = Format("instructions", _read, instruction_lines.CAUSE)
