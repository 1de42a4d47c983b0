"""Backups: one SQLite file with the store, the settings and the knowledge base."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ...config.home import GENERAL_FOLDERS, PROJECTS_FOLDER, Home
from ...config.settings_file import scrub_patterns
from ...producers.knowledge.files import stamps_on_disk
from ...producers.reading.sqlite_files import columns_of, is_sqlite, read_only
from ...shared.memory.forgetting.purged_copies import PURGES_KEY
from ...shared.memory.forgetting.restoring import forget_again
from ...shared.model.errors import AfterwordError, InvalidInput, StoreDamaged
from ...shared.model.records import Kind, State
from ...shared.portable import bringing_back
from ...shared.rescrub.copies import rescrubbed
from ...shared.scrub import Scrubber
from ...shared.store import migrations
from ...shared.store.backups.automatic import has_unreadable_format
from ...shared.store.backups.drafts import new_draft, publish
from ...shared.store.backups.files import add_home_files, copy_to, count_records, take_home_files
from ...shared.store.damage import fault_in, naming_damage
from ...shared.store.database import (
    Database,
    check_store,
    connect,
    delete_meta,
    get_meta,
    open_database,
    set_meta,
    transaction,
)
from ...shared.store.forgetting.erasing import drop_leftovers
from ...shared.store.queues import PURGE_KEY
from ...shared.store.salvage.salvaging import salvage_into
from ...shared.store.tombstones import has_identities, is_only_forgotten
from ..stack import lifecycle
from .replacing import replace_store, writing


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
    can_come_back: int = 0  # how many of those were not purged
    may_have_returned: bool = False  # damage took some of the replaced store's tombstones
    left_behind: int = 0  # the records that only the replaced store has
    files_restored: list[str] = field(default_factory=list)
    files_kept: list[str] = field(default_factory=list)  # the home's own differ from the backup's


@dataclass
class BroughtBack:
    records: list[str]
    memories: dict[str, str]  # the text of each current one that is nobody's personal memory, by id
    purged: int  # these stay out


def back_up(home: Home, file: Path) -> Backup:
    """Writes a backup to the file, provided that the copy passes the check that `restore` makes."""
    if not home.database.exists():
        raise InvalidInput(f"There is no store in {home.root} yet.")
    if os.path.lexists(file):
        raise InvalidInput(f"{file} exists. Give another name.")
    if home.backups in file.resolve().parents:
        raise InvalidInput(f"{home.backups} is for the copies that Afterword makes. Give a file outside it.")
    if not file.parent.is_dir():
        raise InvalidInput(f"There is no folder {file.parent}.")
    names = sorted(stamps_on_disk(home.root))
    if home.settings_file.exists():
        names.append(home.settings_file.name)
    with writing(home, file) as draft:
        check_store(home.database)
        with closing(open_database(home.database)) as db:
            copy_to(db, draft)
        with closing(connect(draft)) as copy, transaction(copy):
            delete_meta(copy, PURGES_KEY)
            add_home_files(copy, ((name, (home.root / name).read_bytes()) for name in names))
        with closing(connect(draft)) as copy:
            if fault := fault_in(copy):
                raise AfterwordError(f"{file} was not written, since the copy is damaged ({fault}).")
            records = count_records(copy)
        publish(draft, file)
    return Backup(str(file), records, names)


def check(file: Path) -> None:
    """Refuses a file that cannot be restored, and says why."""
    try:
        if not is_sqlite(file):
            raise InvalidInput("it is no SQLite file. An export goes to `afterword import`")
        with read_only(file) as db:
            if not (columns_of(db, "records") and columns_of(db, "identities")):
                raise InvalidInput("it is another program's database. Try `afterword import`")
            if migrations.version_of(db) > migrations.VERSION:
                raise InvalidInput("a newer Afterword wrote it. Upgrade first")
            if not migrations.is_readable(version := migrations.version_of(db)):
                raise InvalidInput(f"it has format {version}, which is older than Afterword's first release")
            if fault := fault_in(db):
                raise InvalidInput(f"it is damaged ({fault})")
    except InvalidInput as error:
        raise InvalidInput(f"{file} cannot be restored, and nothing was changed: {error}.") from None


def restore(home: Home, file: Path) -> Restored:
    """Puts the backup in the store's place, and leaves the stack stopped. `check` the file first."""
    home.create()
    done = Restored()
    with writing(home, home.database) as draft, _copy_of(file, draft) as db, lifecycle.interrupted(home):
        with transaction(db):
            files = take_home_files(db)
            delete_meta(db, PURGE_KEY, PURGES_KEY)
            if home.database.exists():
                _carry_over(home, db, done)
        done.records = count_records(db)
        db.close()
        _write_missing(home, files, done)
        if kept := replace_store(home, draft, "restore"):
            done.replaced_store = str(kept)
    return done


def bring_back(
    home: Home, file: Path, *, forgotten: bool, missing: bool, project: str | None, dry_run: bool
) -> BroughtBack:
    """Adds records of the backup to the present store, while the stack runs. `check` the file first."""
    home.create()
    patterns = scrub_patterns(home)
    with (
        writing(home, home.database) as draft,
        _copy_of(file, draft) as copy,
        rescrubbed(copy, patterns) as backup,
        closing(open_database(home.database)) as store,
        naming_damage(home.database),
    ):
        wanted = bringing_back.forgotten_since(backup, store) if forgotten else []
        wanted += bringing_back.missing_from(backup, store) if missing else []
        purged = bringing_back.purged_since(backup, store)
        if project is not None:
            wanted, purged = (
                bringing_back.in_project(backup, store, each, project) for each in (wanted, purged)
            )
        # Scrubbing takes longest, so it is done before the workers are kept from writing.
        entries = bringing_back.entries_of(backup, wanted, scrubber := Scrubber(patterns))
        with transaction(store):
            arrived = bringing_back.bring_back(backup, store, entries, scrubber)
            if dry_run:
                store.rollback()
    current = [each for each in arrived if each.kind is Kind.MEMORY and each.state is State.CURRENT]
    texts = {each.id: each.text for each in sorted(current, key=lambda each: each.seq) if not each.owner}
    return BroughtBack([each.id for each in arrived], texts, len(purged))


@contextmanager
def _copy_of(file: Path, draft: Path) -> Iterator[Database]:
    """Opens a copy of the backup, in the current format."""
    with read_only(file) as db:
        copy_to(db, draft)
    with closing(open_database(draft, back_up=False)) as db:
        yield db


def _carry_over(home: Home, restored: Database, done: Restored) -> None:
    """Repeats in the restored store what the user has done since: forgets, their taking back, and pauses."""
    if has_unreadable_format(home.database):  # as when the user goes back to an older version
        done.still_forgotten = None
        return
    readable, done.may_have_returned = _readable_store(home)
    with closing(open_database(readable)) as replaced:
        if done.may_have_returned and not has_identities(replaced):
            done.still_forgotten = None
            return
        bringing_back.keep_brought_back(replaced, restored, Scrubber(scrub_patterns(home)))
        done.still_forgotten = forget_again(replaced, restored)
        done.can_come_back = sum(is_only_forgotten(replaced, each) for each in done.still_forgotten)
        done.left_behind = len(bringing_back.missing_from(replaced, restored))
        if done.still_forgotten:
            drop_leftovers(restored)
        # An unfinished purge must still reach the replaced store.
        for key in (PURGE_KEY, PURGES_KEY):
            if value := get_meta(replaced, key):
                set_meta(restored, key, value)


def _readable_store(home: Home) -> tuple[Path, bool]:
    """Returns the store, or a salvaged draft of a damaged one, and whether tombstones were lost."""
    try:
        check_store(home.database)
    except StoreDamaged:
        draft = new_draft(home, home.database)
        return draft, "identities" in salvage_into(home.database, draft).lost_rows
    return home.database, False


def _write_missing(home: Home, files: dict[str, bytes], done: Restored) -> None:
    """Writes those of the backup's files that the home lacks. The user's own are never overwritten."""
    allowed = (home.settings_file.name, *GENERAL_FOLDERS, PROJECTS_FOLDER)
    for name, content in files.items():
        parts, target = Path(name).parts, home.root / name
        if not parts or parts[0] not in allowed or ".." in parts:
            continue
        if not os.path.lexists(target):
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            (draft := new_draft(home, target)).write_bytes(content)
            publish(draft, target)
            done.files_restored.append(name)
        elif not target.is_file() or target.read_bytes() != content:
            done.files_kept.append(name)
