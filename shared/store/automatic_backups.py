"""Changing the copies of the store that upgrades, `restore` and `salvage` leave in the home's backups/."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from ...config.home import Home
from . import migrations
from .damage import fault_in, is_damage
from .database import Database, connect, transaction
from .drafts import copying, new_draft, publish, remove_side_files


@dataclass
class Rewritten:
    changed: list[Path] = field(default_factory=list)
    salvaged: list[Path] = field(default_factory=list)  # these were damaged, and now hold what could be read
    out_of_reach: list[Path] = field(default_factory=list)  # these are as they were: tell the user


def rewrite_backups(home: Home, change: Callable[[Database], object]) -> Rewritten:
    """Calls `change` in a transaction on each automatic backup, and leaves none of the old bytes.

    A file keeps its format, so `change` may meet any up to the current one. Each file is replaced whole
    or not at all, so the caller repeats the call after a crash or an error.
    """
    done = Rewritten()
    with copying(home):
        for file in sorted(home.backups.glob("*.db")):
            draft = new_draft(home, file)
            if not _copy_whole(file, draft):
                done.out_of_reach.append(file)
                continue
            with closing(connect(draft)) as db:
                db.executescript("PRAGMA journal_mode = MEMORY; PRAGMA foreign_keys = ON")
                with transaction(db):
                    change(db)
                db.execute("VACUUM")
            remove_side_files(file)
            publish(draft, file)
            done.changed.append(file)
    return done


def newer_backups(home: Home) -> list[Path]:
    """Lists the backups in a later format than this program's, which it cannot change."""
    return [file for file in sorted(home.backups.glob("*.db")) if _is_newer(file)]


def _is_newer(file: Path) -> bool:
    with suppress(sqlite3.DatabaseError), closing(connect(file)) as db:
        return migrations.version_of(db) > migrations.VERSION
    return False


def _copy_whole(file: Path, draft: Path) -> bool:
    try:
        with closing(connect(file)) as db, closing(sqlite3.connect(draft)) as copy:
            if migrations.version_of(db) > migrations.VERSION or fault_in(db):
                return False
            db.execute("PRAGMA journal_mode = DELETE")  # moves its log into it, so that it is one file
            db.backup(copy)
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        return False
    return True
