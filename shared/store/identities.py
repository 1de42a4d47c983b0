"""The digests of every event and write seen so far. One whose record is gone is that record's tombstone."""

from collections.abc import Iterable
from dataclasses import dataclass

from .database import Database, scalar


@dataclass(frozen=True, kw_only=True)
class Sighting:
    """The record that a key stands for in one project."""

    project: int
    record: str
    time: float | None  # the record's, or None if that is gone


def claim(db: Database, key: bytes, project: int, record_id: str) -> bool:
    """Notes what a key stands for in a project. Returns False if the project has seen that key before."""
    insert = "INSERT OR IGNORE INTO identities VALUES (?, ?, ?)"
    return db.execute(insert, (key, project, record_id)).rowcount > 0


def sightings_of(db: Database, key: bytes) -> list[Sighting]:
    """Returns what the key stands for in each project that has seen it, with the tombstones last."""
    query = """SELECT i.project, i.record, r.time FROM identities i LEFT JOIN records r ON r.id = i.record
        WHERE i.key = ? ORDER BY r.seq IS NULL"""
    return [Sighting(**row) for row in db.execute(query, (key,))]


def gone_among(db: Database, keys: Iterable[bytes]) -> set[bytes]:
    """Returns those of the keys that are tombstones, in whichever project."""
    query = """SELECT 1 FROM identities WHERE key = ?
        AND NOT EXISTS (SELECT 1 FROM records WHERE id = identities.record)"""
    return {key for key in keys if db.execute(query, (key,)).fetchone()}


def has_key_with_prefix(db: Database, prefix: bytes) -> bool:
    query = "SELECT EXISTS (SELECT 1 FROM identities WHERE key BETWEEN ? AND ?)"
    return bool(scalar(db, query, prefix, prefix + b"\xff" * 16))


def occurrences_of(db: Database, key: bytes) -> int:
    """Returns how often one channel has delivered the same words in a session."""
    return scalar(db, "SELECT count FROM occurrences WHERE key = ?", key)


def set_occurrences(db: Database, key: bytes, count: int) -> None:
    db.execute("INSERT OR REPLACE INTO occurrences VALUES (?, ?)", (key, count))
