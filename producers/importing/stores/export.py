"""Reading Afterword's own export."""

from collections.abc import Iterator
from dataclasses import replace

from pydantic import ValidationError

from ....shared.model.triggers import TRIGGER_FORMS, is_trigger
from ....shared.protocol.entries import END, EXPORTED, FORMAT, VERSION, Entry, RecordEntry
from ....shared.protocol.fields import fault_in
from ....shared.rescrub.copies import rescrubbed_entries
from ...reading.jsonl import read_rows, within_damage_limit
from ...reading.unpacking import open_bytes
from .reading import Format, Reading, check_version


def _read(reading: Reading) -> Iterator[Entry]:
    """Yields the entries scrubbed again, since the export may have been made under milder rules."""
    silently = replace(reading, on_damage=within_damage_limit(lambda line, reason: None))
    for entry in rescrubbed_entries(_entries(silently), _entries(reading), reading.scrubber):
        # The first release stored any trigger that an export gave it, so such a memory must still arrive.
        if isinstance(entry, RecordEntry) and not all(map(is_trigger, entry.triggers)):
            reading.notes.append(
                f"{entry.id} has a trigger that is none of {TRIGGER_FORMS}, and may match no call. "
                "`afterword trigger` changes it."
            )
        yield entry


def _entries(reading: Reading) -> Iterator[Entry]:
    ends = 0
    with open_bytes(reading.path) as file:
        for row in read_rows(file, reading.on_damage):
            name = row.fields.get("entry")
            if row.fields.get("format") == FORMAT:  # several exports may have been joined
                check_version(row.fields, VERSION)
                ends -= 1
            elif name == END["entry"]:
                ends += 1
            elif not (isinstance(name, str) and name in EXPORTED):
                reading.on_damage(row.number, f"its `entry` is none of {', '.join(EXPORTED)}")
            else:
                try:
                    yield EXPORTED[name].model_validate(row.fields)
                except ValidationError as error:
                    reading.on_damage(row.number, f"a {name} with a fault: {fault_in(error)}")
    reading.whole = ends >= 0


EXPORT = Format("Afterword export", _read, "imported from an export")
