"""Opening the store, and transactions on it."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from ...config.home import Home
from ..errors import AfterwordError
from . import migrations

Database = sqlite3.Connection


def open_database(path: Path, *, back_up: bool = True) -> Database:
    """Creates the store, or migrates it. Only a copy can do without the backup that precedes that."""
    if not path.exists():
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    db = sqlite3.connect(path, timeout=20, isolation_level=None)
    db.row_factory = sqlite3.Row
    try:
        db.executescript(
            """PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;
            PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 16000000;"""
        )
        if migrations.version_of(db) != migrations.VERSION:
            with FileLock(f"{path}.lock", mode=0o600):
                migrations.migrate(db, Home(path.parent).backups if back_up else None)
    except BaseException as error:
        db.close()
        if isinstance(error, sqlite3.DatabaseError):
            raise AfterwordError(f"The store {path} cannot be opened: {error}.") from error
        raise
    db.execute("PRAGMA foreign_keys = ON")
    return db


@contextmanager
def transaction(db: Database, *, write: bool = True) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
    with db:
        migrations.refuse_newer(db)  # it may have been upgraded since this process opened it
        yield


@contextmanager
def savepoint(db: Database) -> Iterator[None]:
    """A step within a transaction that can fail alone."""
    db.execute("SAVEPOINT step")
    try:
        yield
    except BaseException:
        if db.in_transaction:  # a full disk has rolled everything back already
            db.execute("ROLLBACK TO step")
        raise
    finally:
        if db.in_transaction:
            db.execute("RELEASE step")


@contextmanager
def reporting_progress(db: Database, report: Callable[[], None]) -> Iterator[None]:
    """For statements that may run so long that their stage would look stalled."""
    db.set_progress_handler(report, 1_000)
    try:
        yield
    finally:
        db.set_progress_handler(None, 0)


def get_meta(db: Database, key: str) -> str | None:
    row = db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return str(row[0]) if row else None


def set_meta(db: Database, key: str, value: str) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, value))


def scalar(db: Database, query: str, *parameters: object) -> int:
    row = db.execute(query, parameters).fetchone()
    return int(row[0] or 0) if row else 0
