"""Recognising a damaged store, and saying what to do about it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..model.errors import StoreDamaged

NOTE_SUFFIX = ".damaged"  # of the file beside a store which says that some process found it damaged

_REMEDY = "Run `afterword salvage` to save all that can be read, or `afterword restore FILE` with a backup."
_ZEROS = 256
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_damage(error: BaseException) -> bool:
    """Tells whether the error says that the file is damaged, and not that it is busy, or the disk full."""
    if not isinstance(error, sqlite3.DatabaseError):
        return isinstance(error, StoreDamaged)
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in _DAMAGE_CODES or str(error).startswith("Could not decode to UTF-8")


def damaged(store: Path, reason: str) -> StoreDamaged:
    """Makes the error to raise, and leaves a note of it for `known_damage`."""
    with suppress(OSError):
        _note_of(store).touch(0o600)
    return StoreDamaged(f"The store {store} is damaged ({reason}). {_REMEDY}")


@contextmanager
def naming_damage(store: Path) -> Iterator[None]:
    """Turns SQLite's reports of damage into `StoreDamaged`."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        # Python's message for a text that is no UTF-8 quotes the text.
        reason = str(error) if hasattr(error, "sqlite_errorcode") else "a text in it is garbled"
        raise damaged(store, reason) from None


def known_damage(store: Path) -> StoreDamaged | None:
    """Returns the damage that any process has met since the store was last found whole. It reads no page."""
    return damaged(store, "a part of it could not be read") if _note_of(store).exists() else None


def note_whole(store: Path) -> None:
    _note_of(store).unlink(missing_ok=True)


def fault_in(db: sqlite3.Connection) -> str | None:
    """Reads the whole file, and returns the first thing that is wrong with it."""
    try:
        if (verdict := db.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            return str(verdict.splitlines()[-1])
        return _zeroed_text(db)
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        return str(error)


def _zeroed_text(db: sqlite3.Connection) -> str | None:
    """Finds a long text whose last page is zeroed, which SQLite's check misses. No scrubbed text has NULs."""
    tables = db.execute(
        """SELECT t.name, group_concat('instr(CAST("' || c.name || '" AS BLOB), :zeros)', ' OR ')
        FROM sqlite_schema t, pragma_table_info(t.name) c
        WHERE t.type = 'table' AND c.type = 'TEXT' GROUP BY 1"""
    )
    for table, holds_zeros in tables.fetchall():
        if db.execute(f'SELECT 1 FROM "{table}" WHERE {holds_zeros}', {"zeros": bytes(_ZEROS)}).fetchone():
            return f"a text in its {table} was overwritten"
    return None


def _note_of(store: Path) -> Path:
    return Path(f"{store}{NOTE_SUFFIX}")
