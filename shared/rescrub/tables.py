"""What a rescrub changes in each table that holds text. It reads only columns that every format has.

A record is changed where it stands, under its own `seq`, so that it keeps its place in its session and is
not learned from again. Both indexes are built anew afterwards.
"""

import json
import sqlite3
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..model import identity
from ..model.errors import WRONG_SHAPE
from ..model.events import Event
from ..model.records import Kind
from ..model.stages import Stage
from ..scrub import Scrubber
from ..store.database import Database
from .reach import Source, session_place
from .sweeper import Sweeper

_JSON_COLUMNS = ("files", "metadata", "triggers")


class Edit(NamedTuple):
    statement: str
    parameters: tuple[object, ...]
    counts: bool = True  # as a secret's removal, and not as a mere precaution


def record_edits(db: Database, row: sqlite3.Row, sweeper: Sweeper) -> Iterator[Edit]:
    record_id = row["id"]
    sources = [] if row["kind"] == Kind.OBSERVATION else _values(db, "source", "sources", record_id)
    record = dict(row) | {column: json.loads(row[column]) for column in _JSON_COLUMNS}
    found_before = len(sweeper.found)
    if changes := sweeper.record(record, sources):
        counts = changes.keys() != {"left_out"} or len(sweeper.found) > found_before
        columns = {
            column: json.dumps(value, ensure_ascii=False) if column in _JSON_COLUMNS else value
            for column, value in changes.items()
        } | ({"chars": len(changes["text"])} if "text" in changes else {})
        assignments = ", ".join(f"{column} = ?" for column in columns)
        yield Edit(f"UPDATE records SET {assignments} WHERE id = ?", (*columns.values(), record_id), counts)
    own = [record_id, *sources, session_place(row["session"])]
    for before in _values(db, "text", "versions", record_id):
        if (after := sweeper.text(before, own, was_said=True)) != before:
            yield Edit(
                "UPDATE versions SET text = ? WHERE record = ? AND text = ?", (after, record_id, before)
            )
    for before in _values(db, "evidence", "ratings", record_id, "AND NOT inferred"):
        if (after := sweeper.text(before, own, was_said=True)) != before:
            statement = "UPDATE ratings SET evidence = ? WHERE record = ? AND evidence = ?"
            yield Edit(statement, (after, record_id, before))
    if row["kind"] == Kind.MEMORY:
        # With a marker in it, neither would match anything again.
        for table, column in (("anchors", "anchor"), ("signatures", "signature")):
            for before in _values(db, column, table, record_id):
                if sweeper.text(before, own) != before:
                    yield Edit(f"DELETE FROM {table} WHERE record = ? AND {column} = ?", (record_id, before))


def habit_edits(db: Database, row: sqlite3.Row, sweeper: Sweeper) -> Iterator[Edit]:
    detail = json.loads(row["detail"])
    swept = sweeper.habit(row["value"], detail, row["session"])
    value, after = swept["value"], swept["detail"]
    if (value, after) == (row["value"], detail):
        return
    yield Edit(
        "UPDATE habits SET value = ?, detail = ? WHERE rowid = ?", (value, json.dumps(after), row["at"])
    )
    if row["what"] == "routine":
        # A routine's memory is known by its commands, and must not be learned again under the new ones.
        project = dict(db.execute("SELECT * FROM projects WHERE id = ?", (row["project"],)).fetchone())
        name = project.get("first_name") or project["name"]
        old, new = (
            identity.digest(identity.record_id("routine", name, key)) for key in (row["value"], value)
        )
        yield Edit(
            "INSERT OR IGNORE INTO identities SELECT ?, project, record FROM identities WHERE key = ?",
            (new, old),
        )


def set_aside_edits(db: Database, row: sqlite3.Row, sweeper: Sweeper) -> Iterator[Edit]:
    payload, reason = row["payload"], sweeper.text(row["reason"], ())
    if sweeper.scrubber:
        payload = _scrubbed_payload(row, sweeper.scrubber)
        sweeper.note(row["payload"], payload, Source())
    if ((payload := sweeper.known.remove_from(payload)), reason) != (row["payload"], row["reason"]):
        yield Edit(
            "UPDATE set_aside SET payload = ?, reason = ? WHERE key = ?", (payload, reason, row["key"])
        )


def receipt_edits(db: Database, row: sqlite3.Row, sweeper: Sweeper) -> Iterator[Edit]:
    """A receipt that is not sent yet quotes its record."""
    if row["reply"]:
        reply = json.loads(row["reply"])
        record = reply.get("record") or {}
        if (after := sweeper.without_known(reply, [record.get("id", "")])) != reply:
            yield Edit("UPDATE index_queue SET reply = ? WHERE id = ?", (json.dumps(after), row["id"]))


EDITS_OF: dict[str, Callable[[Database, sqlite3.Row, Sweeper], Iterator[Edit]]] = {
    "records": record_edits,
    "habits": habit_edits,
    "set_aside": set_aside_edits,
    "index_queue": receipt_edits,
}


def _scrubbed_payload(row: sqlite3.Row, scrubber: Scrubber) -> str:
    """An event that could not be stored stays one, so that it can still be retried."""
    if row["stage"] == Stage.DEDUP:
        try:
            event = Event.from_wire(json.loads(row["payload"]))
            scrubbed = scrubber.event(event)
            return str(row["payload"]) if scrubbed == event else json.dumps(scrubbed.to_wire())
        except WRONG_SHAPE:
            pass
    return scrubber.unparsed(row["payload"])


def _values(db: Database, column: str, table: str, record_id: str, condition: str = "") -> list[Any]:
    rows = db.execute(f"SELECT {column} FROM {table} WHERE record = ? {condition}", (record_id,))
    return [value for (value,) in rows]
