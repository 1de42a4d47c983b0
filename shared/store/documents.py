"""The knowledge base's files, as they were last read, and their sections."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from .database import IN_LIST, Database, scalar
from .queues import queue_for_index


@dataclass(frozen=True, kw_only=True, eq=False)
class DocumentSection:
    id: str = ""  # its record's, once it is stored
    document: str
    project: int
    position: int
    time: float
    text: str
    ref: str  # its file's path
    title: str
    left_out: str  # more words that find it

    @property
    def labels(self) -> dict[str, Any]:
        """Returns the columns that say where the section stands, which may change while its text stays."""
        return {"ref": self.ref, "title": self.title, "left_out": self.left_out}


def save_document(
    db: Database, document: str, path: str, project: int, stamp: Sequence[int], problem: str | None
) -> None:
    insert = """INSERT INTO documents VALUES (?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET stamp = excluded.stamp, problem = excluded.problem"""
    db.execute(insert, (document, path, project, json.dumps(stamp), problem))


def document_stamps(db: Database) -> dict[str, list[int]]:
    """Returns the size and times that each file had when it was last read."""
    return {name: json.loads(stamp) for name, stamp in db.execute("SELECT id, stamp FROM documents")}


def delete_documents(db: Database, documents: list[str]) -> None:
    db.execute(f"DELETE FROM documents WHERE id {IN_LIST}", (json.dumps(documents),))


def sections_in(db: Database, documents: list[str]) -> list[DocumentSection]:
    query = f"""SELECT {", ".join(each.name for each in fields(DocumentSection))} FROM sections
        JOIN records ON id = record WHERE document {IN_LIST} ORDER BY position"""
    return [DocumentSection(**row) for row in db.execute(query, (json.dumps(documents),))]


def place_section(db: Database, record_id: str, section: DocumentSection) -> None:
    """Notes the file and the position at which a record stands."""
    db.execute(
        "INSERT OR REPLACE INTO sections VALUES (?, ?, ?)", (record_id, section.document, section.position)
    )


def relabel_section(db: Database, record_id: str, section: DocumentSection) -> None:
    """Gives a record the section's labels under the same `seq`, so that its vectors stay."""
    update = """UPDATE records SET ref = ?, files = json_array(?), title = ?, left_out = ? WHERE id = ?
        RETURNING seq"""
    seq = scalar(db, update, section.ref, section.ref, section.title, section.left_out, record_id)
    queue_for_index(db, seq, urgent=False)
