"""Putting another store in the place of the home's, for `restore` and `salvage`."""

import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...config.home import Home, sync
from ...shared.model.errors import AfterwordError
from ...shared.store.backups.drafts import copying, new_draft, publish, remove_side_files
from ...shared.store.backups.files import prepare_as_store, try_to_empty_log


@contextmanager
def writing(home: Home, file: Path) -> Iterator[Path]:
    """Yields a draft for `file`, and keeps purges and other copies waiting until the block ends."""
    try:
        with copying(home):
            yield new_draft(home, file)
    except sqlite3.Error as error:
        raise AfterwordError(f"{file} could not be written: {error}.") from error


def replace_store(home: Home, draft: Path, command: str) -> Path | None:
    """Makes the draft the store, and returns where the old one is kept. The stack must be stopped.

    The home has a whole store at every moment, and the old one is safe before the new one arrives.
    """
    prepare_as_store(draft)
    kept = _keep_copy(home, command) if home.database.exists() else None
    for index in (home.keyword_index, home.vector_index):
        shutil.rmtree(index, ignore_errors=True)
    remove_side_files(home.database)  # first, since SQLite would lay the old log over the new store
    sync(home.root)
    publish(draft, home.database)
    return kept


def _keep_copy(home: Home, command: str) -> Path:
    """Copies the store into backups/ byte for byte, since SQLite could not copy a damaged one."""
    try_to_empty_log(home.database)
    home.backups.mkdir(mode=0o700, exist_ok=True)
    draft = new_draft(home, home.backups / time.strftime(f"before-{command}-%Y%m%d-%H%M%S"))
    kept = draft.with_suffix(".db")
    shutil.copyfile(home.database, draft)
    publish(draft, kept)
    if (log := Path(f"{home.database}-wal")).exists() and log.stat().st_size:
        shutil.copyfile(log, draft := new_draft(home, kept))
        publish(draft, Path(f"{kept}-wal"))
    return kept
