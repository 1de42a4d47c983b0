"""Writing a fix or a routine anew from the evidence that is left, once some of it was forgotten."""

import json
import sqlite3
from collections.abc import Sequence
from typing import Any

from ...learning.fixes import Fix, fixes_in
from ...learning.fixes.routines import routine_wording
from ...model.records import FIX, Record
from ...store import memories
from ...store.database import Database, scalar
from ...store.records import get_record, observations_of, reword_record, session_id_of

FIX_TRIGGERS = 8
_SESSIONS_READ = 8


def refound(db: Database, row: sqlite3.Row, *, purge: bool) -> bool:
    """Tells whether the memory can stand on other evidence, and if so puts it in that evidence's words."""
    return _refound_fix(db, row, purge) if row["type"] == FIX else _refound_routine(db, row, purge)


def tie_to_files(db: Database, fix_id: str) -> None:
    """A fix's files were edited, so they were there. The names in an error are often ones that never were."""
    db.execute("DELETE FROM anchors WHERE record = ? AND anchor NOT LIKE 'file:%'", (fix_id,))
    db.execute("UPDATE anchors SET seen = 1 WHERE record = ?", (fix_id,))


def _refound_fix(db: Database, row: sqlite3.Row, purge: bool) -> bool:
    if not (fixes := _occurrences(db, row["id"])):
        return False
    first = fixes[0]
    sources = [first.failure, *first.changes, first.evidence]
    _rest_on(db, row, sources, {"title": first.title, "text": first.text, "files": list(first.files)}, purge)
    tie_to_files(db, row["id"])
    # Signatures and triggers hold words of the sessions too.
    db.execute("DELETE FROM signatures WHERE record = ?", (row["id"],))
    marks = {(each, row["id"]) for fix in fixes for each in fix.signatures}
    db.executemany("INSERT INTO signatures VALUES (?, ?)", marks)
    if row["triggers"] != "[]" and not _has(db, row, "triggers set", "made a guard"):
        triggers = dict.fromkeys(each for fix in fixes for each in fix.triggers)
        memories.set_triggers(db, row["id"], list(triggers)[:FIX_TRIGGERS])
    db.execute("UPDATE records SET count = max(count - 1, ?) WHERE id = ?", (len(fixes), row["id"]))
    return True


def _occurrences(db: Database, fix_id: str) -> list[Fix]:
    """Finds the fix again in the sessions that it still names, the founding one first."""
    rows = db.execute(
        """SELECT source, r.session FROM sources s JOIN records r ON r.id = source
        WHERE s.record = ? AND r.session ORDER BY founding DESC, s.time""",
        (fix_id,),
    )
    sessions = dict(rows.fetchall())
    return [
        fix
        for session in list(dict.fromkeys(sessions.values()))[:_SESSIONS_READ]
        for fix in fixes_in(list(observations_of(db, session).values()))
        if all(each.id in sessions for each in (fix.failure, *fix.changes, fix.evidence))
    ]


def _refound_routine(db: Database, row: sqlite3.Row, purge: bool) -> bool:
    learned = db.execute("SELECT text FROM versions WHERE record = ? ORDER BY rowid", (row["id"],)).fetchone()
    habits = db.execute(
        "SELECT detail FROM habits WHERE project = ? AND what = 'routine' ORDER BY rowid", (row["project"],)
    )
    details = (json.loads(detail) for (detail,) in habits)
    runs = [each for each in details if routine_wording(each["steps"])["text"] == (learned or row)["text"]]
    if not runs:
        return False
    sources = [get_record(db, source) for source in runs[-1]["sources"]]
    _rest_on(db, row, sources, routine_wording(runs[-1]["steps"]), purge)
    db.execute("UPDATE records SET count = ? WHERE id = ?", (len(runs), row["id"]))
    return True


def _rest_on(
    db: Database, row: sqlite3.Row, sources: Sequence[Record], wording: dict[str, Any], purge: bool
) -> None:
    """The user's own wording stays, unless a purge must erase the words that it was made from."""
    if purge:
        db.execute("DELETE FROM versions WHERE record = ?", (row["id"],))
    elif _has(db, row, "edited"):
        wording = {"text": row["text"]}
    first = sources[0]
    place = {"session": session_id_of(db, first.id), "ref": first.ref, "time": first.time.timestamp()}
    reword_record(db, row["id"], urgent=True, author=first.author, **place | wording)
    db.execute("UPDATE sources SET founding = 0 WHERE record = ?", (row["id"],))
    db.executemany(
        "INSERT OR REPLACE INTO sources VALUES (?, ?, 1, ?)",
        [(row["id"], source.id, source.time.timestamp()) for source in sources],
    )
    if wording["text"] != row["text"]:
        memories.set_anchors(db, row["id"], wording["text"], wording.get("files", []))


def _has(db: Database, row: sqlite3.Row, *actions: str) -> bool:
    query = "SELECT count(*) FROM audit WHERE record = ? AND action IN (SELECT value FROM json_each(?))"
    return bool(scalar(db, query, row["id"], json.dumps(actions)))
