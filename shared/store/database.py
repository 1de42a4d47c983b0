"""Opening the store, and transactions on it."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from filelock import FileLock

from ...config.home import Home
from ..model.errors import AfterwordError
from . import migrations
from .damage import damaged, fault_in, naming_damage, note_whole
from .requirements import require_sqlite

Database = sqlite3.Connection

IN_LIST = "IN (SELECT value FROM json_each(?))"  # its parameter is a JSON array


class _FileConnection(sqlite3.Connection):
    """A connection that knows its file, which SQLite may not tell once that is damaged."""

    file: Path


def connect(path: Path) -> Database:
    """Opens a store of any format as it is. Foreign keys are off."""
    require_sqlite()
    db = sqlite3.connect(path, timeout=20, isolation_level=None, factory=_FileConnection)
    db.file, db.row_factory = path, sqlite3.Row
    try:
        # On macOS, only `fullfsync` makes a commit outlast a power cut.
        db.executescript(
            """PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON;
            PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 16000000;"""
        )
    except BaseException:
        db.close()
        raise
    return db


def open_database(path: Path, *, back_up: bool = True) -> Database:
    """Opens the store, which it first creates or migrates. Only a copy may skip a migration's backup."""
    require_sqlite()
    if path.exists():
        _refuse_emptied(path)
    else:
        if path == (home := Home(path.parent)).database:
            shutil.rmtree(home.keyword_index, ignore_errors=True)  # it was made from another store
            note_whole(path)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    try:
        with naming_damage(path), ExitStack() as on_failure:
            db = on_failure.enter_context(closing(connect(path)))
            if migrations.version_of(db) != migrations.VERSION:
                with FileLock(f"{path}.lock", mode=0o600):
                    migrations.migrate(db, Home(path.parent).backups if back_up else None)
            db.execute("PRAGMA foreign_keys = ON")
            on_failure.pop_all()
    except sqlite3.DatabaseError as error:
        raise AfterwordError(f"The store {path} cannot be opened: {error}.") from error
    return db


def check_store(path: Path) -> None:
    """Reads every page of the store, and raises `StoreDamaged` if one is wrong."""
    require_sqlite()
    if not path.exists():
        return
    _refuse_emptied(path)
    with naming_damage(path), closing(connect(path)) as db:
        if fault := fault_in(db):
            raise damaged(path, fault)
    note_whole(path)


def _refuse_emptied(path: Path) -> None:
    # SQLite takes a file that was cut to nothing for a new store, but a new one has no index yet.
    home = Home(path.parent)
    if path == home.database and not path.stat().st_size and home.keyword_index.exists():
        raise damaged(path, "its file is empty")


def file_of(db: Database) -> Path | None:
    """Returns the store's file, or None for a copy in memory."""
    return db.file if isinstance(db, _FileConnection) else None


def _naming_damage_of(db: Database) -> AbstractContextManager[None]:
    # Damage in a copy in memory is left to whoever opened the store that it came from.
    return naming_damage(file) if (file := file_of(db)) else nullcontext()


@contextmanager
def transaction(db: Database, *, write: bool = True) -> Iterator[None]:
    with _naming_damage_of(db):
        db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        with db:
            migrations.refuse_newer(db)  # it may have been upgraded since this process opened it
            yield


@contextmanager
def savepoint(db: Database, *, undo: bool = False) -> Iterator[None]:
    """Makes the block a step that can fail without ending its transaction. `undo` takes it back anyway."""
    with _naming_damage_of(db):
        db.execute("SAVEPOINT step")
        try:
            yield
        except BaseException:
            undo = True
            raise
        finally:
            if db.in_transaction:  # a full disk has rolled everything back already
                if undo:
                    db.execute("ROLLBACK TO step")
                db.execute("RELEASE step")


@contextmanager
def without_triggers(db: Database) -> Iterator[None]:
    """Lets a part of a transaction write rows just as they are."""
    triggers = db.execute("SELECT name, sql FROM sqlite_schema WHERE type = 'trigger'").fetchall()
    for name, _ in triggers:
        db.execute(f"DROP TRIGGER {name}")
    yield
    for _, definition in triggers:
        db.execute(definition)


@contextmanager
def reporting_progress(db: Database, report: Callable[[], None]) -> Iterator[None]:
    """Calls `report` often while statements run, so that a long one does not make its stage look stalled."""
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


def delete_meta(db: Database, *keys: str) -> None:
    db.executemany("DELETE FROM meta WHERE key = ?", [(key,) for key in keys])


def delete_meta_if(db: Database, key: str, value: str) -> None:
    """Deletes a key unless it has been given another value since."""
    db.execute("DELETE FROM meta WHERE key = ? AND value = ?", (key, value))


def vacuum(db: Database) -> None:
    db.execute("VACUUM")


def empty_log(db: Database) -> bool:
    """Moves the write-ahead log into the store. Returns False if a reader kept it from being emptied."""
    return not scalar(db, "PRAGMA wal_checkpoint(TRUNCATE)")


def scalar(db: Database, query: str, *parameters: object) -> int:
    """Returns the first value of the query's first row as a number, and 0 for NULL or no row."""
    row = db.execute(query, parameters).fetchone()
    return int(row[0] or 0) if row else 0


def shrink_memory(db: Database) -> None:
    db.execute("PRAGMA shrink_memory")


def first_column(db: Database, query: str, *parameters: object) -> list[Any]:
    """Returns the value of each row of a query that selects one column."""
    return [value for (value,) in db.execute(query, parameters)]
