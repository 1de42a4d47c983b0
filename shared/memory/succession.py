"""Handing a memory's marks, which are its triggers, guard and pin, to the wording that replaces it."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..learning.novelty import Relation, relate
from ..model.records import Origin, State
from ..model.triggers import MAX_TRIGGERS
from ..store.database import Database, get_meta, scalar, set_meta
from ..store.memories import BY_USER, audit, change_state, flag_pair

INHERITED, REPLACED = "inherited", "replaced"  # actions in the audit trail

_AWAITED_KEY = "awaiting_successors"  # in `meta`: memories whose new wording an import has yet to bring
_MARKED = "(pinned OR triggers != '[]')"
_IMPORT_SECONDS = 60  # within which a file's new line and the loss of the old one arrive
_CLOSE_WORDING = 0.5  # the share of their words that an edited line of a file has in common with the old


def supersede(db: Database, earlier: str, later: str, now: float) -> bool:
    """Puts one memory in the place of another, and tells whether any marks passed to it."""
    change_state(db, earlier, State.SUPERSEDED, "a later statement replaces it", now, later)
    audit(db, later, REPLACED, "it reverses or updates an earlier memory", earlier)
    db.execute(
        "UPDATE records SET lasting = max(lasting, (SELECT lasting FROM records WHERE id = ?)) WHERE id = ?",
        (earlier, later),
    )
    return pass_on(db, _row(db, earlier), later)


def pass_on(db: Database, earlier: sqlite3.Row, later: str) -> bool:
    """Tells whether there were marks to pass. The earlier memory keeps its own, in case it comes back."""
    heir = _row(db, later)
    own, offered = json.loads(heir["triggers"]), json.loads(earlier["triggers"])
    if heir["guard"] and earlier["origin"] == Origin.AGENT and not earlier["guard"]:
        offered = []  # only the user decides what a guard stops
    triggers = list(dict.fromkeys(offered + own))[-MAX_TRIGGERS:]
    gained = {
        "guard": earlier["guard"] > heir["guard"],
        "triggers": set(triggers) != set(own),
        "pin": earlier["pinned"] > heir["pinned"],
    }
    if not any(gained.values()):
        return False
    db.execute(
        "UPDATE records SET triggers = ?, guard = max(guard, ?), pinned = max(pinned, ?) WHERE id = ?",
        (json.dumps(triggers), earlier["guard"], earlier["pinned"], later),
    )
    audit(db, later, INHERITED, ", ".join(mark for mark in gained if gained[mark]), earlier["id"])
    return True


def replaced_since(db: Database, record_id: str, since: float) -> list[sqlite3.Row]:
    """Gives the memories that this one has replaced since then."""
    return db.execute(
        """SELECT * FROM records WHERE replaced_by = :id AND id IN
        (SELECT other FROM audit WHERE record = :id AND action = :action AND time >= :since) ORDER BY seq""",
        {"id": record_id, "action": REPLACED, "since": since},
    ).fetchall()


def settle_in_favour_of_the_later(db: Database, record_id: str, *, leaving: bool = False) -> str | None:
    """Passes the marks on once the user has put away the earlier memory of a flagged pair.

    `record_id` is either of the two, and `leaving` says that it is about to be forgotten. It gives the id
    of the memory that took over, if one did.
    """
    pairs = db.execute(
        """SELECT id, record, other FROM audit WHERE action = 'flagged' AND ? IN (record, other)
        ORDER BY id DESC""",
        (record_id,),
    )
    for flagged, later, earlier in pairs.fetchall():
        new, old = _row(db, later), _row(db, earlier)
        if not new or not old or new["state"] != State.CURRENT or old["replaced_by"]:
            continue
        old_since, new_since = (_done_by_user(db, each, flagged) for each in (earlier, later))
        put_away = (leaving and earlier == record_id) or (
            old["state"] == State.ARCHIVED and "archived" in old_since
        )
        # Another's words take the place of the user's only when the user vouches for them.
        vouched = new["origin"] not in (Origin.AGENT, Origin.SHARED) or "confirmed" in new_since
        if put_away and vouched and not old_since & {"confirmed", "edited"} and pass_on(db, old, later):
            if not leaving:
                db.execute("UPDATE records SET replaced_by = ? WHERE id = ?", (later, earlier))
                audit(db, later, REPLACED, "the user chose it in the review", earlier)
            return str(later)
    return None


def take_back(db: Database, record_id: str) -> None:
    """Undoes what an archived memory passed on, when its archiving is undone."""
    old = _row(db, record_id)
    passed = db.execute(
        "SELECT cause FROM audit WHERE record = ? AND action = ? AND other = ? ORDER BY id DESC",
        (old["replaced_by"], INHERITED, record_id),
    ).fetchone()
    if not passed or not (heir := _row(db, old["replaced_by"])):
        return
    marks = passed["cause"].split(", ")
    lent = json.loads(old["triggers"]) if "triggers" in marks else []
    triggers = [each for each in json.loads(heir["triggers"]) if each not in lent]
    guard = bool(heir["guard"] and triggers and "guard" not in marks)
    db.execute(
        "UPDATE records SET triggers = ?, guard = ?, pinned = ? WHERE id = ?",
        (json.dumps(triggers), guard, heir["pinned"] and "pin" not in marks, heir["id"]),
    )
    audit(db, heir["id"], "gave back", passed["cause"], record_id)


@contextmanager
def keeping_marks(db: Database) -> Iterator[None]:
    """Around a batch of an import, which may replace a memory without knowing how it is marked here."""
    query = f"SELECT * FROM records WHERE kind = 'memory' AND state = 'current' AND {_MARKED}"
    marked = db.execute(query).fetchall()
    yield
    awaited = json.loads(get_meta(db, _AWAITED_KEY) or "[]")
    waiting = []
    for before in [*marked, *filter(None, (_row(db, each) for each in awaited))]:
        if not (after := _row(db, before["id"])) or after["state"] == State.CURRENT:
            continue
        successor = after["replaced_by"] or _reworded_in_its_file(db, after)
        if successor and not _succeed_by_import(db, before, successor):
            waiting.append(before["id"])
    if waiting != awaited:
        set_meta(db, _AWAITED_KEY, json.dumps(waiting))


def _succeed_by_import(db: Database, before: sqlite3.Row, successor: str) -> bool:
    """Tells whether the new wording has arrived."""
    db.execute(
        "UPDATE records SET triggers = :triggers, guard = :guard, pinned = :pinned WHERE id = :id",
        dict(before),
    )
    while (heir := _row(db, successor)) and heir["replaced_by"]:
        successor = heir["replaced_by"]
    if not heir:
        return False
    if heir["origin"] == Origin.AGENT and (before["guard"] or before["pinned"]):
        change_state(db, before["id"], State.CURRENT, "only the user can replace it", time.time())
        flag_pair(db, successor, before["id"])
    # The other home may have passed the marks on itself, and the user may have changed them since.
    elif not scalar(
        db,
        "SELECT count(*) FROM audit WHERE record = ? AND action = ? AND other = ?",
        *(successor, INHERITED, before["id"]),
    ):
        pass_on(db, before, successor)
    return True


def _reworded_in_its_file(db: Database, old: sqlite3.Row) -> str | None:
    """Finds the line that took the place of one which left an agent's own file."""
    if "in_files" not in json.loads(old["metadata"]):
        return None
    rows = db.execute(
        """SELECT id, text FROM records WHERE kind = 'memory' AND project = :project AND state = 'current'
        AND json_type(metadata, '$.in_files') = 'array' AND stored_at > :began
        AND stored_at > (SELECT max(time) FROM audit WHERE record = :id AND action != 'archived')""",
        {"project": old["project"], "id": old["id"], "began": time.time() - _IMPORT_SECONDS},
    )
    words = set(old["text"].casefold().split())
    for record_id, text in rows:
        others = set(text.casefold().split())
        is_close = len(words & others) / len(words | others) > _CLOSE_WORDING
        if is_close or relate(text, old["text"], None) is not Relation.UNRELATED:
            return str(record_id)
    return None


def _done_by_user(db: Database, record_id: str, after_entry: int) -> set[str]:
    query = "SELECT action FROM audit WHERE record = ? AND id > ? AND cause = ?"
    return {action for (action,) in db.execute(query, (record_id, after_entry, BY_USER))}


def _row(db: Database, record_id: str) -> sqlite3.Row:
    row: sqlite3.Row = db.execute("SELECT * FROM records WHERE id = ?", (record_id,)).fetchone()
    return row
