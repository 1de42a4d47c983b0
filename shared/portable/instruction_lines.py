"""Memories from instruction files. Each is known by its words, and follows the files that hold it."""

import json
from typing import Any

from ..model import identity
from ..protocol.entries import Identity, ListingEntry, RecordEntry
from ..store.columns import StoredRecord
from ..store.database import Database
from ..store.identities import sightings_of
from ..store.projects import first_name_of
from ..store.records import stored_where

CAUSE = "imported from an agent's own file"  # in the audit trail

Holders = dict[str, list[str]]  # each file that holds a line, with the agents that load it


def metadata_of(holders: Holders) -> dict[str, Any]:
    return {
        "loaded_by": sorted({agent for agents in holders.values() for agent in agents}),
        "in_files": [{"file": file, "agents": agents} for file, agents in sorted(holders.items())],
    }


def placed(db: Database, project: int, entry: RecordEntry) -> RecordEntry:
    """Returns the entry with its id here. Its own stands only for its words, whatever the project."""
    known_by = Identity(key=_key(entry.id).hex(), project=entry.project)
    return entry.model_copy(update={"id": _id_here(db, project, entry.id), "identities": [known_by]})


def join(db: Database, ours: StoredRecord, entry: RecordEntry) -> bool:
    """Notes that the entry's file holds the line too, and tells whether that changed anything."""
    return _set_holders(db, ours, _holders(ours.metadata) | _holders(entry.metadata))


def withdraw(db: Database, scope: int, listing: ListingEntry) -> list[StoredRecord]:
    """Notes which lines have left the file, and returns those that no file holds any more."""
    listed, unheld = {_id_here(db, scope, each) for each in listing.records}, []
    condition = "kind = 'memory' AND project = ? AND json_type(metadata, '$.in_files') = 'array'"
    for line in stored_where(db, condition, scope):
        holders = _holders(line.metadata)
        if line.id not in listed and listing.file in holders:
            del holders[listing.file]
            _set_holders(db, line, holders)
            if not holders:
                unheld.append(line)
    return unheld


def _key(words: str) -> bytes:
    return identity.digest("instruction", words)


def _id_here(db: Database, project: int, words: str) -> str:
    known = (each.record for each in sightings_of(db, _key(words)) if each.project == project)
    return next(known, None) or identity.record_id(words, first_name_of(db, project))


def _holders(metadata: dict[str, Any]) -> Holders:
    try:
        return {str(each["file"]): list(map(str, each["agents"])) for each in metadata["in_files"]}
    except (KeyError, TypeError):  # metadata is the user's to set
        return {}


def _set_holders(db: Database, ours: StoredRecord, holders: Holders) -> bool:
    after = ours.metadata | metadata_of(holders)
    if after != ours.metadata:
        stored = json.dumps(after, ensure_ascii=False)
        db.execute("UPDATE records SET metadata = ? WHERE id = ?", (stored, ours.id))
    return after != ours.metadata
