"""Backups: one SQLite file with the store, the settings and the knowledge base."""

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from ..config.home import Home
from ..producers.stores.sqlite_files import columns_of, is_sqlite, read_only
from ..shared.errors import AfterwordError, InvalidInput
from ..shared.knowledge.files import GENERAL_FOLDERS, PROJECTS_FOLDER, stamps_on_disk
from ..shared.store import migrations
from ..shared.store.database import open_database, scalar, transaction
from ..shared.store.forgetting import PURGE_KEY
from ..shared.store.queues import queue_all_for_index
from ..shared.store.restoring import forget_again
from . import processes, stack

_SIDE_FILES = ("-wal", "-shm", ".lock")


@dataclass
class Backup:
    file: str
    records: int
    files: list[str]  # the settings and the documents in it


@dataclass
class Restored:
    records: int = 0
    replaced_store: str | None = None
    # None if the replaced store could not be read, and so what it had forgotten is not known.
    still_forgotten: list[str] | None = field(default_factory=list)
    files_restored: list[str] = field(default_factory=list)
    files_kept: list[str] = field(default_factory=list)  # the home's own differ from the backup's


def back_up(home: Home, file: Path) -> Backup:
    if not home.database.exists():
        raise InvalidInput(f"There is no store in {home.root} yet.")
    if os.path.lexists(file):
        raise InvalidInput(f"{file} exists. Give another name.")
    if home.backups in file.resolve().parents:
        raise InvalidInput(f"A purge empties {home.backups}. Give a file outside it.")
    names = sorted(stamps_on_disk(home.root)) + [home.settings_file.name] * home.settings_file.exists()
    with _draft_of(file) as draft:
        with closing(open_database(home.database)) as db, closing(sqlite3.connect(draft)) as copy:
            db.backup(copy)  # in one step, so from one moment, while the workers go on writing
            copy.executescript(
                """PRAGMA journal_mode = DELETE;
                CREATE TABLE home_files (path TEXT PRIMARY KEY, content BLOB NOT NULL);"""
            )
            with copy:
                contents = ((name, (home.root / name).read_bytes()) for name in names)
                copy.executemany("INSERT INTO home_files VALUES (?, ?)", contents)
            records = scalar(copy, "SELECT count(*) FROM records")
        draft.replace(file)
    return Backup(str(file), records, names)


def check(file: Path) -> None:
    try:
        if not is_sqlite(file):
            raise InvalidInput("it is no SQLite file. An export goes to `afterword import`")
        with read_only(file) as db:
            if not (columns_of(db, "records") and columns_of(db, "identities")):
                raise InvalidInput("it is another program's database. Try `afterword import`")
            if migrations.version_of(db) > migrations.VERSION:
                raise InvalidInput("a newer Afterword wrote it. Upgrade first")
            if (verdict := db.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
                raise InvalidInput(f"it is damaged ({' '.join(verdict.split())})")
    except InvalidInput as error:
        raise InvalidInput(f"{file} cannot be restored, and nothing was changed: {error}.") from None


def restore(home: Home, file: Path) -> Restored:
    """Leaves the stack stopped. `check` the file first."""
    home.create()
    done = Restored()
    with _draft_of(home.database) as draft:
        with read_only(file) as db, closing(sqlite3.connect(draft)) as copy:
            db.backup(copy)
        with closing(open_database(draft, back_up=False)) as db, _stopped(home):
            with transaction(db):
                done.still_forgotten = _forget_again(home, db)
                files = _take_files(db)
                for undone in ("segments", "index_queue", "runs"):
                    db.execute(f"DELETE FROM {undone}")
                if done.still_forgotten:
                    db.execute("DELETE FROM set_aside")  # as a purge does: any may hold the same text
                # This is done below. The index worker would also delete the replaced store.
                db.execute("DELETE FROM meta WHERE key = ?", (PURGE_KEY,))
                queue_all_for_index(db)
            done.records = scalar(db, "SELECT count(*) FROM records")
            db.executescript("VACUUM; PRAGMA journal_mode = WAL")
            db.close()
            for index in (home.keyword_index, home.vector_index):
                shutil.rmtree(index, ignore_errors=True)
            done.replaced_store = _put_aside(home)
            draft.replace(home.database)
            _write_missing(home, files, done)
    return done


@contextmanager
def _draft_of(file: Path) -> Iterator[Path]:
    """Private, and beside the file, so that the file appears whole or not at all."""
    handle, draft = tempfile.mkstemp(dir=file.parent, prefix=f".{file.name}.")
    os.close(handle)
    try:
        yield Path(draft)
    except sqlite3.Error as error:
        raise AfterwordError(f"{file} could not be written: {error}.") from error
    finally:
        for suffix in ("", *_SIDE_FILES):
            Path(draft + suffix).unlink(missing_ok=True)


@contextmanager
def _stopped(home: Home) -> Iterator[None]:
    """Holds the lock that a start needs. A client may have started the stack just before that."""
    while True:
        stack.stop(home)
        with FileLock(home.run / "stack.lock", mode=0o600):
            if not processes.stack_processes(home):
                yield
                return


def _forget_again(home: Home, restored: sqlite3.Connection) -> list[str] | None:
    if not home.database.exists():
        return []
    # A damaged store is the usual reason for a restore.
    with suppress(AfterwordError, sqlite3.DatabaseError), closing(open_database(home.database)) as replaced:
        return forget_again(replaced, restored)
    return None


def _take_files(db: sqlite3.Connection) -> dict[str, bytes]:
    if not columns_of(db, "home_files"):  # an automatic backup, or a plain copy of a store
        return {}
    files = dict(db.execute("SELECT path, content FROM home_files").fetchall())
    db.execute("DROP TABLE home_files")
    return files


def _put_aside(home: Home) -> str | None:
    if not home.database.exists():
        return None
    home.backups.mkdir(mode=0o700, exist_ok=True)
    handle, kept = tempfile.mkstemp(".db", time.strftime("before-restore-%Y%m%d-%H%M%S-"), home.backups)
    os.close(handle)
    for suffix in ("", "-wal", "-shm"):
        with suppress(FileNotFoundError):
            os.replace(f"{home.database}{suffix}", kept + suffix)
    return kept


def _write_missing(home: Home, files: dict[str, bytes], done: Restored) -> None:
    """The user's own files are never overwritten."""
    allowed = (home.settings_file.name, *GENERAL_FOLDERS, PROJECTS_FOLDER)
    for name, content in files.items():
        parts, target = Path(name).parts, home.root / name
        if not parts or parts[0] not in allowed or ".." in parts:
            continue
        if not os.path.lexists(target):
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            target.touch(0o600)
            target.write_bytes(content)
            done.files_restored.append(name)
        elif not target.is_file() or target.read_bytes() != content:
            done.files_kept.append(name)
