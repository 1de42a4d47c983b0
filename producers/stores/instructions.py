"""What agents read by themselves: CLAUDE.md, AGENTS.md and their like, and Claude Code's memory folders."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ...shared import identity
from ...shared.errors import InvalidInput
from ...shared.knowledge.sections import without_front_matter
from ...shared.portable import instruction_lines
from ...shared.portable.entries import Entry, ListingEntry, RecordEntry
from ...shared.project import MARKER, Location, locate, named
from ...shared.records import GENERAL, NOTE, Kind, Origin
from ..agents.interface import MARK
from ..jsonl import read_rows
from .reading import Format, Reading, project_entry
from .statements import statements_in

CLAUDE = "claude-code"
INDEX = "MEMORY.md"
WHOLE_NOTE_CHARS = 2_000

_READERS = {
    "claude.md": [CLAUDE],
    "claude.local.md": [CLAUDE],
    "agents.md": ["codex", "copilot", "cursor", "opencode"],
    "gemini.md": ["gemini"],
    "copilot-instructions.md": ["copilot"],
}
# Where each agent keeps the instructions for all of a user's projects: a variable, or else a folder at home.
_USER_FOLDERS = {
    CLAUDE: ("CLAUDE_CONFIG_DIR", ".claude"),
    "codex": ("CODEX_HOME", ".codex"),
    "copilot": ("COPILOT_HOME", ".copilot"),
    "gemini": ("", ".gemini"),
    "opencode": ("", ".config/opencode"),
}
_NOTE_TYPES = {"user": "preference", "feedback": "lesson"}
_MANAGED = re.compile(rf"<!-- BEGIN {MARK} -->.*?<!-- END {MARK} -->", re.DOTALL)
_INCLUDES = re.compile(r"(?:@\S+\s*)+")
_POINTER = re.compile(r"\[[^\]]*\]\((?!\w+:)[^)]+\.md\)")


def is_instructions(file: Path) -> bool:
    return file.name.lower() in _READERS or (file.suffix == ".md" and _is_note(file))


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
    is_note = file.name.lower() not in _READERS
    location, agents = _place_of_note(file, reading) if is_note else _place(file)
    name = str(file) if is_note or location.name == GENERAL else _name_in(location, file, reading.project)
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


def _name_in(location: Location, file: Path, into: str | None) -> str:
    """The same in every clone. Several repositories may be imported into one project."""
    top = Path(location.root or file.parent)
    if not (top / ".git").exists():
        top = next((each for each in file.parents if (each / MARKER).is_file()), top)
    name = file.relative_to(top).as_posix() if file.is_relative_to(top) else str(file)
    return f"{location.name}/{name}" if into and into.lower() != location.name.lower() else name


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


def _place(file: Path) -> tuple[Location, list[str]]:
    """Its project, and the agents that load it."""
    folder = file.parent
    for agent, (variable, at_home) in _USER_FOLDERS.items():
        if folder.resolve() == Path(os.environ.get(variable) or Path.home() / at_home).resolve():
            return named(GENERAL), [agent]
    agents = set(_READERS[file.name.lower()])
    for other in filter(Path.is_file, folder.glob("*.md")):
        if (its_readers := _READERS.get(other.name.lower())) and (
            other.samefile(file)
            or re.search(rf"@(?:\./)?{re.escape(file.name)}".encode(), other.read_bytes())
        ):
            agents.update(its_readers)
    return locate(str(folder.parent if folder.name in (".claude", ".github") else folder)), sorted(agents)


def _place_of_note(file: Path, reading: Reading) -> tuple[Location, list[str]]:
    sessions = file.parent.parent
    if reading.project or sessions.parent.name != "projects":
        return locate(os.getcwd()), [CLAUDE]
    if not (folder := next(_folders_named_by(sessions), None)):
        raise InvalidInput("the folder that these notes are about cannot be found; give --project")
    return locate(folder), [CLAUDE]


def _folders_named_by(sessions: Path) -> Iterator[str]:
    """Claude Code names that folder after the project's path, with a dash for each sign."""
    for transcript in sorted(sessions.glob("*.jsonl")):
        with transcript.open("rb") as lines:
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


INSTRUCTIONS = Format("instructions", _read, instruction_lines.CAUSE)
