"""A line of an agent's own file: known by its words, and following the files that hold it."""

import json
import sqlite3
import time
from typing import Any

from ..memory.lifecycle import change_state
from ..model import identity
from ..model.records import State
from ..protocol.entries import Identity, ListingEntry, RecordEntry
from ..store.database import Database
from ..store.projects import first_name_of

CAUSE = "imported from an agent's own file"  # in the audit trail

Holders = dict[str, list[str]]  # each file that holds a line, with the agents that load it


def metadata_of(holders: Holders) -> dict[str, Any]:
    return {
        "loaded_by": sorted({agent for agents in holders.values() for agent in agents}),
        "in_files": [{"file": file, "agents": agents} for file, agents in sorted(holders.items())],
    }


def placed(db: Database, project: int, entry: RecordEntry) -> RecordEntry:
    """A reader's id stands for the words alone: only the store knows which folders are one project."""
    known_by = Identity(key=_key(entry.id).hex(), project=entry.project)
    return entry.model_copy(update={"id": _id_here(db, project, entry.id), "identities": [known_by]})


def join(db: Database, ours: sqlite3.Row, entry: RecordEntry) -> bool:
    """Two files may hold the same words, for different agents. False if nothing changes."""
    return _set_holders(db, ours, _holders(json.loads(ours["metadata"])) | _holders(entry.metadata))


def withdraw(db: Database, project: int, listing: ListingEntry, cause: str) -> int:
    """Archives the lines that no file holds any more, but not those that the user made their own."""
    listed, archived = {_id_here(db, project, each) for each in listing.records}, 0
    rows = db.execute(
        """SELECT id, metadata, state IN ('current', 'candidate') AND NOT pinned AND NOT EXISTS
        (SELECT 1 FROM audit WHERE record = r.id AND action IN ('edited', 'reinforced')) AS follows
        FROM records r WHERE kind = 'memory' AND project = ?
        AND json_type(metadata, '$.in_files') = 'array'""",
        (project,),
    )
    for row in rows.fetchall():
        holders = _holders(json.loads(row["metadata"]))
        if row["id"] not in listed and listing.file in holders:
            del holders[listing.file]
            _set_holders(db, row, holders)
            if row["follows"] and not holders:
                change_state(db, row["id"], State.ARCHIVED, cause, time.time())
                archived += 1
    return archived


def _key(words: str) -> bytes:
    return identity.digest("instruction", words)


def _id_here(db: Database, project: int, words: str) -> str:
    query = "SELECT record FROM identities WHERE key = ? AND project = ?"
    if row := db.execute(query, (_key(words), project)).fetchone():
        return str(row[0])
    return identity.record_id(words, first_name_of(db, project))


def _holders(metadata: dict[str, Any]) -> Holders:
    try:
        return {str(each["file"]): list(map(str, each["agents"])) for each in metadata["in_files"]}
    except (KeyError, TypeError):  # metadata is the user's to set
        return {}


def _set_holders(db: Database, ours: sqlite3.Row, holders: Holders) -> bool:
    before = json.loads(ours["metadata"])
    if (after := before | metadata_of(holders)) != before:
        stored = json.dumps(after, ensure_ascii=False)
        db.execute("UPDATE records SET metadata = ? WHERE id = ?", (stored, ours["id"]))
    return bool(after != before)
