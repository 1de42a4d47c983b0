"""Forgetting on request: a record, a session or a project, with what was derived from it."""

import json
import sqlite3
import time
from typing import Any

from ..bus import failure
from ..errors import InvalidInput, NotFound
from ..project import named
from ..records import Kind, Origin, State
from .authors import own_scopes
from .database import Database, scalar, set_meta
from .memories import BY_AGENT, BY_USER, audit, change_state
from .projects import find_project, sessions_named
from .records import delete_record, seq_of
from .restatements import index_again
from .tombstones import (
    buried_in,
    bury,
    is_buried,
    is_purged,
    mark_all_purged,
    mark_followers_purged,
    mark_forgotten,
    mark_purged,
    session_leader,
)

__all__ = ["PURGE_KEY", "bury", "close_sessions", "delete_with_derived", "forget", "is_buried", "is_purged"]

PURGE_KEY = "purge_due"  # in `meta`, until the index worker has erased the bytes
_FROM_ELSEWHERE = "SELECT EXISTS (SELECT 1 FROM sessions WHERE machine IS NOT NULL)"


def forget(db: Database, what: dict[str, Any]) -> dict[str, Any]:
    """The ids that went and, for a purge, the copies that it cannot reach."""
    purge = what["purge"]
    if what.get("id"):
        sessions = [
            session for (session,) in db.execute("SELECT session FROM records WHERE id = ?", (what["id"],))
        ]
        # What was only forgotten can still be purged. One of the rows is this very write's.
        if not (purge and scalar(db, "SELECT count(*) FROM identities WHERE record = ?", what["id"]) > 1):
            seq_of(db, what["id"])
        ids = [what["id"]]
    else:
        sessions, ids = _whole(db, what)
    out_of_reach = _copies(db, sessions, ids) if purge else []
    gone = delete_with_derived(db, ids, purge, BY_AGENT if what.get("by_agent") else BY_USER)
    if not what.get("id"):
        close_sessions(db, sessions, time.time())
    if purge:
        _purge_what_was_forgotten(db, what, sessions)
        _void_receipts(db)
        db.execute("DELETE FROM set_aside")  # unreadable, so any of them may hold the same text
        db.execute("DELETE FROM embeddings WHERE id NOT IN (SELECT embedding FROM pieces)")
        db.execute("DELETE FROM segments")
        set_meta(db, PURGE_KEY, str(time.time()))
    return {"forgotten": gone, "out_of_reach": out_of_reach}


def close_sessions(db: Database, sessions: list[int], until: float) -> None:
    """Keeps out their events up to then."""
    listed = json.dumps(sessions)
    db.execute(
        "UPDATE sessions SET forgotten_at = ? WHERE id IN (SELECT value FROM json_each(?))", (until, listed)
    )
    for table in ("transcripts", "habits"):
        db.execute(f"DELETE FROM {table} WHERE session IN (SELECT value FROM json_each(?))", (listed,))


def _purge_what_was_forgotten(db: Database, what: dict[str, Any], sessions: list[int]) -> None:
    if what.get("id"):
        if (project := buried_in(db, what["id"])) is not None:
            mark_purged(db, what["id"], project)
    elif what.get("session"):
        for session in sessions:
            mark_followers_purged(db, session_leader(db, session))
    elif whole := find_project(db, named(what["project"])):
        mark_all_purged(db, own_scopes(db, whole.id, what.get("author")))


def _mark(db: Database, row: sqlite3.Row, purge: bool, went_with: str | None) -> None:
    if purge:
        mark_purged(db, row["id"], row["project"])
        return
    quoted = db.execute("SELECT source FROM sources WHERE record = ? AND founding", (row["id"],))
    leaders = [went_with, row["replaced_by"], *(source for (source,) in quoted if row["kind"] == Kind.MEMORY)]
    if row["session"] and row["kind"] != Kind.MEMORY:
        leaders.append(session_leader(db, row["session"]))
    mark_forgotten(db, row["id"], row["project"], filter(None, leaders))


def _void_receipts(db: Database) -> None:
    """An unsent receipt quotes its record, and would carry the text past the erasing."""
    db.execute(
        """UPDATE index_queue SET reply = ? WHERE json_extract(reply, '$.record.id') IS NOT NULL
        AND NOT EXISTS (SELECT 1 FROM records WHERE id = json_extract(reply, '$.record.id'))""",
        (json.dumps(failure(NotFound("The record was purged before this write was confirmed."))),),
    )


def _whole(db: Database, what: dict[str, Any]) -> tuple[list[int], list[str]]:
    project = find_project(db, named(what["project"])) if what.get("project") else None
    if what.get("project") and not project:
        raise NotFound("No project has that name. `afterword projects` lists them.")
    if project and not what.get("session"):
        sessions = [
            session for (session,) in db.execute("SELECT id FROM sessions WHERE project = ?", (project.id,))
        ]
        rows = db.execute(
            "SELECT id FROM records WHERE project IN (SELECT value FROM json_each(?))",
            (json.dumps(own_scopes(db, project.id, what.get("author"))),),
        )
        return sessions, [record_id for (record_id,) in rows]
    searched = [project.id] if project else [each for (each,) in db.execute("SELECT id FROM projects")]
    if not (sessions := sessions_named(db, what["session"], searched)):
        raise NotFound("No session has that id. `afterword show ID` gives a record's session.")
    listed = json.dumps(sessions)
    if (
        scalar(
            db,
            "SELECT count(DISTINCT project) FROM sessions WHERE id IN (SELECT value FROM json_each(?))",
            listed,
        )
        > 1
    ):
        raise InvalidInput("Several projects have a session of that name. Name the project too.")
    rows = db.execute(
        "SELECT id FROM records WHERE kind != 'memory' AND session IN (SELECT value FROM json_each(?))",
        (listed,),
    )
    return sessions, [record_id for (record_id,) in rows]


def delete_with_derived(db: Database, ids: list[str], purge: bool, by: str = BY_USER) -> list[str]:
    waiting: list[tuple[str, str | None]] = [(each, None) for each in ids]
    gone = []
    cause = "purged" if purge else "forgotten"
    while waiting:
        record_id, because_of = waiting.pop()
        if not (row := db.execute("SELECT * FROM records WHERE id = ?", (record_id,)).fetchone()):
            continue
        if row["kind"] == Kind.MEMORY:
            why = f"its source was {cause}" if because_of else by
            audit(db, record_id, cause, why, because_of)
            if because_of:
                _hand_over(db, row)
        earlier_wordings = db.execute("SELECT id FROM records WHERE replaced_by = ?", (record_id,))
        waiting += [(each, None) for (each,) in earlier_wordings]
        waiting += [(each, record_id) for each in _quoting(db, record_id, purge)]
        db.execute("DELETE FROM sources WHERE source = ?", (record_id,))
        _mark(db, row, purge, because_of)
        delete_record(db, record_id)
        index_again(db, row["replaced_by"])
        gone.append(record_id)
        if row["kind"] == Kind.OBSERVATION:
            gone += _unlearn(db, row["session"], purge, record_id)
    return gone


def _quoting(db: Database, record_id: str, purge: bool) -> list[str]:
    """One that the user also saved goes only in a purge."""
    rows = db.execute(
        """SELECT r.id FROM sources s JOIN records r ON r.id = s.record
        WHERE s.source = ? AND s.founding AND r.kind = 'memory' AND (? OR r.origin != ?)""",
        (record_id, purge, Origin.SAVED),
    )
    return [each for (each,) in rows]


def _hand_over(db: Database, going: sqlite3.Row) -> None:
    """What was said elsewhere outlives a source: a restatement takes over, or else what it reversed."""
    others = db.execute(
        """SELECT id, id IN (SELECT other FROM audit WHERE record = :id AND action = 'replaced') AS reversed
        FROM records WHERE replaced_by = :id ORDER BY reversed, origin != :saved, seq""",
        {"id": going["id"], "saved": Origin.SAVED},
    ).fetchall()
    heir, cause = going["replaced_by"], "the memory that stood for it is gone"
    if others and not heir and not others[0]["reversed"]:
        heir = others[0]["id"]
        change_state(db, heir, State(going["state"]), cause, time.time())
        db.execute(
            """UPDATE records SET lasting = :lasting, pinned = :pinned, triggers = :triggers, guard = :guard,
            stated_at = :stated_at, count = max(1, :count - 1) WHERE id = :heir""",
            dict(going) | {"heir": heir},
        )
        db.execute(
            "INSERT OR IGNORE INTO sources SELECT ?, source, 0, time FROM sources WHERE record = ?",
            (heir, going["id"]),
        )
    if heir:
        index_again(db, heir)
        db.execute("UPDATE records SET replaced_by = ? WHERE replaced_by = ?", (heir, going["id"]))
        for each in others:
            if each["reversed"]:
                audit(db, heir, "replaced", "it took over from a memory that is gone", each["id"])
    else:
        for each in others:
            change_state(db, each["id"], State.CURRENT, "what replaced it is gone", time.time())


def _unlearn(db: Database, session: int, purge: bool, went_with: str) -> list[str]:
    """The session's episode and habits may quote it. The next consolidation makes them anew."""
    rows = db.execute(
        "SELECT * FROM records WHERE id = (SELECT episode FROM sessions WHERE id = ?)", (session,)
    )
    episodes = rows.fetchall()
    for episode in episodes:
        _mark(db, episode, purge, went_with)
        delete_record(db, episode["id"])
        db.execute("UPDATE sessions SET episode = NULL WHERE id = ?", (session,))
    db.execute("DELETE FROM habits WHERE session = ?", (session,))
    db.execute("UPDATE sessions SET unlearned = unlearned + 1 WHERE id = ?", (session,))
    return [episode["id"] for episode in episodes]


def _copies(db: Database, sessions: list[int], ids: list[str]) -> list[str]:
    listed, going = json.dumps(sessions), json.dumps(ids)
    paths = db.execute(
        "SELECT path FROM transcripts WHERE session IN (SELECT value FROM json_each(?))", (listed,)
    )
    sources = db.execute(
        """SELECT DISTINCT source FROM sources WHERE record IN (SELECT value FROM json_each(:ids))
        AND source NOT IN (SELECT value FROM json_each(:ids))""",
        {"ids": going},
    )
    return [
        *(f"the agent's transcript {path}" for (path,) in paths),
        *(f"the record {source} that it was learned from, until that is purged too" for (source,) in sources),
        *(["the transcripts and files that it was captured or imported from"] if any(sessions) else []),
        *(["events still spooled on the team's other machines"] if scalar(db, _FROM_ELSEWHERE) else []),
        "your own backups and exports, and whatever an agent or an endpoint was already sent",
    ]
