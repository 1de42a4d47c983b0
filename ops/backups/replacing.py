"""Putting another store in the place of the home's, for `restore` and `salvage`."""

import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ...config.home import Home, sync
from ...shared.model.errors import AfterwordError
from ...shared.store.database import Database, connect, transaction
from ...shared.store.drafts import copying, new_draft, publish, remove_side_files
from ...shared.store.queues import queue_all_for_index


@contextmanager
def writing(home: Home, file: Path) -> Iterator[Path]:
    """Yields a draft for `file`, and keeps purges and other copies waiting until the block ends."""
    try:
        with copying(home):
            yield new_draft(home, file)
    except sqlite3.Error as error:
        raise AfterwordError(f"{file} could not be written: {error}.") from error


def replace_store(home: Home, draft: Path, occasion: str) -> Path | None:
    """Makes the draft the store, and returns where the old one is kept. The stack must be stopped.

    The home has a whole store at every moment, and the old one is safe before the new one arrives.
    """
    with closing(connect(draft)) as db:
        with transaction(db):
            _ask_for_indexes(db)
        db.executescript("VACUUM; PRAGMA journal_mode = WAL")
    kept = _keep_copy(home, occasion) if home.database.exists() else None
    for index in (home.keyword_index, home.vector_index):
        shutil.rmtree(index, ignore_errors=True)
    remove_side_files(home.database)  # first, since SQLite would lay the old log over the new store
    sync(home.root)
    publish(draft, home.database)
    return kept


def _ask_for_indexes(db: Database) -> None:
    for undone in ("segments", "index_queue", "runs"):
        db.execute(f"DELETE FROM {undone}")
    queue_all_for_index(db)


def _keep_copy(home: Home, occasion: str) -> Path:
    """Copies the bytes, since SQLite could not copy a damaged store."""
    with suppress(sqlite3.DatabaseError), closing(connect(home.database)) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    home.backups.mkdir(mode=0o700, exist_ok=True)
    draft = new_draft(home, home.backups / time.strftime(f"before-{occasion}-%Y%m%d-%H%M%S"))
    kept = draft.with_suffix(".db")
    shutil.copyfile(home.database, draft)
    publish(draft, kept)
    if (log := Path(f"{home.database}-wal")).exists() and log.stat().st_size:
        shutil.copyfile(log, draft := new_draft(home, kept))
        publish(draft, Path(f"{kept}-wal"))
    return kept
