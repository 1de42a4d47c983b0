"""Changing the copies of the store that upgrades, `restore` and `salvage` leave in the home's backups/."""

import os
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from ....config.home import Home
from ...model.errors import StoreDamaged
from .. import migrations
from ..damage import fault_in, naming_damage
from ..database import Database, connect, transaction
from ..salvage.pages import HEADER_BYTES, format_in
from ..salvage.salvaging import salvage_into
from .drafts import DRAFT_SUFFIX, SIDE_FILES, copying, new_draft, publish, remove_side_files


@dataclass
class Rewritten:
    """The automatic backups, sorted by what a rewrite did with them."""

    changed: list[Path] = field(default_factory=list)
    salvaged: list[Path] = field(default_factory=list)  # these were damaged, and now hold what could be read
    out_of_reach: list[Path] = field(default_factory=list)  # these are as they were: tell the user


def rewrite_backups(home: Home, change: Callable[[Database], object]) -> Rewritten:
    """Calls `change` in a transaction on each automatic backup, and leaves none of the old bytes.

    A file keeps its format, so `change` may meet any that is readable. Each file is replaced whole
    or not at all, so the caller repeats the call after a crash or an error. Of a damaged file, only what can
    be read is kept, in the current format: nobody could tell what the rest holds.
    """
    done = Rewritten()
    with copying(home):
        done.out_of_reach = unreachable_backups(home)
        for file in sorted(set(home.backups.glob("*.db")) - set(done.out_of_reach)):
            draft = new_draft(home, file)
            if _copy_whole(file, draft):
                _fold_log(file)
            else:
                salvage_into(file, draft)
                done.salvaged.append(file)
            with closing(connect(draft)) as db:
                db.executescript("PRAGMA journal_mode = MEMORY; PRAGMA foreign_keys = ON")
                with transaction(db):
                    change(db)
                db.execute("VACUUM")
            remove_side_files(file)  # first, since SQLite would lay the old log over the new file
            publish(draft, file)
            done.changed.append(file)
    return done


def any_backup(home: Home, test: Callable[[Database], bool]) -> bool:
    """Tells whether any automatic backup that can be read passes the test. It takes no lock."""
    for file in home.backups.glob("*.db"):
        uri = f"{file.as_uri()}?immutable=1"
        with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as db:
            if migrations.is_readable(migrations.version_of(db)) and test(db):
                return True
    return False


def unreachable_backups(home: Home) -> list[Path]:
    """Lists the files in backups/ that are no stores, or have a format that this program cannot read."""
    files = (file for file in sorted(home.backups.glob("[!.]*")) if not file.name.endswith(SIDE_FILES))
    return [file for file in files if DRAFT_SUFFIX not in file.suffixes and not _is_ours(file)]


def _is_ours(file: Path) -> bool:
    if file.suffix != ".db" or not file.is_file() or has_unreadable_format(file):
        return False
    return _format_of(file) != 0 or Path(f"{file}-wal").exists()  # a young store's header is only in its log


def has_unreadable_format(file: Path) -> bool:
    return not migrations.is_readable(_format_of(file) or 0)


def _format_of(file: Path) -> int | None:
    """Returns the format in the header, which even a damaged file may have. Another program's has 0."""
    with file.open("rb") as opened:
        return format_in(opened.read(HEADER_BYTES))


def _fold_log(file: Path) -> None:
    """Moves the log into the file, so that a crash between its removal and the new file loses nothing."""
    if any(Path(f"{file}{suffix}").exists() for suffix in SIDE_FILES):
        with closing(connect(file)) as db:
            db.execute("PRAGMA journal_mode = DELETE")


def _copy_whole(file: Path, draft: Path) -> bool:
    """Copies the file to the draft if it is undamaged, and tells whether it was."""
    for suffix in SIDE_FILES:  # SQLite may delete the log of a damaged file, so it gets only a copy
        with suppress(FileNotFoundError):
            shutil.copy(f"{file}{suffix}", f"{draft}{suffix}")
    shutil.copyfile(file, draft)
    with suppress(StoreDamaged), naming_damage(draft), closing(connect(draft)) as db:
        if migrations.version_of(db) and not fault_in(db):
            return True
    remove_side_files(draft)
    os.truncate(draft, 0)
    return False
