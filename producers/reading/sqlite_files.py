"""Opening another program's SQLite file so that nothing beside it or in it changes."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ...shared.model import limits
from ...shared.model.errors import InvalidInput

_MAGIC = b"SQLite format 3\0"
_LOGS = ("-wal", "-journal")
_LOG_HEADER_BYTES = 32  # they hold a random number, which is new each time that the log starts again
_COPY_ATTEMPTS = 20
_STOP_THE_WRITER = "if a program is writing to it, stop that and try again"


def is_sqlite(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


@contextmanager
def read_only(path: Path) -> Iterator[sqlite3.Connection]:
    """Gives a connection to what the file's program had committed, and takes no lock that it could meet.

    Even a read-only connection makes, writes or deletes the files beside a database. So SQLite gets
    the original only as `immutable`, which ignores them, and a private copy when there are any.
    """
    path = path.resolve()
    in_use = any(Path(f"{path}{suffix}").exists() for suffix in _LOGS)
    try:
        with _copied(path) if in_use else _in_place(path) as db:
            db.row_factory = sqlite3.Row
            db.text_factory = lambda raw: raw.decode(errors="replace")
            yield db
    except sqlite3.DatabaseError as error:
        raise InvalidInput(f"SQLite cannot read it ({error}); {_STOP_THE_WRITER}") from None


@contextmanager
def _in_place(path: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as db:
        before = _stamp(path)
        yield db
    if path.exists() and _stamp(path) != before:
        raise InvalidInput(f"it changed while it was being read; {_STOP_THE_WRITER}")


@contextmanager
def _copied(path: Path) -> Iterator[sqlite3.Connection]:
    """Opens a copy and unlinks it at once, so that none of its unscrubbed text can be left behind."""
    with ExitStack() as opened:
        with tempfile.TemporaryDirectory(prefix="afterword-") as folder:
            copy = Path(folder, "copy.db")
            try:
                _copy_with_logs(path, copy)
            except OSError as error:
                raise InvalidInput(f"it cannot be copied to {copy.parent.parent} ({error})") from None
            db = opened.enter_context(closing(sqlite3.connect(copy)))
            db.execute("PRAGMA locking_mode = EXCLUSIVE")  # so that it never looks for its files again
            db.execute("PRAGMA schema_version")  # the first read replays the log, or undoes the journal
            db.execute("PRAGMA query_only = ON")
        yield db


def _copy_with_logs(path: Path, copy: Path) -> None:
    """Copies until the copies match: a log may grow meanwhile, but not restart, nor the file change."""
    for _ in range(_COPY_ATTEMPTS):
        before = _stamp(path), _log_headers(path)
        shutil.copyfile(path, copy)
        for suffix in _LOGS:
            Path(f"{copy}{suffix}").unlink(missing_ok=True)
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{path}{suffix}", f"{copy}{suffix}")
        if (_stamp(path), _log_headers(path)) == before:
            return
    raise InvalidInput(f"it keeps changing; {_STOP_THE_WRITER}")


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _log_headers(path: Path) -> list[bytes]:
    headers = []
    for suffix in _LOGS:
        with suppress(FileNotFoundError), open(f"{path}{suffix}", "rb") as log:
            headers.append(log.read(_LOG_HEADER_BYTES))
    return headers


def columns_of(db: sqlite3.Connection, table: str) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))}


def rows_of(db: sqlite3.Connection, table: str) -> Iterator[dict[str, Any]]:
    """Yields a table's rows, or none if an older version lacks it or it is a view, which may never end."""
    if db.execute("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name LIKE ?", (table,)).fetchone():
        db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits.DOCUMENT_BYTES)
        yield from map(dict, db.execute(f"SELECT * FROM {table}"))
