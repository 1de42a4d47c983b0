"""The files and symbols that memories name, by which a memory is found to be stale."""

from collections.abc import Iterable
from dataclasses import dataclass

from .database import Database
from .records import IN_PROJECT


@dataclass(frozen=True, kw_only=True)
class Anchor:
    record: str
    name: str
    seen: bool  # whether it was ever found in a checkout
    project: int  # the memory's scope
    stale: bool  # whether the memory is marked so


def anchors_in(db: Database, project: int | None, *, only_unweighed: bool) -> list[Anchor]:
    """Returns the anchors of the current memories in a project, or with None in all."""
    query = f"""SELECT record, anchor AS name, seen, project, stale FROM anchors JOIN records ON id = record
        WHERE state = 'current' AND {IN_PROJECT} AND (unweighed OR NOT :only_unweighed)"""
    return [
        Anchor(**row) for row in db.execute(query, {"project": project, "only_unweighed": only_unweighed})
    ]


def replace_anchors(db: Database, record_id: str, names: Iterable[str]) -> None:
    db.execute("DELETE FROM anchors WHERE record = ?", (record_id,))
    db.executemany("INSERT INTO anchors VALUES (?, ?, 0)", [(record_id, name) for name in names])


def mark_seen(db: Database, record_id: str, name: str) -> None:
    db.execute("UPDATE anchors SET seen = 1 WHERE record = ? AND anchor = ?", (record_id, name))


def mark_unseen(db: Database, record_id: str) -> None:
    db.execute("UPDATE anchors SET seen = 0 WHERE record = ?", (record_id,))
