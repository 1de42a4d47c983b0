"""Which transcripts belong to live sessions, and how far each has been read."""

import time
from dataclasses import dataclass

from .database import Database


@dataclass(frozen=True)
class Transcript:
    path: str
    session: int
    agent: str
    project: str
    resume_at: int
    size_read: int
    due: int


_SELECT = """SELECT path, session, agent, projects.name, resume_at, size_read, due FROM transcripts
    JOIN sessions ON sessions.id = session JOIN projects ON projects.id = project"""


def note_transcript(db: Database, path: str, session: int, *, due: bool) -> None:
    db.execute(
        """INSERT INTO transcripts (path, session, due, seen_at) VALUES (?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET due = due + excluded.due, seen_at = excluded.seen_at""",
        (path, session, due, time.time()),
    )


def note_companion(db: Database, path: str, session: int) -> Transcript:
    """A subagent's transcript, which no hook may have named."""
    db.execute(
        "INSERT OR IGNORE INTO transcripts (path, session, seen_at) VALUES (?, ?, ?)",
        (path, session, time.time()),
    )
    return Transcript(*db.execute(f"{_SELECT} WHERE path = ?", (path,)).fetchone())


def due_transcripts(db: Database) -> list[Transcript]:
    return [Transcript(*row) for row in db.execute(f"{_SELECT} WHERE due > 0")]


def transcripts_seen_since(db: Database, since: float) -> list[Transcript]:
    return [Transcript(*row) for row in db.execute(f"{_SELECT} WHERE seen_at >= ?", (since,))]


def mark_read(db: Database, transcript: Transcript, *, resume_at: int, size: int) -> None:
    """A turn that ended during the read leaves the transcript due."""
    db.execute(
        "UPDATE transcripts SET resume_at = ?, size_read = ?, due = max(0, due - ?) WHERE path = ?",
        (resume_at, size, transcript.due, transcript.path),
    )
