"""Bringing records back from a backup into the present store, which keeps all that it has."""

import json

from ..memory.forgetting.quotations import CUT, cut_arrivals, erase_purged_words
from ..memory.projects.recognising import find_project
from ..model import identity
from ..model.errors import NotFound
from ..model.location import named
from ..model.records import Kind
from ..protocol.entries import Exported, LinksEntry, RecordEntry, SessionEntry, UnlearnedEntry
from ..protocol.merging import Merge
from ..scrub import Scrubber
from ..store.audit import audit
from ..store.backups.comparing import closed_sessions, lacking
from ..store.columns import StoredRecord
from ..store.database import IN_LIST, Database, first_column, without_triggers
from ..store.identities import claim
from ..store.records import reword_record, stored_where
from ..store.sessions import mark_unlearned
from ..store.tombstones import is_only_forgotten, is_purged, unbury
from .exporting import Selection, export_entries
from .merging import merge_batch
from .placing import Placing

CAUSE = "it was brought back from a backup"


def forgotten_since(backup: Database, store: Database) -> list[str]:
    """Lists the backup's records that the store has forgotten, but not purged."""
    return [each for each in lacking(backup, store) if is_only_forgotten(store, each)]


def purged_since(backup: Database, store: Database) -> list[str]:
    return [each for each in lacking(backup, store) if is_purged(store, each)]


def missing_from(backup: Database, store: Database) -> list[str]:
    """Lists the backup's records of which the store has no trace: it neither forgot nor pruned them."""
    known = set(first_column(store, "SELECT record FROM identities"))
    # A session may have been forgotten or purged while the store held only a part of it.
    query = """SELECT r.id FROM sessions s JOIN records r ON r.session = s.id
        WHERE agent = ? AND name = ? AND time <= ?"""
    for closed in closed_sessions(store):
        known.update(first_column(backup, query, closed.agent, closed.name, closed.forgotten_at))
    return [each for each in lacking(backup, store) if each not in known]


def in_project(backup: Database, store: Database, records: list[str], name: str) -> list[str]:
    """Returns those of the records that would return to a project, which only the backup may know."""
    placing = Placing(backup, store)
    if now := find_project(store, named(name)):
        return [each for each in records if placing.project_now(each) == now.id]
    if then := find_project(backup, named(name)):
        return [each for each in records if placing.project_then(each) == then.id]
    raise NotFound("No project has that name, here or in the backup.")


def keep_brought_back(replaced: Database, restored: Database, scrubber: Scrubber) -> None:
    """Brings back again what was brought back before, in case the restored backup has it as forgotten."""
    rows = replaced.execute("SELECT key, record FROM identities")
    back = {record for key, record in rows if key == _mark(record)}
    lost_again = [each for each in forgotten_since(replaced, restored) if each in back]
    bring_back(replaced, restored, entries_of(replaced, lost_again, scrubber), scrubber)
    for record in _stored(restored, list(back)):  # for the restore after this one
        claim(restored, _mark(record.id), record.project, record.id)


def entries_of(backup: Database, records: list[str], scrubber: Scrubber) -> list[Exported]:
    """Exports just these records, by a view that hides the others from the export's queries."""
    if not records:
        return []
    backup.execute("CREATE TEMP TABLE wanted AS SELECT value FROM json_each(?)", (json.dumps(records),))
    backup.execute("CREATE TEMP VIEW records AS SELECT * FROM main.records WHERE id IN wanted")
    try:
        entries = export_entries(backup, Selection(), scrubber)
        return [each for each in entries if each.entry not in ("pause", "tombstone")]
    finally:
        backup.execute("DROP VIEW temp.records")
        backup.execute("DROP TABLE temp.wanted")


def bring_back(
    backup: Database, store: Database, entries: list[Exported], scrubber: Scrubber
) -> list[StoredRecord]:
    """Merges records as an import would, within the caller's transaction. Returns those that arrived."""
    # A purge may have come while the entries were being read.
    entries = [each for each in entries if not (isinstance(each, RecordEntry) and is_purged(store, each.id))]
    if not (ids := [each.id for each in entries if isinstance(each, RecordEntry)]):
        return []
    entries = Placing(backup, store).placed(entries, scrubber)
    # The records' tombstones and digests would keep them out of the merge.
    take_traces = f"DELETE FROM identities WHERE record {IN_LIST} RETURNING key, project, record"
    traces = store.execute(take_traces, (json.dumps(ids),)).fetchall()
    _merge(store, entries)
    arrived = _stored(store, ids)
    # What quotes something that stays forgotten has not arrived, and keeps its tombstone. An observation
    # keeps the digests that it got after the backup. A memory's other rows would keep its words forgotten.
    returned_memories = {each.id for each in arrived if each.kind is Kind.MEMORY}
    for key, project, record_id in traces:
        if record_id not in returned_memories:
            claim(store, key, project, record_id)
    for record in arrived:
        unbury(store, record.id)
        claim(store, _mark(record.id), record.project, record.id)
        if record.kind is Kind.MEMORY:
            audit(store, record.id, "restored", CAUSE)
    _uncut(backup, store, list(returned_memories), scrubber)
    cut_arrivals(store, [each.id for each in arrived])
    erase_purged_words(store)
    return arrived


def _merge(store: Database, entries: list[Exported]) -> None:
    """Opens the entries' sessions as far as the backup had them open, and merges the entries."""
    sessions = [each for each in entries if isinstance(each, SessionEntry)]
    with without_triggers(store):  # one of them would take this for another forget
        store.executemany(
            """UPDATE sessions SET forgotten_at = :forgotten_at WHERE (agent, name) = (:agent, :name)
            AND project = (SELECT id FROM projects WHERE name = :project) AND forgotten_at""",
            map(vars, sessions),
        )
    links = [
        LinksEntry(record=each.id, sources=each.sources, conflicts=each.conflicts)
        for each in entries
        if isinstance(each, RecordEntry)
    ]
    # The sessions' habits went with the forget, and consolidation counts them anew.
    unlearned = [UnlearnedEntry(project=each.project, agent=each.agent, name=each.name) for each in sessions]
    # Memories that were stored in the meantime may have replaced those that return.
    weigh_in = first_column(store, "SELECT DISTINCT project FROM records WHERE kind = 'memory'")
    merge_batch(store, Merge(entries=[*entries, *links, *unlearned], cause=CAUSE, weigh_in=weigh_in), None)


def _uncut(backup: Database, store: Database, returned: list[str], scrubber: Scrubber) -> None:
    """Makes the observations whole that were cut only for memories which are back."""
    cut = store.execute(
        f"""SELECT r.id, session FROM audit a JOIN records r ON r.id = a.record
        WHERE a.action = ? AND kind = 'observation' GROUP BY r.id
        HAVING max(other {IN_LIST}) AND min(other IN (SELECT id FROM records))""",
        (CUT, json.dumps(returned)),
    )
    query = "SELECT text, title, command, left_out FROM records WHERE id = ?"
    for record, session in cut.fetchall():
        if row := backup.execute(query, (record,)).fetchone():
            wording = {name: text and scrubber.text(text) for name, text in dict(row).items()}
            reword_record(store, record, urgent=False, **wording)
            store.execute("DELETE FROM versions WHERE record = ? AND text = ?", (record, row["text"]))
            mark_unlearned(store, session)


def _stored(db: Database, ids: list[str]) -> list[StoredRecord]:
    return stored_where(db, f"id {IN_LIST}", json.dumps(ids))


def _mark(record: str) -> bytes:
    """Returns the key in `identities` which says that a record was brought back."""
    return identity.digest("brought back", record)
