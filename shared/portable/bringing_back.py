"""Bringing records back from a backup into the present store, which keeps all that it has."""

import json
from collections.abc import Iterable
from typing import Any

from ..memory.forgetting.quotations import CUT, cut_arrivals, erase_purged_words
from ..memory.projects.recognising import find_project
from ..model import identity
from ..model.errors import NotFound
from ..model.location import named
from ..model.records import Kind
from ..protocol.merging import Merge
from ..protocol.messages import validated
from ..scrub import Scrubber
from ..store.audit import audit
from ..store.database import Database, without_triggers
from ..store.identities import claim
from ..store.records import reword_record
from ..store.tombstones import is_buried, is_purged, unbury
from .exporting import Selection, export_lines
from .merging import merge_batch
from .placing import Entries, Placing

CAUSE = "it was brought back from a backup"

_LISTED = "IN (SELECT value FROM json_each(?))"


def forgotten_since(backup: Database, store: Database) -> list[str]:
    """Lists the backup's records that the store has forgotten, but not purged."""
    return [each for each in _lacking(backup, store) if is_buried(store, each) and not is_purged(store, each)]


def purged_since(backup: Database, store: Database) -> list[str]:
    return [each for each in _lacking(backup, store) if is_purged(store, each)]


def missing_from(backup: Database, store: Database) -> list[str]:
    """Lists the backup's records of which the store has no trace: it neither forgot nor pruned them."""
    known = {record for (record,) in store.execute("SELECT record FROM identities")}
    # A session may have been forgotten or purged while the store held only a part of it.
    closed = store.execute("SELECT agent, name, forgotten_at FROM sessions WHERE forgotten_at")
    query = """SELECT r.id FROM sessions s JOIN records r ON r.session = s.id
        WHERE agent = ? AND name = ? AND time <= ?"""
    known |= {record for session in closed for (record,) in backup.execute(query, tuple(session))}
    return [each for each in _lacking(backup, store) if each not in known]


def in_project(backup: Database, store: Database, records: list[str], name: str) -> list[str]:
    """Picks those that would return to a project. A name that only the backup knows means its project."""
    placing = Placing(backup, store)
    if now := find_project(store, named(name)):
        return [each for each in records if placing.project_now(each) == now.id]
    if then := find_project(backup, named(name)):
        return [each for each in records if placing.project_then(each) == then.id]
    raise NotFound("No project has that name, here or in the backup.")


def keep_brought_back(replaced: Database, restored: Database, scrubber: Scrubber) -> None:
    """A backup from between a forget and its taking back must not take those records away again."""
    rows = replaced.execute("SELECT key, record FROM identities")
    back = {record for key, record in rows if key == _mark(record)}
    lost_again = [each for each in forgotten_since(replaced, restored) if each in back]
    bring_back(replaced, restored, entries_of(replaced, lost_again, scrubber), scrubber)
    held = restored.execute(f"SELECT id, project FROM records WHERE id {_LISTED}", (json.dumps(list(back)),))
    for record, project in held.fetchall():  # for the restore after this one
        claim(restored, _mark(record), project, record)


def entries_of(backup: Database, records: list[str], scrubber: Scrubber) -> Entries:
    """Exports just these records, by a view that hides the others from the export's queries."""
    entries: Entries = {"project": [], "session": [], "record": [], "injection": []}
    if not records:
        return entries
    backup.execute("CREATE TEMP TABLE wanted AS SELECT value FROM json_each(?)", (json.dumps(records),))
    backup.execute("CREATE TEMP VIEW records AS SELECT * FROM main.records WHERE id IN wanted")
    try:
        for entry in map(json.loads, export_lines(backup, Selection(), scrubber)):
            if entry.get("entry") in ("project", "session", "record") or entry.get("serves"):
                entries[entry["entry"]].append(entry)
        return entries
    finally:
        backup.execute("DROP VIEW temp.records")
        backup.execute("DROP TABLE temp.wanted")


def bring_back(backup: Database, store: Database, entries: Entries, scrubber: Scrubber) -> list[str]:
    """Merges records as an import would, within the caller's transaction. Returns those that arrived."""
    # A purge may have come while the entries were being read.
    entries = entries | {"record": [each for each in entries["record"] if not is_purged(store, each["id"])]}
    if not (records := [each["id"] for each in entries["record"]]):
        return []
    entries = Placing(backup, store).placed(entries, scrubber)
    traces, sessions = _take_traces(store, records), entries["session"]
    _reopen(store, sessions)
    # Memories that were stored in the meantime may have replaced those that return.
    weigh_in = store.execute("SELECT DISTINCT project FROM records WHERE kind = 'memory'").fetchall()
    _merge(
        store,
        [
            *entries["project"],
            *sessions,
            *entries["record"],
            *entries["injection"],
            *_links(entries["record"]),
        ],
        weigh_in=[project for (project,) in weigh_in],
    )
    for session in sessions:  # its habits went with the forget, and consolidation counts them anew
        _merge(store, [_name_of(session) | {"entry": "unlearned"}])
    rows = store.execute(f"SELECT id, kind, project FROM records WHERE id {_LISTED}", (json.dumps(records),))
    arrived = rows.fetchall()
    # What quotes something that stays forgotten has not arrived, and keeps its tombstone. An observation
    # keeps the digests that it got after the backup. A memory's other rows would keep its words forgotten.
    back = {record for record, kind, _ in arrived if kind == Kind.MEMORY}
    kept = [(key, project, record) for key, project, record in traces if record not in back]
    store.executemany("INSERT OR IGNORE INTO identities VALUES (?, ?, ?)", kept)
    for record, kind, project in arrived:
        unbury(store, record)
        claim(store, _mark(record), project, record)
        if kind == Kind.MEMORY:
            audit(store, record, "restored", CAUSE)
    _uncut(backup, store, list(back), scrubber)
    cut_arrivals(store, ids := [record for record, _, _ in arrived])
    erase_purged_words(store)
    return ids


def _uncut(backup: Database, store: Database, returned: list[str], scrubber: Scrubber) -> None:
    """Makes the observations whole that were cut only for memories which are back."""
    cut = store.execute(
        f"""SELECT r.id, session FROM audit a JOIN records r ON r.id = a.record
        WHERE a.action = ? AND kind = 'observation' GROUP BY r.id
        HAVING max(other {_LISTED}) AND min(other IN (SELECT id FROM records))""",
        (CUT, json.dumps(returned)),
    )
    query = "SELECT text, title, command, left_out FROM records WHERE id = ?"
    for record, session in cut.fetchall():
        if row := backup.execute(query, (record,)).fetchone():
            wording = {name: text and scrubber.text(text) for name, text in dict(row).items()}
            reword_record(store, record, urgent=False, **wording)
            store.execute("DELETE FROM versions WHERE record = ? AND text = ?", (record, row["text"]))
            store.execute("UPDATE sessions SET unlearned = unlearned + 1 WHERE id = ?", (session,))


def _lacking(backup: Database, store: Database) -> list[str]:
    """Documents are left to their own files."""
    held = {record for (record,) in store.execute("SELECT id FROM records")}
    rows = backup.execute("SELECT id FROM records WHERE kind != 'document' ORDER BY seq")
    return [record for (record,) in rows if record not in held]


def _mark(record: str) -> bytes:
    return identity.digest("brought back", record)


def _take_traces(store: Database, records: list[str]) -> list[Any]:
    """Removes the records' tombstones and digests, which would keep them out of a merge."""
    query = f"DELETE FROM identities WHERE record {_LISTED} RETURNING key, project, record"
    return [tuple(row) for row in store.execute(query, (json.dumps(records),)).fetchall()]


def _reopen(store: Database, sessions: list[Any]) -> None:
    """Opens the sessions that the records come from, as far as the backup had them open."""
    with without_triggers(store):  # one of them would take this for another forget
        store.executemany(
            """UPDATE sessions SET forgotten_at = :until WHERE (agent, name) = (:agent, :name)
            AND project = (SELECT id FROM projects WHERE name = :project) AND forgotten_at""",
            [_name_of(each) | {"until": each.get("forgotten_at")} for each in sessions],
        )


def _name_of(session: dict[str, Any]) -> dict[str, Any]:
    return {field: session[field] for field in ("project", "agent", "name")}


def _links(records: list[Any]) -> Iterable[dict[str, Any]]:
    for record in records:
        links = {field: record.get(field, []) for field in ("sources", "conflicts")}
        if any(links.values()):
            yield {"entry": "links", "record": record["id"], **links}


def _merge(store: Database, entries: list[Any], **batch: Any) -> None:
    merge_batch(store, validated(Merge, {"cause": CAUSE, "entries": entries} | batch), None)
