"""Dropping what may still hold a text, or a vector of it, or bring it back, once it has left its record."""

import json
import time

from ..database import IN_LIST, Database, scalar


def close_sessions(db: Database, sessions: list[int], until: float) -> None:
    """Keeps the sessions' events up to that time out of the store."""
    listed = json.dumps(sessions)
    db.execute(f"UPDATE sessions SET forgotten_at = ?, branch = NULL WHERE id {IN_LIST}", (until, listed))
    db.execute(f"UPDATE commits SET made_in = NULL WHERE made_in {IN_LIST}", (listed,))
    for table in ("transcripts", "habits"):
        db.execute(f"DELETE FROM {table} WHERE session {IN_LIST}", (listed,))


def replace_stale_receipts(db: Database, reply: str) -> None:
    """Puts `reply` in the place of each unsent receipt that quotes a text which its record no longer has."""
    db.execute(
        """UPDATE index_queue SET reply = ? WHERE reply IS NOT NULL AND EXISTS
        (SELECT 1 FROM json_tree(reply) node WHERE node.key = 'text' AND node.atom != ''
        AND NOT instr(node.path, 'metadata') AND NOT EXISTS
        (SELECT 1 FROM records r WHERE r.id = json_extract(reply, node.path || '.id')
        AND (r.text = node.atom OR node.atom IN (SELECT text FROM versions WHERE record = r.id))))""",
        (reply,),
    )


def embed_again(db: Database, record_id: str) -> None:
    """Drops the chunks of a record whose text was changed under the same `seq`, and asks for new ones.

    The store may be a backup, so this uses only what every format has.
    """
    if seq := scalar(db, "SELECT seq FROM records WHERE id = ?", record_id):
        db.execute("DELETE FROM pieces WHERE seq = ?", (seq,))
        db.execute(
            """INSERT OR IGNORE INTO embed_queue (seq, urgent, queued_at) SELECT seq, 0, ? FROM records
            WHERE seq = ? AND state IN ('current', 'candidate')""",
            (time.time(), seq),
        )


def drop_unused_vectors(db: Database) -> None:
    db.execute("DELETE FROM embeddings WHERE id NOT IN (SELECT embedding FROM pieces)")


def drop_segments(db: Database) -> None:
    db.execute("DELETE FROM segments")


def drop_leftovers(db: Database) -> None:
    """Drops unused vectors, and the set-aside events: these are unreadable, so any may hold the text."""
    db.execute("DELETE FROM set_aside")
    drop_unused_vectors(db)
