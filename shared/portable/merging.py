"""Merging a batch of entries into the store. Applying one twice changes nothing."""

import json
import time
from collections import Counter

from ..memory.context import RequestContext
from ..memory.lifecycle import change_state
from ..memory.succession import keeping_marks
from ..model.records import State
from ..protocol.entries import (
    InjectionEntry,
    LinksEntry,
    ListingEntry,
    PauseEntry,
    ProjectEntry,
    RecordEntry,
    SessionEntry,
    TombstoneEntry,
    UnlearnedEntry,
)
from ..protocol.merging import Merge, Merged, MergedProject, MergeResult
from ..store.audit import history_of
from ..store.columns import StoredRecord
from ..store.database import IN_LIST, Database, scalar
from ..store.records import is_stored, stored_where
from ..store.sessions import mark_unlearned
from . import instruction_lines
from .arrival import Arrival
from .merging_commits import link_commits
from .merging_records import LEFT_ITS_FILE, merge_record
from .project_entries import merge_project


def merge(context: RequestContext, request: Merge) -> Merged:
    return merge_batch(context.db, request, context.caller.author)


def merge_batch(db: Database, request: Merge, author: str | None) -> Merged:
    """Merges the entries, counts what became of the records, and says which project here each one is."""
    arrival, results, projects = Arrival(db, request, author), Counter[str](), {}
    stored = []
    with keeping_marks(db):
        for entry in request.entries:
            match entry:
                case RecordEntry():
                    results[result := merge_record(arrival, entry)] += 1
                    if result is MergeResult.STORED:
                        stored.append(entry)
                case ProjectEntry():
                    projects[entry.name] = _project(db, entry)
                case SessionEntry():
                    _session(arrival, entry)
                case InjectionEntry():
                    _injection(arrival, entry)
                case PauseEntry():
                    _pause(arrival, entry)
                case TombstoneEntry():
                    _tombstone(arrival, entry)
                case LinksEntry():
                    _links(db, entry)
                case UnlearnedEntry():
                    mark_unlearned(db, arrival.session(entry).id)
                case ListingEntry():
                    for memory in _withdrawn(arrival, entry):
                        change_state(db, memory.id, State.ARCHIVED, LEFT_ITS_FILE, time.time())
                        results[MergeResult.WITHDRAWN] += 1
    link_commits(arrival, stored)
    return Merged(records=results, projects=projects)


def _project(db: Database, entry: ProjectEntry) -> MergedProject:
    project = merge_project(db, entry)
    query = """SELECT EXISTS (SELECT 1 FROM records WHERE kind = 'memory' AND project IN
        (SELECT id FROM scopes WHERE project = ?))"""
    return MergedProject(id=project.id, name=project.name, has_memories=bool(scalar(db, query, project.id)))


def _session(arrival: Arrival, entry: SessionEntry) -> None:
    """Stores a session with its habits. One that is here already keeps its own state."""
    db, project = arrival.db, arrival.project(entry.project)
    session = scalar(
        db,
        """INSERT OR IGNORE INTO sessions
        (project, agent, name, root, ended_at, forgotten_at, episode, author, first_project, branch)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id""",
        *(project, entry.agent, entry.name, entry.root, entry.ended_at, entry.forgotten_at, entry.episode),
        *(entry.author or arrival.author, entry.first_project, entry.branch),
    )
    if session:
        db.executemany(
            "INSERT INTO habits VALUES (?, ?, ?, ?, ?, ?)",
            [(project, session, h.what, h.value, h.count, json.dumps(h.detail)) for h in entry.habits],
        )


def _injection(arrival: Arrival, entry: InjectionEntry) -> None:
    if arrival.was_forgotten(entry.session, entry.time):
        return
    session = arrival.session(entry.session).id
    arrival.db.execute(
        "INSERT OR IGNORE INTO injections VALUES (?, ?, ?, ?, ?, ?, ?)",
        (entry.id, entry.time, session, entry.subagent, entry.channel, entry.chars, entry.ref),
    )
    arrival.db.executemany(
        "INSERT OR IGNORE INTO serves SELECT ?, id, ? FROM records WHERE id = ?",
        [(entry.id, each.exploring, each.record) for each in entry.serves],
    )


def _pause(arrival: Arrival, entry: PauseEntry) -> None:
    """Stores a pause. Of two ends the earlier holds, since a pause is only ever cut short."""
    pause = vars(entry) | {"project": entry.project and arrival.project(entry.project)}
    pause["author"] = entry.author or arrival.author
    same = "project IS :project AND what = :what AND since = :since AND author IS :author"
    arrival.db.execute(
        f"UPDATE pauses SET until = :until WHERE {same} AND coalesce(until > :until, until IS NULL)", pause
    )
    arrival.db.execute(
        f"""INSERT INTO pauses SELECT :project, :what, :since, :until, :author
        WHERE NOT EXISTS (SELECT 1 FROM pauses WHERE {same})""",
        pause,
    )


def _tombstone(arrival: Arrival, entry: TombstoneEntry) -> None:
    """Stores a tombstone, unless its record is here: an import deletes nothing."""
    if not is_stored(arrival.db, entry.id):
        arrival.add_history(entry)


def _links(db: Database, entry: LinksEntry) -> None:
    db.executemany(
        """INSERT OR IGNORE INTO sources SELECT a.id, b.id, :founding, :time FROM records a, records b
        WHERE a.id = :record AND b.id = :source""",
        [vars(each) | {"record": entry.record} for each in entry.sources],
    )
    # A pair that the user has settled since it was flagged stays settled.
    db.executemany(
        """INSERT OR IGNORE INTO conflicts SELECT a.id, b.id FROM records a, records b
        WHERE a.id = :record AND b.id = :other AND a.state IN ('current', 'candidate') AND b.state = 'current'
        AND 'flagged' IS (SELECT action FROM audit WHERE record IN (a.id, b.id)
        AND action IN ('flagged', 'confirmed', 'edited', 'restored') ORDER BY time DESC, id DESC)""",
        [{"record": entry.record, "other": other} for other in entry.conflicts],
    )


def _withdrawn(arrival: Arrival, listing: ListingEntry) -> list[StoredRecord]:
    """Returns the memories that must be archived because their file no longer lists them."""
    if arrival.cause != instruction_lines.CAUSE:
        return unlisted(arrival.db, arrival.project(listing.project), listing, arrival.cause)
    unheld = instruction_lines.withdraw(arrival.db, arrival.file_scope(listing.project), listing)
    return [each for each in unheld if _follows_its_file(arrival.db, each)]


def unlisted(db: Database, project: int | None, listing: ListingEntry, cause: str) -> list[StoredRecord]:
    """Returns the memories that came from the shared file, still follow it, and have left it."""
    condition = f"""kind = 'memory' AND project = ? AND json_extract(metadata, '$.file') = ?
        AND id NOT {IN_LIST}
        AND EXISTS (SELECT 1 FROM audit WHERE record = r.id AND action = 'created' AND cause = ?)"""
    left = stored_where(db, condition, project, listing.file, json.dumps(listing.records), cause)
    return [each for each in left if _follows_its_file(db, each)]


def _follows_its_file(db: Database, memory: StoredRecord) -> bool:
    """Tells whether a memory is in use, and the user has not made it their own."""
    in_use = memory.state in (State.CURRENT, State.CANDIDATE)
    return in_use and not memory.pinned and not history_of(db, memory.id, "edited", "reinforced")
