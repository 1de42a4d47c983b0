"""Only the user decides which calls a guard stops."""

from collections.abc import Iterator
from contextlib import contextmanager

from .database import Database


@contextmanager
def guards_kept(db: Database) -> Iterator[None]:
    """A restatement hands its triggers to the memory that it restates. An agent's must not widen a guard."""
    before = db.execute(
        "SELECT triggers, id FROM records WHERE triggers != '[]' AND state = 'current' AND guard"
    ).fetchall()
    yield
    db.executemany("UPDATE records SET triggers = ? WHERE id = ?", map(tuple, before))
