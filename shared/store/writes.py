"""Explicit writes: remember, edit and forget."""

import time
from typing import Any

from .. import identity
from ..compress import files_named, title_of
from ..errors import InvalidInput
from ..project import Location
from ..records import Kind, Record
from .database import Database, scalar
from .projects import GENERAL_ID, ensure_project
from .records import delete_record, get_record, insert_record, reword_record

NOTE = "note"
NOTE_IMPORTANCE = 0.9


def apply_write(db: Database, delivery: str, write: dict[str, Any]) -> Record | None:
    """The record as written, or as it was before forgetting. None if this delivery was applied before."""
    key = identity.digest("write", delivery)
    if scalar(db, "SELECT count(*) FROM identities WHERE key = ?", key):
        return None
    match write["op"]:
        case "remember":
            location = Location.from_wire(write["location"])
            record = _remember(db, identity.record_id(delivery), location, write["text"], write["metadata"])
        case "edit":
            record = _edit(db, write["id"], write["text"], write["metadata"])
        case "forget":
            record = get_record(db, write["id"])
            delete_record(db, record.id)
        case other:
            raise InvalidInput(f"There is no write named {other!r}.")
    db.execute("INSERT INTO identities VALUES (?, ?, ?)", (key, GENERAL_ID, record.id))
    return record


def _remember(
    db: Database, record_id: str, location: Location, text: str, metadata: dict[str, Any]
) -> Record:
    project = ensure_project(db, location)
    same_words = db.execute(
        "SELECT id FROM records WHERE kind = ? AND project = ? AND chars = ? AND text = ?",
        (Kind.MEMORY, project.id, len(text), text),
    )
    for (known_id,) in same_words.fetchall():
        if get_record(db, known_id).metadata == metadata:
            db.execute("UPDATE records SET count = count + 1 WHERE id = ?", (known_id,))
            return get_record(db, known_id)
    insert_record(
        db,
        urgent=True,
        id=record_id,
        project=project.id,
        kind=Kind.MEMORY,
        type=NOTE,
        time=time.time(),
        importance=NOTE_IMPORTANCE,
        title=title_of(text),
        text=text,
        files=files_named(text, location.root),
        metadata=metadata,
    )
    return get_record(db, record_id)


def _edit(db: Database, record_id: str, text: str, metadata: dict[str, Any] | None) -> Record:
    old = get_record(db, record_id)
    if text != old.text:
        db.execute("INSERT INTO versions VALUES (?, ?, ?)", (record_id, old.text, time.time()))
    reword_record(
        db,
        record_id,
        urgent=True,
        text=text,
        title=title_of(text),
        left_out="",
        files=old.files if old.tool else files_named(text, None),
        metadata=old.metadata if metadata is None else metadata,
    )
    return get_record(db, record_id)
