"""Telling which store a file is."""

from pathlib import Path
from typing import Any

from ....shared.model import limits
from ....shared.model.errors import InvalidInput
from ....shared.protocol import entries
from ...reading.sqlite_files import columns_of, is_sqlite, read_only
from ...reading.unpacking import Refused
from . import shared_file
from .agentmemory import AGENTMEMORY, is_agentmemory
from .better_memory import BETTER_MEMORY, is_better_memory
from .export import EXPORT
from .fastmemory import FASTMEMORY, is_fastmemory
from .instructions import INSTRUCTIONS, is_instructions
from .reading import Format, check_version


def format_of_file(path: Path) -> Format | None:
    """Returns the format of a store that is not JSON, or None for any other file."""
    if is_instructions(path):
        if path.stat().st_size > limits.INSTRUCTIONS_BYTES:
            most = limits.in_mebibytes(limits.INSTRUCTIONS_BYTES)
            raise Refused(f"it is past the limit of {most} for a file of instructions")
        return INSTRUCTIONS
    if not is_sqlite(path):
        return None
    with read_only(path) as db:
        if is_better_memory(db):
            return BETTER_MEMORY
        if is_fastmemory(db):
            return FASTMEMORY
        if columns_of(db, "identities"):
            raise Refused("it is a store or a backup of Afterword's, which `afterword restore` reads")
    raise InvalidInput("a SQLite file of no known program")


def format_of_row(fields: dict[str, Any]) -> Format | None:
    for name, version, known in (
        (entries.FORMAT, entries.VERSION, EXPORT),
        (shared_file.FORMAT, shared_file.VERSION, shared_file.SHARED_FILE),
    ):
        if fields.get("format") == name:
            try:
                check_version(fields, version)
            except InvalidInput as error:
                raise Refused(str(error)) from None
            return known
    return AGENTMEMORY if is_agentmemory(fields) else None
