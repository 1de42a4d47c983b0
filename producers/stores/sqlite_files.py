"""Opening another program's SQLite file so that nothing beside it or in it changes."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ...shared.errors import InvalidInput

_MAGIC = b"SQLite format 3\0"


def is_sqlite(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


@contextmanager
def read_only(path: Path) -> Iterator[sqlite3.Connection]:
    """`mode=ro` alone would make a -wal and a -shm file, and `immutable` would miss what is in the log."""
    path = path.resolve()
    has_log = Path(f"{path}-wal").exists()
    options = "mode=ro&vfs=unix-none" if has_log else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?{options}", uri=True)) as db:
            db.row_factory = sqlite3.Row
            db.text_factory = lambda raw: raw.decode(errors="replace")
            # This keeps the log's index in memory. With that VFS it takes no lock.
            db.execute("PRAGMA locking_mode = EXCLUSIVE")
            yield db
    except sqlite3.DatabaseError as error:
        raise InvalidInput(
            f"SQLite cannot read it ({error}); if a program is writing to it, stop that and try again"
        ) from None


def columns_of(db: sqlite3.Connection, table: str) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))}


def rows_of(db: sqlite3.Connection, table: str) -> Iterator[dict[str, Any]]:
    """None if the table is missing, as in an older version."""
    if columns_of(db, table):
        yield from map(dict, db.execute(f"SELECT * FROM {table}"))
