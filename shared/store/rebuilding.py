"""Asking the index worker to make both indexes anew from the store."""

import time

from .database import Database, scalar, set_meta
from .queues import queue_for_embedding

REBUILD_KEY = "rebuild_due"  # in `meta`, until the index worker has begun


def request_rebuild(db: Database, *, embed: bool) -> int:
    """Notes that both indexes are due, and returns how many records they will hold."""
    db.execute("DELETE FROM segments")
    if embed:
        db.execute("DELETE FROM pieces")
        db.execute("DELETE FROM embeddings")
        queue_for_embedding(db, None, urgent=False)
    set_meta(db, REBUILD_KEY, str(time.time()))
    return scalar(db, "SELECT count(*) FROM records WHERE state = 'current'")
