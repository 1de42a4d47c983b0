"""Bringing a store to this version's schema.

`schema.sql` makes a fresh store. `0003_name.sql` in this folder takes one of format 2 to format 3, and so
on; SQLite's `user_version` says where a store stands. A script holds no BEGIN or COMMIT, and runs with
foreign keys off, so that it can rebuild a table.
"""

import errno
import os
import re
import sqlite3
from pathlib import Path

from ....config.home import sync
from ...model.errors import AfterwordError
from ..backups.drafts import publish
from ..damage import is_damage

SCHEMA = Path(__file__).parent.with_name("schema.sql")
SCRIPTS = {int(path.name[:4]): path for path in Path(__file__).parent.glob("[0-9][0-9][0-9][0-9]_*.sql")}
VERSION = max(SCRIPTS)
OLDEST = min(SCRIPTS) - 1  # the format of the first release

# The tables that a format dropped. `salvage` needs them to read a store of an earlier one.
_DROPPED = {
    3: """CREATE TABLE project_keys (key TEXT PRIMARY KEY, project INTEGER NOT NULL REFERENCES projects)
        WITHOUT ROWID"""
}
_CREATED = re.compile(r"\bCREATE (?:UNIQUE )?\w+ (\w+)")
_REDEFINED = re.compile(r"\bDROP (?:INDEX|TRIGGER) (\w+)")


def version_of(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def refuse_newer(db: sqlite3.Connection) -> None:
    refuse_format(version_of(db))


def is_readable(version: int) -> bool:
    """Tells whether this program can open a file of that format. An empty file has format 0."""
    return not version or OLDEST <= version <= VERSION


def refuse_format(found: int) -> None:
    if 0 < found < OLDEST:
        raise AfterwordError(
            f"The store has format {found}, which is older than the first release of Afterword (format "
            f"{OLDEST}). Export it with the version that wrote it, and import that into a new home."
        )
    if found > VERSION:
        raise AfterwordError(
            f"The store was written by a newer Afterword (format {found}; this program reads up to "
            f"{VERSION}). Upgrade Afterword or, if you have just done so, start this program again."
        )


def migrate(db: sqlite3.Connection, backups: Path | None) -> None:
    """Brings the store to this format, after copying it into `backups`. The caller holds the store's lock."""
    refuse_newer(db)
    if (found := version_of(db)) == VERSION:
        return
    db.execute("PRAGMA journal_mode = WAL")
    if not found:
        _apply(db, SCHEMA, VERSION)
        return
    try:
        if backups:
            _back_up(db, backups / f"before-upgrade-from-{found}.db")
        for version in range(found + 1, VERSION + 1):
            _apply(db, SCRIPTS[version], version)
    except (OSError, sqlite3.Error) as error:
        if is_damage(error):
            raise
        full = "disk" in str(error) or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        raise AfterwordError(
            f"The store could not be upgraded from format {version_of(db)}, and nothing is lost: {error}. "
            + ("An upgrade needs room on the disk for two more copies of the store. " if full else "")
            + "The next start tries again."
        ) from error


def created_after(version: int) -> set[str]:
    """Names the tables, indexes, views and triggers that later formats added, and did not only redefine."""
    scripts = "".join(map(_script, range(version + 1, VERSION + 1)))
    return set(_CREATED.findall(scripts)) - set(_REDEFINED.findall(scripts))


def version_with(names: set[str]) -> int:
    """Tells the format of a store that has lost its header, by the names in its schema."""
    lacking = (version for version in range(OLDEST, VERSION) if not names & created_after(version))
    return next(lacking, VERSION)


def add_dropped_tables(db: sqlite3.Connection, version: int) -> None:
    """Gives the current schema a place for every row of an older format, until `upgrade_rows`."""
    for dropped_by, definition in _DROPPED.items():
        if version < dropped_by <= VERSION:
            db.execute(definition)


def upgrade_rows(db: sqlite3.Connection, version: int) -> None:
    """Makes the scripts' changes to rows, for those of an older format that lie in the current schema."""
    for later in range(version + 1, VERSION + 1):
        statement = ""
        for line in _script(later).splitlines(keepends=True):
            if sqlite3.complete_statement(statement := statement + line):
                if not statement.lstrip().startswith(("CREATE", "ALTER", "DROP INDEX", "DROP TRIGGER")):
                    db.execute(statement)
                statement = ""


def _script(version: int) -> str:
    return re.sub(r"(?m)^\s*--.*$", "", SCRIPTS[version].read_text("utf-8"))


def _apply(db: sqlite3.Connection, script: Path, version: int) -> None:
    with db:
        db.executescript(f"BEGIN IMMEDIATE;\n{script.read_text('utf-8')}\n;PRAGMA user_version = {version};")


def _back_up(db: sqlite3.Connection, file: Path) -> None:
    file.parent.mkdir(mode=0o700, exist_ok=True)
    draft = file.with_name(".draft")  # one name, so that what a killed process left is replaced
    try:
        os.close(os.open(draft, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, 0o600))
        db.execute("VACUUM INTO CAST(? AS TEXT)", (os.fsencode(draft),))
        publish(draft, file)
        sync(file.parent.parent)
    finally:
        for leftover in file.parent.glob(f"{draft.name}*"):
            leftover.unlink()
