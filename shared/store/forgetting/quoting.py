"""The observations and episodes that may quote a forgotten statement, and their earlier versions."""

import json
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ..columns import StoredRecord
from ..database import IN_LIST, Database, first_column
from ..projects import GENERAL_ID
from ..records import stored_where

_QUOTABLE = """SELECT r.id, r.type, r.project, coalesce(r.author, s.author) AS whose, r.time, r.text,
    r.left_out FROM records r LEFT JOIN sessions s ON s.id = r.session
    WHERE +r.kind IN ('observation', 'episode')"""
_TALK = "(r.tool IS NULL OR r.type = 'subagent')"


@dataclass(frozen=True, kw_only=True)
class Quotable:
    id: str
    type: str
    project: int
    whose: str | None  # its author, or else its session's
    time: float
    text: str
    left_out: str


def quotables_under(db: Database, scope: int, *, tools_too: bool) -> Iterator[Quotable]:
    """Yields the records that a scope's statements bear on. A personal scope bears only on its owner's."""
    project, owner = db.execute("SELECT project, owner FROM scopes WHERE id = ?", (scope,)).fetchone()
    rows = db.execute(
        f"""{_QUOTABLE} AND (:project = {GENERAL_ID} OR r.project = :project) AND (:tools_too OR {_TALK})
        AND (:owner IS NULL OR whose = :owner)""",
        {"project": project, "owner": owner, "tools_too": tools_too},
    )
    return (Quotable(**row) for row in rows)


def talk_among(db: Database, ids: list[str]) -> list[Quotable]:
    """Returns those of the records that a person or an agent worded, and not a tool."""
    rows = db.execute(f"{_QUOTABLE} AND {_TALK} AND r.id {IN_LIST}", (json.dumps(ids),))
    return [Quotable(**row) for row in rows]


def exchange_at(db: Database, session: int | None, when: float) -> set[str]:
    """Returns the ids of the last prompt up to that time, and of the replies before the next prompt."""
    prompts = "FROM records WHERE session = :session AND type = 'prompt'"
    rows = db.execute(
        f"""SELECT id FROM records WHERE session = :session AND type IN ('prompt', 'reply')
        AND time >= coalesce((SELECT max(time) {prompts} AND time <= :when), :when)
        AND time < coalesce((SELECT min(time) {prompts} AND time > :when), 9e99)""",
        {"session": session, "when": when},
    )
    return {each for (each,) in rows}


def episodes_over(db: Database, ids: list[str]) -> list[StoredRecord]:
    """Returns the episodes that sum up the sessions of these records."""
    episodes = f"SELECT episode FROM sessions s JOIN records o ON o.session = s.id WHERE o.id {IN_LIST}"
    return stored_where(db, f"id IN ({episodes})", json.dumps(ids))


def text_and_versions(db: Database, record_id: str) -> list[str]:
    """Returns a record's text and those of its earlier versions, each once. One that is gone has none."""
    query = "SELECT text FROM records WHERE id = ? UNION SELECT text FROM versions WHERE record = ?"
    return first_column(db, query, record_id, record_id)


def rewrite_versions(db: Database, record_id: str, rewrite: Callable[[str], str]) -> None:
    versions = db.execute("SELECT rowid, text FROM versions WHERE record = ?", (record_id,))
    for rowid, text in versions.fetchall():
        db.execute("UPDATE versions SET text = ? WHERE rowid = ?", (rewrite(text), rowid))


def delete_versions(db: Database, record_id: str, until: float = math.inf) -> int:
    """Deletes the versions that were replaced up to that time, and returns how many there were."""
    statement = "DELETE FROM versions WHERE record = ? AND replaced_at <= ?"
    return db.execute(statement, (record_id, until)).rowcount
