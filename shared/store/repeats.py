"""Calls that were folded into the record of an earlier one, which did the same and gave the same result."""

import json
from dataclasses import astuple, dataclass

from .database import Database, scalar
from .records import insert_record


@dataclass(frozen=True, kw_only=True)
class FoldedCall:
    """A call that has no record of its own, and is counted in `record`."""

    record: str
    session: int
    time: float
    ref: str | None
    own_id: str  # its id, should it have to be unfolded


def repeats_in(db: Database, session: int) -> list[FoldedCall]:
    return [FoldedCall(**row) for row in db.execute("SELECT * FROM repeats WHERE session = ?", (session,))]


def same_last_run(db: Database, session: int, action: bytes, result: bytes | None, when: float) -> str | None:
    """Returns the record of the action's last run, if it gave this result and nothing was edited since."""
    last = db.execute(
        """SELECT id, seq, time, result FROM records WHERE session = ? AND action = ? AND time <= ?
        ORDER BY time DESC, seq DESC LIMIT 1""",
        (session, action, when),
    ).fetchone()
    if not last or last["result"] != result:
        return None
    edits = """SELECT count(*) FROM records WHERE session = ? AND type = 'file_edit' AND outcome = 'success'
        AND time BETWEEN ? AND ? AND (time, seq) > (?, ?)"""
    return None if scalar(db, edits, session, last["time"], when, last["time"], last["seq"]) else last["id"]


def fold(db: Database, repeat: FoldedCall) -> None:
    db.execute("UPDATE records SET count = count + 1 WHERE id = ?", (repeat.record,))
    db.execute("INSERT INTO repeats VALUES (?, ?, ?, ?, ?)", astuple(repeat))


def unfold_across(db: Database, session: int, when: float, action: bytes | None, *, urgent: bool) -> None:
    """Splits each record whose folded calls straddle that moment: those of one action, or with None all."""
    if not scalar(db, "SELECT EXISTS (SELECT 1 FROM repeats WHERE session = ? AND time > ?)", session, when):
        return  # as nearly always, and this is much quicker to find out
    straddling = db.execute(
        """SELECT * FROM records WHERE time <= :at AND (:action IS NULL OR action = :action) AND id IN
        (SELECT record FROM repeats WHERE session = :session AND time > :at)""",
        {"session": session, "at": when, "action": action},
    )
    for row in straddling.fetchall():
        query = "SELECT rowid, * FROM repeats WHERE record = ? AND time > ? ORDER BY time"
        later = db.execute(query, (row["id"], when)).fetchall()
        first, copy = later[0], dict(row)
        copy |= {"id": first["own_id"], "time": first["time"], "ref": first["ref"], "count": len(later)}
        copy |= {"files": json.loads(row["files"]), "metadata": {}, "triggers": [], "seq": None}
        insert_record(db, urgent=urgent, **copy)
        db.execute("DELETE FROM repeats WHERE rowid = ?", (first["rowid"],))
        db.execute(
            "UPDATE repeats SET record = ? WHERE record = ? AND time > ?", (copy["id"], row["id"], when)
        )
        db.execute("UPDATE records SET count = count - ? WHERE id = ?", (len(later), row["id"]))
