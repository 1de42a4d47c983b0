"""Keeping a session's stretches. They point into its turns, and hold no text of their own."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..model.stretches import StretchTurn
from .database import Database, first_column


@dataclass(frozen=True, kw_only=True)
class NewStretch:
    opener: str
    until: float
    settled: float
    turns: list[StretchTurn]
    files: dict[str, float]
    vector: bytes | None = None


def file_digest(path: str) -> bytes:
    return hashlib.blake2b(path.replace("\\", "/").removeprefix("./").encode(), digest_size=8).digest()


def replace_stretches(db: Database, session: int, stretches: Sequence[NewStretch]) -> None:
    """Stores how a session is divided now. What other sessions' stretches amend in it stays."""
    db.execute("DELETE FROM stretches WHERE opener IN (SELECT id FROM records WHERE session = ?)", (session,))
    leave_undivided(db, session)
    for each in stretches:
        insert = "INSERT INTO stretches VALUES (?, ?, ?, NULL, ?)"
        db.execute(insert, (each.opener, each.until, each.settled, each.vector))
        db.executemany(
            "INSERT OR REPLACE INTO stretch_turns VALUES (?, ?, ?, ?, ?)",
            [
                (turn.id, each.opener, turn.part, turn.weight, json.dumps(turn.passages))
                for turn in each.turns
            ],
        )
        db.executemany(
            "INSERT OR IGNORE INTO stretch_files VALUES (?, ?, ?)",
            [(file_digest(path), each.opener, weight) for path, weight in each.files.items()],
        )


def link_amendments(db: Database, links: Iterable[tuple[str, str]]) -> None:
    """Takes pairs of stretches on one subject, the earlier first. A stretch keeps its first link."""
    db.executemany("UPDATE stretches SET amends = ? WHERE opener = ? AND amends IS NULL", links)


def mark_undivided(db: Database, session: int) -> None:
    db.execute("INSERT OR IGNORE INTO undivided VALUES (?)", (session,))


def undivided_sessions(db: Database) -> list[int]:
    """Returns the sessions whose stretches are missing or out of date, oldest first."""
    query = "SELECT session FROM undivided LEFT JOIN sessions ON id = session ORDER BY active_at"
    return first_column(db, query)


def leave_undivided(db: Database, session: int) -> None:
    db.execute("DELETE FROM undivided WHERE session = ?", (session,))
