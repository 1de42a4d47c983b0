"""Sessions, and how far consolidation has learned from each."""

from .database import Database


def mark_unlearned(db: Database, session: int | None) -> None:
    """Counts a change to the session, so that consolidation reads it again."""
    db.execute("UPDATE sessions SET unlearned = unlearned + 1 WHERE id = ?", (session,))


def set_episode(db: Database, session: int, episode: str | None) -> None:
    db.execute("UPDATE sessions SET episode = ? WHERE id = ?", (episode, session))
