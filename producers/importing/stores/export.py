"""Afterword's own export."""

from collections.abc import Iterator
from dataclasses import replace

from pydantic import ValidationError

from ....shared.protocol.entries import END, EXPORTED, FORMAT, VERSION, Entry
from ....shared.protocol.fields import fault_in
from ....shared.rescrub.copies import rescrubbed_entries
from ...reading.jsonl import read_rows, within_damage_limit
from ...reading.unpacking import open_bytes
from .reading import Format, Reading, check_version


def _read(reading: Reading) -> Iterator[Entry]:
    """Returns the entries scrubbed again, since the export may have been made under milder rules."""
    silently = replace(reading, on_damage=within_damage_limit(lambda line, reason: None))
    return rescrubbed_entries(_entries(silently), _entries(reading), reading.scrubber)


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
