"""What each session did: its checks, the files that it edited, and its sequences of commands."""

from .database import Database


def delete_habits(db: Database, session: int | None) -> None:
    db.execute("DELETE FROM habits WHERE session = ?", (session,))
