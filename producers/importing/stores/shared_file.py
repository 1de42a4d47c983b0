"""The file in a repository through which a team shares memories: a header, then one memory a line."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError

from ....shared.model import identity, limits
from ....shared.model.errors import InvalidInput
from ....shared.model.memory_types import MEMORY_TYPES, NOTE
from ....shared.model.records import Kind, Origin
from ....shared.model.triggers import NEEDS_TRIGGER, checked_triggers
from ....shared.portable import teammates
from ....shared.projects.locating import locate
from ....shared.protocol.entries import Entry, ListingEntry, ProjectEntry, RecordEntry
from ....shared.protocol.fields import Id, Model, Text, Time, fault_in
from ....shared.scrub import Scrubber
from ....shared.text.times import parse_time
from ...reading.jsonl import OnDamage, read_rows
from ...reading.unpacking import is_stream, open_bytes
from .reading import Format, Reading, check_version

NAME = "afterword-shared.jsonl"
FORMAT, VERSION = "afterword-shared", 1

Moment = Annotated[Time, BeforeValidator(parse_time)]


class SharedMemory(Model):
    """One line of the shared file. A teammate cannot pin a memory, or claim that the user saved it."""

    id: Id | None = None  # a line that was written by hand may lack one
    type: Annotated[str, BeforeValidator(lambda name: name if name in MEMORY_TYPES else NOTE)] = NOTE
    text: Annotated[Text, Field(pattern=r"\S", max_length=limits.TEXT_CHARS)]
    triggers: Annotated[list[Text], AfterValidator(checked_triggers)] = Field(default_factory=list)
    guard: bool = False
    expires: Moment | None = None
    updated: Moment | None = None


def read_shared(
    path: Path, scrubber: Scrubber, on_damage: OnDamage
) -> dict[str, tuple[SharedMemory, dict[str, Any]]]:
    """Returns, by id, each memory scrubbed and its line's fields as they are."""
    found: dict[str, tuple[SharedMemory, dict[str, Any]]] = {}
    with open_bytes(path) as file:
        for row in read_rows(file, on_damage):
            if row.fields.get("format") == FORMAT:
                check_version(row.fields, VERSION)
                continue
            try:
                given = {name: value for name, value in row.fields.items() if value not in (None, "")}
                memory = SharedMemory.model_validate(given, context=scrubber)
            except ValidationError as error:
                on_damage(row.number, scrubber.text(f"a memory with a fault: {fault_in(error)}"))
                continue
            memory_id = memory.id or identity.record_id("shared", memory.text)
            if memory.guard and not memory.triggers:
                on_damage(row.number, NEEDS_TRIGGER)
            elif memory_id in found and found[memory_id][0] != memory:
                on_damage(row.number, f"a second wording of {memory_id}, as a merge may leave; delete one")
            else:
                found[memory_id] = (memory, row.fields)
    return found


def write_shared(path: Path, lines: dict[str, dict[str, Any]]) -> None:
    """Writes the lines in the order of their random ids, so that git can merge teammates' additions."""
    rows = [{"format": FORMAT, "version": VERSION}, *(lines[each] for each in sorted(lines))]
    if path.is_symlink():  # a repository may hold a link to any of the user's files
        raise InvalidInput(f"{path} is a link. Remove it, or give its target with --file.")
    text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    path.write_text(text, encoding="utf-8", errors="backslashreplace")


def _read(reading: Reading) -> Iterator[Entry]:
    damaged = []

    def on_damage(line: int, reason: str) -> None:
        damaged.append(line)
        reading.on_damage(line, reason)

    file = Path(NAME) if is_stream(reading.path) else reading.path
    project = ProjectEntry.at(locate(str(file.absolute().parent)))
    memories = read_shared(reading.path, reading.scrubber, on_damage)
    yield project
    for memory_id, (memory, _) in memories.items():
        yield RecordEntry(
            id=memory_id,
            project=project.name,
            kind=Kind.MEMORY,
            type=memory.type,
            text=memory.text,
            triggers=memory.triggers,
            guard=memory.guard,
            expires_at=memory.expires,
            time=memory.updated,
            stated_at=teammates.STATED_AT,
            origin=Origin.SHARED,
            lasting=True,
            metadata={"file": file.name},
        )
    if not damaged:  # a line that cannot be read has not been taken out
        yield ListingEntry(project=project.name, file=file.name, records=list(memories))


SHARED_FILE = Format("shared memories", _read, teammates.CAUSE)
