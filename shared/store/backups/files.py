"""Copying a store to a file or into memory, and the table in which a backup holds the home's own files."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

from ..database import Database, connect, scalar, transaction
from ..queues import queue_all_for_index


def copy_to(db: Database, file: Path) -> None:
    """Copies the store in one step, so from one moment, while others may go on writing to it."""
    with closing(connect(file)) as copy:
        db.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")


def copy_in_memory(db: Database) -> Database:
    copy = sqlite3.connect(":memory:", isolation_level=None)
    db.backup(copy)
    copy.row_factory = sqlite3.Row
    copy.execute("PRAGMA foreign_keys = ON")
    return copy


def count_records(db: Database) -> int:
    return scalar(db, "SELECT count(*) FROM records")


def add_home_files(backup: Database, contents: Iterable[tuple[str, bytes]]) -> None:
    backup.execute("CREATE TABLE home_files (path TEXT PRIMARY KEY, content BLOB NOT NULL)")
    backup.executemany("INSERT INTO home_files VALUES (?, ?)", contents)


def take_home_files(backup: Database) -> dict[str, bytes]:
    """Removes the files and returns them by path. An automatic backup or a plain copy has none."""
    if not scalar(backup, "SELECT count(*) FROM pragma_table_info('home_files')"):
        return {}
    files = dict(backup.execute("SELECT path, content FROM home_files").fetchall())
    backup.execute("DROP TABLE home_files")
    return files


def prepare_as_store(file: Path) -> None:
    """Makes a copy ready to be a home's store: compact, with no stale work, and due to be indexed."""
    with closing(connect(file)) as db:
        with transaction(db):
            for stale in ("segments", "index_queue", "runs"):
                db.execute(f"DELETE FROM {stale}")
            queue_all_for_index(db)
        db.executescript("VACUUM; PRAGMA journal_mode = WAL")


def try_to_empty_log(file: Path) -> None:
    """Moves the commits in a store's log into its file, unless damage prevents that."""
    with suppress(sqlite3.DatabaseError), closing(connect(file)) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
