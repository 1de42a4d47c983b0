"""What happened around a record, and how failures and their fixes are linked."""

import sqlite3

from .database import Database, first_column

MAX_FIX_EDITS = 5


def seqs_around(db: Database, seq: int, count: int) -> list[int]:
    """Returns a record with up to `count` on each side: in its document, its session or else its project."""
    beside = """SELECT r.seq FROM records middle JOIN sections own ON own.record = middle.id
        JOIN sections other ON other.document = own.document JOIN records r ON r.id = other.record
        WHERE middle.seq = ? AND abs(other.position - own.position) <= ? ORDER BY other.position"""
    if sections := first_column(db, beside, seq, count):
        return sections
    record = db.execute("SELECT session, project, time FROM records WHERE seq = ?", (seq,)).fetchone()
    column = "session" if record["session"] else "project"
    sides = [
        db.execute(
            f"""SELECT seq FROM records WHERE {column} = ? AND (+kind = 'observation' OR session IS NULL)
            AND (time, seq) {comparison} (?, ?)
            ORDER BY time {direction}, seq {direction} LIMIT ?""",
            (record[column], record["time"], seq, count),
        ).fetchall()
        for comparison, direction in (("<", "DESC"), (">", "ASC"))
    ]
    return [row[0] for row in reversed(sides[0])] + [seq] + [row[0] for row in sides[1]]


def fix_links(db: Database, seq: int) -> list[int]:
    """Returns a failed command's next pass and the last edits before that or, for a pass, the reverse."""
    run = db.execute(
        "SELECT seq, session, time, action, outcome, type FROM records WHERE seq = ?", (seq,)
    ).fetchone()
    if not run or run["type"] != "command" or run["outcome"] not in ("failure", "success"):
        return []
    same_action = "SELECT seq, time, outcome FROM records WHERE session = ? AND action = ? AND (time, seq)"
    key = (run["session"], run["action"], run["time"], run["seq"])
    if run["outcome"] == "failure":
        passed = db.execute(
            f"{same_action} > (?, ?) AND outcome = 'success' ORDER BY time, seq", key
        ).fetchone()
        return [*_edits_between(db, run["session"], run, passed), passed["seq"]] if passed else []
    last = db.execute(f"{same_action} < (?, ?) ORDER BY time DESC, seq DESC", key).fetchone()
    if last and last["outcome"] == "failure":
        return [last["seq"], *_edits_between(db, run["session"], last, run)]
    return []


def _edits_between(db: Database, session: int, first: sqlite3.Row, last: sqlite3.Row) -> list[int]:
    rows = db.execute(
        """SELECT seq FROM records WHERE session = ? AND type = 'file_edit' AND outcome = 'success'
        AND (time, seq) > (?, ?) AND (time, seq) < (?, ?) ORDER BY time DESC, seq DESC LIMIT ?""",
        (session, first["time"], first["seq"], last["time"], last["seq"], MAX_FIX_EDITS),
    )
    return [seq for (seq,) in rows][::-1]
