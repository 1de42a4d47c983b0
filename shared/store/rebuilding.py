"""Asking the index worker to make both indexes anew from the store."""

import time
from typing import Any

from .database import Database, scalar, set_meta
from .queues import queue_for_embedding

REBUILD_KEY = "rebuild_due"  # in `meta`, until the index worker has begun


def request_rebuild(db: Database, write: dict[str, Any]) -> dict[str, Any]:
    db.execute("DELETE FROM segments")
    if write["embed"]:
        db.execute("DELETE FROM pieces")
        db.execute("DELETE FROM embeddings")
        queue_for_embedding(db, None, urgent=False)
    set_meta(db, REBUILD_KEY, str(time.time()))
    return {"records": scalar(db, "SELECT count(*) FROM records WHERE state = 'current'")}
