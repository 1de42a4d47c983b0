"""Reading FastMemory's table `memories`."""

import json
import os
import sqlite3
from collections.abc import Iterator
from typing import Any

from ....shared.model.records import Kind, Origin
from ....shared.projects.locating import locate
from ....shared.protocol.entries import Entry, ProjectEntry
from ...reading.sqlite_files import columns_of, read_only, rows_of
from .reading import Format, Reading, time_of


def is_fastmemory(db: sqlite3.Connection) -> bool:
    return columns_of(db, "memories") >= {"id", "content", "metadata", "created_at"}


def _read(reading: Reading) -> Iterator[Entry]:
    here = ProjectEntry.at(locate(os.getcwd()))
    yield here
    with read_only(reading.path) as db:
        for row in rows_of(db, "memories"):
            with reading.item("memories"):
                metadata, text = _metadata(row["metadata"]), reading.scrubber.text(row["content"] or "")
                project = metadata.get("project")
                # Its ids may be mere row numbers, which two files share.
                yield reading.record(
                    *("fastmemory", str(row["id"]), text),
                    project=project if isinstance(project, str) and project.strip() else here.name,
                    kind=Kind.MEMORY,
                    text=text,
                    ref=str(row["id"]),
                    time=time_of(row["created_at"]),
                    metadata=metadata,
                    origin=Origin.SAVED,
                    lasting=True,
                    unweighed=True,
                )


def _metadata(stored: str | bytes | None) -> dict[str, Any]:
    try:
        value = json.loads(stored or "null")
    except ValueError:
        value = str(stored)
    return value if isinstance(value, dict) else {"metadata": value} if value else {}


FASTMEMORY = Format("FastMemory", _read, "imported from FastMemory")
