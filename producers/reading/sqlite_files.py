"""Opening another program's SQLite file so that nothing beside it or in it changes."""

import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from ...shared.model import limits
from ...shared.model.errors import InvalidInput
from .unpacking import Refused

Query = Callable[..., list[sqlite3.Row]]  # takes a statement and its parameters

_MAGIC = b"SQLite format 3\0"
_LOGS = ("-wal", "-journal")
_LOG_HEADER_BYTES = 32  # they hold a random number, which is new each time that the log starts again
_COPY_ATTEMPTS = 20
_QUERY_ATTEMPTS, _QUERY_PAUSE_SECONDS = 20, 0.05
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
            yield _for_reading(db)
    except sqlite3.DatabaseError as error:
        raise InvalidInput(f"SQLite cannot read it ({error}); {_STOP_THE_WRITER}") from None


@contextmanager
def in_short_queries(path: Path) -> Iterator[Query]:
    """Gives a way to query a database that is too large to copy, and that its program may be writing to.

    Each query has a connection of its own, so that none keeps the program from emptying its log for long.
    """
    path = path.resolve()
    if _was_left_unfinished(path):  # only a copy may be put right
        with read_only(path) as db:
            yield partial(_rows, db)
    else:
        yield partial(_query, path)


def _was_left_unfinished(path: Path) -> bool:
    """Tells whether a journal is still to be undone, or a log has no index, even after a short wait."""
    for _ in range(_QUERY_ATTEMPTS):
        if not (_is_mid_commit(path) or (_size_of(Path(f"{path}-wal")) and not Path(f"{path}-shm").exists())):
            return False
        time.sleep(_QUERY_PAUSE_SECONDS)
    return True


def _is_mid_commit(path: Path) -> bool:
    with suppress(FileNotFoundError), open(f"{path}-journal", "rb") as journal:
        return any(journal.read(1))  # a journal that is kept for later begins with zeros
    return False


def _query(path: Path, statement: str, *parameters: object) -> list[sqlite3.Row]:
    for _ in range(_QUERY_ATTEMPTS):
        try:
            with _through_log(path) if _size_of(Path(f"{path}-wal")) else _in_place(path) as db:
                rows = _rows(_for_reading(db), statement, *parameters)
            if not _is_mid_commit(path):
                return rows
            fault = "it is being written to"
        except (sqlite3.DatabaseError, InvalidInput) as error:
            fault = str(error).partition(";")[0]
        time.sleep(_QUERY_PAUSE_SECONDS)
    raise Refused(f"SQLite cannot read it ({fault}); {_STOP_THE_WRITER}")


def _through_log(path: Path) -> closing[sqlite3.Connection]:
    """Connects as a reader of the write-ahead log, which holds up no writer and changes no file."""
    return closing(sqlite3.connect(f"{path.as_uri()}?mode=ro&readonly_shm=1", uri=True, timeout=0.1))


def _for_reading(db: sqlite3.Connection) -> sqlite3.Connection:
    db.row_factory = sqlite3.Row
    db.text_factory = lambda raw: raw.decode(errors="replace")
    return db


def _size_of(path: Path) -> int:
    with suppress(FileNotFoundError):
        return path.stat().st_size
    return 0


def last_change(path: Path) -> list[tuple[int, int]]:
    """Returns a value that is another once anything was written to the database."""
    stamps = []
    for suffix in ("", *_LOGS):
        with suppress(FileNotFoundError):
            stamps.append(_stamp(Path(f"{path.resolve()}{suffix}")))
    return stamps


def tables_in(query: Query) -> set[str]:
    """Returns the names of the tables. A view is none, since it may never end."""
    return {name for (name,) in query("SELECT name FROM sqlite_master WHERE type = 'table'")}


def tables_of(path: Path) -> set[str]:
    """Returns enough of a file's tables to tell whose it is. It is copied only if all are in its log."""
    with suppress(sqlite3.DatabaseError, InvalidInput), _in_place(path.resolve()) as db:
        if tables := tables_in(partial(_rows, db)):
            return tables
    with read_only(path) as db:
        return tables_in(partial(_rows, db))


def _rows(db: sqlite3.Connection, statement: str, *parameters: object) -> list[sqlite3.Row]:
    return db.execute(statement, parameters).fetchall()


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
