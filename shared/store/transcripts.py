"""Which transcripts belong to live sessions, and how far each has been read."""

import time
from dataclasses import dataclass
from typing import Protocol

from .database import Database, scalar


@dataclass(frozen=True)
class Transcript:
    """An agent's own file of a session, and how far it has been read."""

    path: str  # for a session in the agent's database, `FILE/SESSION`
    agent: str
    project: str | None
    resume_at: int = 0
    size_read: int = 0
    due: int = 0  # turns that ended since it was last read


class TranscriptLedger(Protocol):
    """The list of transcripts: in the store or, on a machine that has none, in a file of the relay's."""

    def due(self) -> list[Transcript]: ...

    def seen_since(self, since: float) -> list[Transcript]: ...

    def companion(self, path: str, of: Transcript) -> Transcript:
        """Returns a subagent's transcript, and lists it if no hook has named it."""

    def mark_read(self, transcript: Transcript, *, resume_at: int, size: int) -> None:
        """Notes how far a transcript was read. A turn that ended meanwhile leaves it due."""


def note_transcript(db: Database, path: str, session: int, *, due: bool) -> None:
    db.execute(
        """INSERT INTO transcripts (path, session, due, seen_at) VALUES (?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET due = due + excluded.due, seen_at = excluded.seen_at""",
        (path, session, due, time.time()),
    )


def count_due(db: Database) -> int:
    return scalar(db, "SELECT count(*) FROM transcripts WHERE due > 0")


def leave_to_relay(db: Database) -> None:
    """Marks no transcript as due, since a store on a shared Redis reads no file that an event names."""
    db.execute("UPDATE transcripts SET due = 0 WHERE due > 0")


class StoredLedger:
    """The `TranscriptLedger` of a machine that has the store."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def due(self) -> list[Transcript]:
        return self._where("due > 0")

    def seen_since(self, since: float) -> list[Transcript]:
        return self._where("seen_at >= ?", since)

    def companion(self, path: str, of: Transcript) -> Transcript:
        self._db.execute(
            """INSERT OR IGNORE INTO transcripts (path, session, seen_at)
            SELECT ?, session, ? FROM transcripts WHERE path = ?""",
            (path, time.time(), of.path),
        )
        # The session may have been forgotten meanwhile.
        return next(iter(self._where("path = ?", path)), Transcript(path, of.agent, of.project))

    def mark_read(self, transcript: Transcript, *, resume_at: int, size: int) -> None:
        self._db.execute(
            "UPDATE transcripts SET resume_at = ?, size_read = ?, due = max(0, due - ?) WHERE path = ?",
            (resume_at, size, transcript.due, transcript.path),
        )

    def _where(self, condition: str, *parameters: object) -> list[Transcript]:
        rows = self._db.execute(
            f"""SELECT path, agent, projects.name, resume_at, size_read, due FROM transcripts
            JOIN sessions ON sessions.id = session JOIN projects ON projects.id = project
            WHERE {condition}""",
            parameters,
        )
        return [Transcript(*row) for row in rows]
