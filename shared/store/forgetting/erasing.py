"""Dropping what may still hold a text, or a vector of it, once the text has left its record."""

from ..database import Database, scalar
from ..queues import queue_for_embedding


def embed_again(db: Database, record_id: str) -> None:
    """Drops the pieces of a record whose text was changed under the same `seq`, and asks for new ones."""
    if seq := scalar(db, "SELECT seq FROM records WHERE id = ?", record_id):
        db.execute("DELETE FROM pieces WHERE seq = ?", (seq,))
        queue_for_embedding(db, seq, urgent=False)


def drop_unused_vectors(db: Database) -> None:
    db.execute("DELETE FROM embeddings WHERE id NOT IN (SELECT embedding FROM pieces)")


def drop_segments(db: Database) -> None:
    db.execute("DELETE FROM segments")


def drop_leftovers(db: Database) -> None:
    """Drops unused vectors, and the set-aside events: these are unreadable, so any may hold the text."""
    db.execute("DELETE FROM set_aside")
    drop_unused_vectors(db)
