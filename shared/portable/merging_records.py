"""Merging one record by its id. What was forgotten here stays out; otherwise the later change wins."""

import time
from collections.abc import Iterable
from typing import Any

from ..memory.lifecycle import BY_USER, IMPORTANCE, change_state, flag_pair, set_anchors
from ..model.events import ObservationType
from ..model.memory_types import STATEMENT_TYPES
from ..model.records import GENERAL, GOAL, Kind, Origin, State
from ..protocol.entries import Change, RecordEntry
from ..protocol.merging import MergeResult
from ..store import memories
from ..store.audit import AuditEntry, audit, history_of, whole_history_of
from ..store.columns import StoredRecord
from ..store.database import Database, set_meta
from ..store.fixes import add_signatures, is_of_the_earlier_method
from ..store.identities import sightings_of
from ..store.memories import index_again
from ..store.projects import GENERAL_ID
from ..store.ratings import StoredRating, add_rating
from ..store.records import find_stored, get_stored, insert_record, reword_record, seq_of
from ..store.schedule import FIXES_DERIVED_KEY
from ..store.sessions import set_episode
from ..store.tombstones import bury, is_buried
from ..text.compress import files_named, title_of
from . import instruction_lines, teammates
from .arrival import Arrival
from .merging_commits import add_commit, obstacle_to_commit

LEFT_ITS_FILE = "it was taken out of its file"  # a cause in the audit trail
DEFAULT_IMPORTANCE = 0.5

# What a person would call the record. Where only the rest differs, there is nothing to decide.
_CONTENT = ("text", "type", "state", "replaced_by", "triggers", "metadata", "expires_at", "outcome")
_MARKS = ("lasting", "pinned", "guard")
_COPIED = (*_CONTENT, *_MARKS, "origin", "speaker", "ref", "tool", "command", "left_out", "stale")
_NO_CHANGE = ("stale", "fresh", "flagged", "reinforced", "moved")  # in the audit trail
_ARRIVING = ("created", "updated", "replaced")  # these are dated by the import, and not by its source


def merge_record(arrival: Arrival, entry: RecordEntry) -> MergeResult:
    db = arrival.db
    if is_line := arrival.cause == instruction_lines.CAUSE:
        entry = instruction_lines.placed(db, arrival.scope(entry), entry)
    if not (ours := find_stored(db, entry.id)):
        return _obstacle(arrival, entry) or _insert(arrival, entry)
    if ours.kind != entry.kind or _quotes_the_forgotten(db, entry):
        return MergeResult.KEPT if entry.text != ours.text else MergeResult.KNOWN
    if teammates.is_offered(entry):
        return _follow_shared_file(arrival, entry, ours)
    if is_line:
        return _follow_instructions(db, entry, ours)
    result = MergeResult.KNOWN
    if any(getattr(entry, name) != getattr(ours, name) for name in (*_CONTENT, *_MARKS)):
        wins = _is_later(db, entry, ours) and not _leads_back(db, entry)
        result = _replace(arrival, entry, ours, **_own_marks(entry, ours)) if wins else MergeResult.KEPT
    if entry.kind is Kind.MEMORY and not entry.audit and _leave_general(arrival, entry, ours):
        result = MergeResult.MOVED
    db.execute(
        """UPDATE records SET count = max(count, :count), used_at = max(used_at, coalesce(:used_at, 0))
        WHERE id = :id""",
        vars(entry),
    )
    _add_dependents(arrival, entry)
    return result


def _obstacle(arrival: Arrival, entry: RecordEntry) -> MergeResult | None:
    """Returns why a record that the store lacks stays out, or None if it may come in."""
    db, project = arrival.db, arrival.scope(entry)
    # The same event has another id if it came by another route, or into another project.
    seen = [each for known_by in entry.identities for each in sightings_of(db, bytes.fromhex(known_by.key))]
    gone = [each.record for each in seen if each.time is None]
    in_forgotten_session = entry.kind is not Kind.MEMORY and arrival.was_forgotten(entry.session, entry.time)
    if in_forgotten_session or _quotes_the_forgotten(db, entry) or is_buried(db, entry.replaced_by, *gone):
        bury(db, entry.id, project)  # so that what quotes this one stays out too
        return MergeResult.FORGOTTEN
    for is_here in (each.time is not None for each in seen if each.project == project):
        # What was pruned stays out, but takes nothing with it. A line may return to its file.
        if not is_here and arrival.cause != instruction_lines.CAUSE:
            return MergeResult.KEPT
        if is_here and (entry.kind is Kind.OBSERVATION or not entry.audit):
            return MergeResult.KNOWN
    if entry.commit:
        return obstacle_to_commit(db, project, entry, entry.commit)
    if _sums_up_session(entry) and entry.session:
        return None if arrival.session(entry.session).episode in (None, entry.id) else MergeResult.KNOWN
    if teammates.is_offered(entry) and teammates.restated_by(db, project, entry):
        return MergeResult.KNOWN
    return MergeResult.KEPT if _leads_back(db, entry) else None


def _quotes_the_forgotten(db: Database, entry: RecordEntry) -> bool:
    """Tells whether the record or a founding source is buried. A rewritten episode is, under its own id."""
    return is_buried(db, entry.id, *(each.source for each in entry.sources if each.founding))


def _sums_up_session(entry: RecordEntry) -> bool:
    return entry.kind is Kind.EPISODE and entry.type != GOAL


def _leads_back(db: Database, entry: RecordEntry) -> bool:
    """Tells whether the entry's successors would form a ring, as when two homes replaced each other's."""
    successor = entry.replaced_by
    while successor and successor != entry.id:
        record = find_stored(db, successor)
        successor = record.replaced_by if record else None
    return bool(successor)


def _is_later(db: Database, entry: RecordEntry, ours: StoredRecord) -> bool:
    history, theirs_at = whole_history_of(db, entry.id), _changed_at(entry, entry.audit)
    if entry.audit:
        return theirs_at > _changed_at(ours, history)
    ours_at = _changed_at(ours, (each for each in history if each.action not in _ARRIVING))
    # Other programs may retire a record without noting when.
    retired = ours.state == State.CURRENT and entry.state is not State.CURRENT
    return theirs_at > ours_at or (retired and theirs_at == ours_at)


def _own_marks(entry: RecordEntry, ours: StoredRecord) -> dict[str, Any]:
    """Returns the marks that an entry from another program leaves in place, since it knows none of them."""
    if entry.audit or entry.kind is not Kind.MEMORY:
        return {}
    marks = {name: getattr(entry, name) or getattr(ours, name) for name in _MARKS}
    return marks | {"triggers": entry.triggers or ours.triggers}


def _leave_general(arrival: Arrival, entry: RecordEntry, ours: StoredRecord) -> bool:
    """Moves a memory that came in without a project to the one that it is given now, and tells if so."""
    db = arrival.db
    if entry.project == GENERAL or arrival.project(entry.project) == GENERAL_ID:
        return False
    if ours.project != arrival.file_scope(GENERAL):
        return False
    unweighed = entry.unweighed and get_stored(db, entry.id).state is State.CURRENT
    reword_record(db, entry.id, urgent=False, project=arrival.scope(entry), unweighed=unweighed)
    audit(db, entry.id, "moved", "an import gave it a project")
    return True


def _changed_at(record: RecordEntry | StoredRecord, history: Iterable[Change | AuditEntry]) -> float:
    changes = [each.time for each in history if each.action not in _NO_CHANGE]
    return max(record.time or 0, record.stated_at or 0, record.state_at or 0, *changes)


def _columns(entry: RecordEntry) -> dict[str, Any]:
    now = time.time()
    when = now if entry.time is None else entry.time
    return {name: getattr(entry, name) for name in _COPIED} | {
        "time": when,
        "stated_at": min(when, now) if entry.stated_at is None else entry.stated_at,
        "state_at": entry.state_at or (now if entry.state in (State.ARCHIVED, State.SUPERSEDED) else None),
        "title": title_of(entry.text) if entry.title is None else entry.title,
        "files": files_named(entry.text, None) if entry.files is None else entry.files,
    }


def _insert(arrival: Arrival, entry: RecordEntry) -> MergeResult:
    db, project, is_memory = arrival.db, arrival.project(entry.project), entry.kind is Kind.MEMORY
    session = arrival.session(entry.session).id if entry.session else None
    shared = teammates.is_offered(entry)
    rivals = teammates.contradicted_by(db, project, entry) if shared else []
    usual_importance = IMPORTANCE if is_memory else DEFAULT_IMPORTANCE
    weighed_elsewhere = project in arrival.weigh_in and entry.audit and entry.origin != Origin.SHARED
    is_statement = is_memory and entry.type in STATEMENT_TYPES and entry.state is State.CURRENT
    columns = _columns(entry) | {
        name: value for name in ("stored_at", "used_at") if (value := getattr(entry, name)) is not None
    }
    insert_record(
        db,
        urgent=False,
        id=entry.id,
        project=arrival.scope(entry),
        author=entry.author or (None if shared or entry.type == ObservationType.COMMIT else arrival.author),
        session=session,
        kind=entry.kind,
        count=entry.count,
        importance=usual_importance if entry.importance is None else entry.importance,
        action=entry.action and bytes.fromhex(entry.action),
        result=entry.result and bytes.fromhex(entry.result),
        unweighed=entry.unweighed or bool(is_statement and weighed_elsewhere),
        **columns | ({"state": State.CANDIDATE} if rivals else {}),
    )
    if entry.commit:
        add_commit(db, entry, entry.commit)
    if session and entry.kind is Kind.OBSERVATION:
        db.execute("INSERT OR IGNORE INTO undivided VALUES (?)", (session,))
    if session and _sums_up_session(entry):
        set_episode(db, session, entry.id)
    if entry.learned:  # unless this home has observations of the session that consolidation has yet to read
        learned = "UPDATE sessions SET learned_to = ? WHERE id = ? AND NOT unlearned"
        db.execute(learned, (seq_of(db, entry.id), session))
    if is_memory and not entry.audit:
        audit(db, entry.id, "created", arrival.cause)
    _add_dependents(arrival, entry)
    _settle(arrival, entry, columns["files"])
    for rival in rivals:
        flag_pair(db, entry.id, rival)
    return MergeResult.STORED


def _replace(arrival: Arrival, entry: RecordEntry, ours: StoredRecord, **otherwise: Any) -> MergeResult:
    db, columns = arrival.db, _columns(entry) | otherwise
    if ours.text not in (entry.text, *(each.text for each in entry.versions)) and (
        entry.kind is Kind.MEMORY or ours.lasting
    ):
        memories.add_version(db, entry.id, ours.text)
    reword_record(db, entry.id, urgent=False, **columns)
    if entry.kind is Kind.MEMORY:
        memories.settle_reviews(db, entry.id)
        if not entry.audit:
            audit(db, entry.id, "updated", arrival.cause)
    arrival.add_history(entry)
    _settle(arrival, entry, columns["files"])
    index_again(db, ours.replaced_by)
    return MergeResult.UPDATED


def is_back_in_its_file(db: Database, ours: StoredRecord) -> bool:
    """Tells whether a memory that a file offers was archived only because it had left that file."""
    causes = [each.cause for each in history_of(db, ours.id, "archived")]
    return ours.state is State.ARCHIVED and causes[-1:] == [LEFT_ITS_FILE]


def _follow_shared_file(arrival: Arrival, entry: RecordEntry, ours: StoredRecord) -> MergeResult:
    """Updates a memory from the shared file, unless the user has changed it."""
    db, project = arrival.db, arrival.project(entry.project)
    is_back, differs = is_back_in_its_file(db, ours), teammates.differs(entry, ours)
    if differs and not teammates.may_update(db, project, ours):
        return MergeResult.KEPT
    if not (is_back or differs):
        return MergeResult.KNOWN
    if not is_back and ours.state not in (State.CURRENT, State.CANDIDATE):
        left = {name: getattr(ours, name) for name in ("state", "state_at", "replaced_by")}
        return _replace(arrival, entry, ours, pinned=ours.pinned, **left)
    rivals = teammates.contradicted_by(db, project, entry)
    _replace(arrival, entry, ours, pinned=ours.pinned, state=State.CANDIDATE if rivals else State.CURRENT)
    for rival in rivals:
        memories.add_conflict(db, entry.id, rival)
    return MergeResult.UPDATED


def _follow_instructions(db: Database, entry: RecordEntry, ours: StoredRecord) -> MergeResult:
    """Notes which instruction file holds a memory, and makes it current if it has returned there."""
    has_new_holder = instruction_lines.join(db, ours, entry)
    if is_back := is_back_in_its_file(db, ours):
        change_state(db, entry.id, State.CURRENT, "it is back in its file", time.time())
    return MergeResult.UPDATED if has_new_holder or is_back else MergeResult.KNOWN


def _settle(arrival: Arrival, entry: RecordEntry, files: list[str]) -> None:
    """Writes the anchors and the audit entry that go with a new wording and state."""
    db = arrival.db
    if entry.anchors is not None:
        db.execute("DELETE FROM anchors WHERE record = ?", (entry.id,))
        db.executemany(
            "INSERT OR IGNORE INTO anchors VALUES (?, ?, ?)",
            [(entry.id, each.anchor, each.seen) for each in entry.anchors],
        )
    elif entry.kind is Kind.MEMORY:
        set_anchors(db, entry.id, entry.text, files)
    # Reconciling asks the audit trail who archived a memory.
    is_archived = entry.kind is Kind.MEMORY and entry.state is State.ARCHIVED
    if is_archived and not history_of(db, entry.id, "archived"):
        audit(db, entry.id, "archived", BY_USER)
    index_again(db, entry.replaced_by)


def _add_dependents(arrival: Arrival, entry: RecordEntry) -> None:
    """Adds the entry's rows of other tables to those that the store has."""
    db, record = arrival.db, entry.id
    arrival.add_history(entry)
    for version in entry.versions:
        db.execute(
            """INSERT INTO versions SELECT :record, :text, :replaced_at WHERE NOT EXISTS
            (SELECT 1 FROM versions WHERE record = :record AND replaced_at = :replaced_at)""",
            vars(version) | {"record": record},
        )
    for repeat in entry.repeats:
        db.execute(
            """INSERT INTO repeats SELECT id, session, :time, :ref, :own_id FROM records
            WHERE id = :record AND session AND NOT EXISTS (SELECT 1 FROM records WHERE id = :own_id)
            AND NOT EXISTS (SELECT 1 FROM repeats WHERE record = :record AND own_id = :own_id)""",
            vars(repeat) | {"record": record},
        )
    for rated in entry.ratings:
        if not arrival.was_forgotten(rated.session, rated.time):
            session = arrival.session(rated.session).id if rated.session else None
            fields = rated.model_dump(exclude={"session"})
            add_rating(db, StoredRating(**fields, record=record, session=session))
    add_signatures(db, record, entry.signatures)
    if entry.signatures and is_of_the_earlier_method(db, record):
        set_meta(db, FIXES_DERIVED_KEY, "")
    db.executemany("INSERT OR IGNORE INTO recalls VALUES (?, ?)", [(record, day) for day in entry.recalls])
    if entry.goal:
        db.execute(
            """INSERT INTO goals VALUES (?, ?, ?)
            ON CONFLICT DO UPDATE SET closed_at = coalesce(closed_at, excluded.closed_at)""",
            (record, entry.goal.started_at, entry.goal.closed_at),
        )
    if entry.synthesised_to is not None:
        db.execute(
            """INSERT INTO syntheses VALUES (?, ?)
            ON CONFLICT DO UPDATE SET covers = max(covers, excluded.covers)""",
            (record, entry.synthesised_to),
        )
