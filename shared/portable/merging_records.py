"""Merging one record by its id. What was forgotten here stays out; otherwise the later change wins."""

import json
import sqlite3
import time
from collections.abc import Iterable, Mapping
from typing import Any

from ..memory.lifecycle import BY_USER, IMPORTANCE, change_state, flag_pair, set_anchors
from ..model.memory_types import STATEMENT_TYPES
from ..model.records import GENERAL, GOAL, Kind, Origin, State
from ..protocol.entries import RecordEntry
from ..protocol.merging import MergeResult
from ..store import memories
from ..store.audit import audit
from ..store.database import Database, scalar
from ..store.memories import index_again
from ..store.projects import GENERAL_ID
from ..store.records import insert_record, reword_record
from ..store.tombstones import bury, is_buried
from ..text.compress import files_named, title_of
from . import instruction_lines, teammates
from .arrival import Arrival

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
    if not (ours := db.execute("SELECT * FROM records WHERE id = ?", (entry.id,)).fetchone()):
        return _obstacle(arrival, entry) or _insert(arrival, entry)
    if ours["kind"] != entry.kind or _quotes_the_forgotten(db, entry):
        return MergeResult.KEPT if entry.text != ours["text"] else MergeResult.KNOWN
    if is_line or teammates.is_offered(entry):
        return _follow_file(arrival, entry, ours)
    result = MergeResult.KNOWN
    if _differs(entry, ours):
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
    db, project = arrival.db, arrival.scope(entry)
    in_forgotten_session = entry.kind is not Kind.MEMORY and arrival.was_forgotten(entry.session, entry.time)
    if in_forgotten_session or _quotes_the_forgotten(db, entry) or is_buried(db, entry.replaced_by):
        bury(db, entry.id, project)  # so that what quotes this one stays out too
        return MergeResult.FORGOTTEN
    # The same event has another id if it came by another route, or into another project.
    for identity in entry.identities:
        for its_project, holder, stored in db.execute(
            """SELECT i.project, i.record, r.seq FROM identities i LEFT JOIN records r ON r.id = i.record
            WHERE i.key = ?""",
            (bytes.fromhex(identity.key),),
        ).fetchall():
            if not stored and is_buried(db, holder):
                bury(db, entry.id, project)
                return MergeResult.FORGOTTEN
            if its_project != project:
                continue
            # What was pruned stays out, but takes nothing with it. A line may return to its file.
            if not stored and arrival.cause != instruction_lines.CAUSE:
                return MergeResult.KEPT
            if stored and (entry.kind is Kind.OBSERVATION or not entry.audit):
                return MergeResult.KNOWN
    if _sums_up_session(entry) and entry.session:
        return None if arrival.session(entry.session)["episode"] in (None, entry.id) else MergeResult.KNOWN
    if teammates.is_offered(entry) and teammates.restated_by(db, project, entry):
        return MergeResult.KNOWN
    return MergeResult.KEPT if _leads_back(db, entry) else None


def _quotes_the_forgotten(db: Database, entry: RecordEntry) -> bool:
    """An episode that lost an observation is buried under its own id, and written anew."""
    return is_buried(db, entry.id, *(each.source for each in entry.sources if each.founding))


def _sums_up_session(entry: RecordEntry) -> bool:
    return entry.kind is Kind.EPISODE and entry.type != GOAL


def _leads_back(db: Database, entry: RecordEntry) -> bool:
    """Two homes may each have replaced the other's memory, and a ring would have no current one."""
    successor = entry.replaced_by
    while successor and successor != entry.id:
        row = db.execute("SELECT replaced_by FROM records WHERE id = ?", (successor,)).fetchone()
        successor = row and row[0]
    return bool(successor)


def _differs(entry: RecordEntry, ours: sqlite3.Row) -> bool:
    stored = dict(ours) | {name: json.loads(ours[name]) for name in ("triggers", "metadata")}
    return any(getattr(entry, name) != stored[name] for name in (*_CONTENT, *_MARKS))


def _is_later(db: Database, entry: RecordEntry, ours: sqlite3.Row) -> bool:
    history = db.execute("SELECT time, action FROM audit WHERE record = ?", (entry.id,)).fetchall()
    theirs_at = _changed_at(vars(entry), map(vars, entry.audit))
    if entry.audit:
        return theirs_at > _changed_at(ours, history)
    ours_at = _changed_at(ours, (each for each in history if each["action"] not in _ARRIVING))
    # Other programs may retire a record without noting when.
    retired = ours["state"] == State.CURRENT and entry.state is not State.CURRENT
    return theirs_at > ours_at or (retired and theirs_at == ours_at)


def _own_marks(entry: RecordEntry, ours: sqlite3.Row) -> dict[str, Any]:
    """Another program knows nothing of what the user marked here."""
    if entry.audit or entry.kind is not Kind.MEMORY:
        return {}
    marks = {name: getattr(entry, name) or ours[name] for name in _MARKS}
    return marks | {"triggers": entry.triggers or json.loads(ours["triggers"])}


def _leave_general(arrival: Arrival, entry: RecordEntry, ours: sqlite3.Row) -> bool:
    """A memory that came in without a project goes to the one that it is given now."""
    db = arrival.db
    if entry.project == GENERAL or arrival.project(entry.project) == GENERAL_ID:
        return False
    if ours["project"] != arrival.file_scope(GENERAL):
        return False
    text, state = db.execute("SELECT text, state FROM records WHERE id = ?", (entry.id,)).fetchone()
    unweighed = entry.unweighed and state == State.CURRENT
    reword_record(db, entry.id, urgent=False, project=arrival.scope(entry), text=text, unweighed=unweighed)
    audit(db, entry.id, "moved", "an import gave it a project")
    return True


def _changed_at(record: Mapping[str, Any] | sqlite3.Row, history: Iterable[Any]) -> float:
    times = [record[name] or 0 for name in ("time", "stated_at", "state_at")]
    return float(max(times + [each["time"] for each in history if each["action"] not in _NO_CHANGE]))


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
    session = arrival.session(entry.session)["id"] if entry.session else None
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
        author=entry.author or (None if shared else arrival.author),
        session=session,
        kind=entry.kind,
        count=entry.count,
        importance=usual_importance if entry.importance is None else entry.importance,
        action=entry.action and bytes.fromhex(entry.action),
        result=entry.result and bytes.fromhex(entry.result),
        unweighed=entry.unweighed or bool(is_statement and weighed_elsewhere),
        **columns | ({"state": State.CANDIDATE} if rivals else {}),
    )
    if _sums_up_session(entry):
        db.execute("UPDATE sessions SET episode = ? WHERE id = ?", (entry.id, session))
    if entry.learned:
        _mark_learned(db, session, entry.id)
    if is_memory and not entry.audit:
        audit(db, entry.id, "created", arrival.cause)
    _add_dependents(arrival, entry)
    _settle(arrival, entry, columns["files"])
    for rival in rivals:
        flag_pair(db, entry.id, rival)
    return MergeResult.STORED


def _mark_learned(db: Database, session: int | None, record_id: str) -> None:
    """Unless this home has observations of the session that consolidation has yet to read."""
    db.execute(
        """UPDATE sessions SET learned_to = (SELECT seq FROM records WHERE id = :id) WHERE id = :session
        AND NOT unlearned""",
        {"id": record_id, "session": session},
    )


def _replace(arrival: Arrival, entry: RecordEntry, ours: sqlite3.Row, **otherwise: Any) -> MergeResult:
    db, columns = arrival.db, _columns(entry) | otherwise
    if ours["text"] not in (entry.text, *(each.text for each in entry.versions)) and (
        entry.kind is Kind.MEMORY or ours["lasting"]
    ):
        db.execute("INSERT INTO versions VALUES (?, ?, ?)", (entry.id, ours["text"], time.time()))
    reword_record(db, entry.id, urgent=False, **columns)
    if entry.kind is Kind.MEMORY:
        memories.settle_reviews(db, entry.id)
        if not entry.audit:
            audit(db, entry.id, "updated", arrival.cause)
    arrival.add_history(entry)
    _settle(arrival, entry, columns["files"])
    index_again(db, ours["replaced_by"])
    return MergeResult.UPDATED


def is_back_in_its_file(db: Database, ours: sqlite3.Row) -> bool:
    """For a memory that a file offers: whether it was archived only because it had left that file."""
    query = "SELECT cause FROM audit WHERE record = ? AND action = 'archived' ORDER BY id DESC LIMIT 1"
    return ours["state"] == State.ARCHIVED and (LEFT_ITS_FILE,) in map(
        tuple, db.execute(query, (ours["id"],))
    )


def _follow_file(arrival: Arrival, entry: RecordEntry, ours: sqlite3.Row) -> MergeResult:
    """A memory from an instruction file or the shared file follows that file, until the user changes it."""
    db, result = arrival.db, MergeResult.KNOWN
    is_back = is_back_in_its_file(db, ours)
    if teammates.is_offered(entry):
        project = arrival.project(entry.project)
        if teammates.differs(entry, ours) and not teammates.may_update(db, project, ours):
            return MergeResult.KEPT
        if is_back or teammates.differs(entry, ours):
            rivals = teammates.contradicted_by(db, project, entry)
            in_use = is_back or ours["state"] in (State.CURRENT, State.CANDIDATE)
            state = {"state": State.CANDIDATE if rivals else State.CURRENT}
            left = {name: ours[name] for name in ("state", "state_at", "replaced_by")}
            result = _replace(arrival, entry, ours, pinned=ours["pinned"], **state if in_use else left)
            for rival in rivals if in_use else ():
                db.execute("INSERT OR IGNORE INTO conflicts VALUES (?, ?)", (entry.id, rival))
        return result
    if instruction_lines.join(db, ours, entry) or is_back:
        result = MergeResult.UPDATED
    if is_back:
        change_state(db, entry.id, State.CURRENT, "it is back in its file", time.time())
    return result


def _settle(arrival: Arrival, entry: RecordEntry, files: list[str]) -> None:
    """What goes with the wording and the state that were just written."""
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
    explained = "SELECT count(*) FROM audit WHERE record = ? AND action = 'archived'"
    if entry.kind is Kind.MEMORY and entry.state is State.ARCHIVED and not scalar(db, explained, entry.id):
        audit(db, entry.id, "archived", BY_USER)
    index_again(db, entry.replaced_by)


def _add_dependents(arrival: Arrival, entry: RecordEntry) -> None:
    """Of these, the store keeps both sides'."""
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
            session = rated.session and arrival.session(rated.session)["id"]
            db.execute(
                "INSERT OR IGNORE INTO ratings VALUES (?, ?, ?, ?, ?, ?, ?)",
                (rated.id, rated.time, record, session, rated.rating, rated.inferred, rated.evidence),
            )
    db.executemany("INSERT OR IGNORE INTO signatures VALUES (?, ?)", [(s, record) for s in entry.signatures])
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
