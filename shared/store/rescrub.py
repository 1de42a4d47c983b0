"""Reading and changing each stored text for a rescrub. It uses only columns that every format has.

A record is changed in place, under its own `seq`, so that it keeps its position in its session and is not
learned from again. Both indexes are built anew afterwards.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, fields
from enum import Enum
from typing import Any

from . import migrations
from .database import Database, first_column, scalar

FORMAT_WITH_BRANCHES = 4

_JSON = ("files", "metadata", "triggers", "detail")


@dataclass(frozen=True, kw_only=True)
class RecordTexts:
    """A record's texts, and what tells how to read them. An export's record has the same fields."""

    id: str
    kind: str
    type: str
    origin: str | None
    session: object
    tool: str | None
    outcome: str | None
    text: str
    title: str | None
    command: str | None
    speaker: str | None
    left_out: str
    files: list[str] | None
    triggers: list[str]
    metadata: dict[str, Any]
    action: object  # this and `result` are digests of the text
    result: object


@dataclass(frozen=True, kw_only=True)
class HabitTexts:
    project: int
    session: int
    what: str
    value: str
    detail: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class SetAsideTexts:
    stage: str
    reason: str
    payload: str


@dataclass(frozen=True, kw_only=True)
class ReceiptTexts:
    reply: str | None


Texts = RecordTexts | HabitTexts | SetAsideTexts | ReceiptTexts

# A rescrub's stored progress counts on this order.
TABLES: dict[type[Texts], str] = {
    RecordTexts: "records",
    HabitTexts: "habits",
    SetAsideTexts: "set_aside",
    ReceiptTexts: "index_queue",
}


class Attached(Enum):
    """The texts that other tables hold for a record, each as its table and its column."""

    VERSION = "versions", "text"
    EVIDENCE = "ratings", "evidence"
    ANCHOR = "anchors", "anchor"
    SIGNATURE = "signatures", "signature"
    PATH = "commit_files", "path"  # only a commit has these two, so only a format that has their table
    EARLIER_PATH = "commit_files", "earlier_path"


def texts_from(db: Database, shape: type[Texts], first: int, limit: int) -> dict[int, Texts]:
    """Returns the rows of the shape's table by row id, in order, starting at the row id `first`."""
    names = [each.name for each in fields(shape)]
    query = f"SELECT rowid, {', '.join(names)} FROM {TABLES[shape]} WHERE rowid >= ? ORDER BY rowid LIMIT ?"
    return {
        row[0]: shape(**{name: json.loads(row[name]) if name in _JSON else row[name] for name in names})
        for row in db.execute(query, (first, limit))
    }


def save_texts(db: Database, rowid: int, before: Texts, after: Texts) -> None:
    """Writes the columns in which the two differ."""
    changed = {
        name: json.dumps(value, ensure_ascii=name == "detail") if name in _JSON else value
        for name, value in vars(after).items()
        if value != getattr(before, name)
    }
    if "text" in changed:
        changed["chars"] = len(changed["text"])
    assignments = ", ".join(f"{name} = ?" for name in changed)
    db.execute(f"UPDATE {TABLES[type(after)]} SET {assignments} WHERE rowid = ?", (*changed.values(), rowid))


def attached_texts(db: Database, what: Attached, record_id: str) -> list[str]:
    table, column = what.value
    stated = "AND NOT inferred" if what is Attached.EVIDENCE else ""  # an inferred rating's evidence is an id
    return first_column(
        db, f"SELECT {column} FROM {table} WHERE record = ? AND {column} NOTNULL {stated}", record_id
    )


def replace_attached(db: Database, what: Attached, record_id: str, before: str, after: str) -> None:
    table, column = what.value
    statement = f"UPDATE OR REPLACE {table} SET {column} = ? WHERE record = ? AND {column} = ?"
    db.execute(statement, (after, record_id, before))


def delete_attached(db: Database, what: Attached, record_id: str, text: str) -> None:
    table, column = what.value
    db.execute(f"DELETE FROM {table} WHERE record = ? AND {column} = ?", (record_id, text))


def rewrite_branches(db: Database, rewrite: Callable[[str], str]) -> None:
    if migrations.version_of(db) >= FORMAT_WITH_BRANCHES:
        for branch in first_column(db, "SELECT DISTINCT branch FROM sessions WHERE branch NOTNULL"):
            if (rewritten := rewrite(branch)) != branch:
                db.execute("UPDATE sessions SET branch = ? WHERE branch = ?", (rewritten, branch))


def first_name_in_any_format(db: Database, project: int) -> str:
    row = dict(db.execute("SELECT * FROM projects WHERE id = ?", (project,)).fetchone())
    return str(row.get("first_name") or row["name"])


def copy_identity(db: Database, old: bytes, new: bytes) -> None:
    """Lets a second key name whatever the first one names."""
    statement = "INSERT OR IGNORE INTO identities SELECT ?, project, record FROM identities WHERE key = ?"
    db.execute(statement, (new, old))


def was_ever_used(db: Database) -> bool:
    tables = ("records", "removals", "set_aside")  # an index may still hold the words of a removed record
    return any(scalar(db, f"SELECT EXISTS (SELECT 1 FROM {table})") for table in tables)


def meta_with_prefix(db: Database, prefix: str) -> dict[str, str]:
    return dict(db.execute("SELECT key, value FROM meta WHERE key GLOB ?", (f"{prefix}*",)).fetchall())
