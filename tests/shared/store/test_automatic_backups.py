"""The copies of the store in the home's backups/ folder."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from afterword.config.home import Home
from afterword.shared.store import migrations
from afterword.shared.store.backups.automatic import rewrite_backups
from afterword.shared.store.database import get_meta, open_database, set_meta

from ...support.homes import QuietHome, rows
from ...support.kept import Fixture, kept_names


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path / "home")
    home.backups.mkdir(parents=True)
    return home


def files_holding(home, text):
    return [
        file.name for file in home.root.rglob("*") if file.is_file() and text.encode() in file.read_bytes()
    ]


def leave_copy_with_its_log(home, name):
    with closing(open_database(home.root.parent / "live.db")) as db:
        set_meta(db, "goes", "ibex " * 3000)
        set_meta(db, "stays", "heron")
        for suffix in ("", "-wal", "-shm"):
            shutil.copy(home.root.parent / f"live.db{suffix}", home.backups / f"{name}{suffix}")
    return home.backups / name


def remove_ibex(db):
    db.execute("DELETE FROM meta WHERE key = 'goes'")


def test_a_rewrite_leaves_no_old_bytes_and_keeps_the_rest_and_the_format(home):
    logged, older = (leave_copy_with_its_log(home, name) for name in ("a.db", "b.db"))
    with closing(sqlite3.connect(older)) as db:
        db.execute("PRAGMA user_version = 2")
    for leftover in (home.backups / ".draft", home.root / ".afterword.db.x1y2"):
        leftover.write_text("ibex")
    assert rewrite_backups(home, remove_ibex).changed == [logged, older]
    assert files_holding(home, "ibex") == []
    assert sorted(home.backups.iterdir()) == [logged, older]
    for file, version in ((logged, migrations.VERSION), (older, 2)):
        assert file.stat().st_mode & 0o077 == 0
        with closing(sqlite3.connect(file)) as db:
            assert (migrations.version_of(db), get_meta(db, "stays")) == (version, "heron")


def test_a_change_that_fails_leaves_the_backup_whole_and_no_draft(home):
    file = leave_copy_with_its_log(home, "a.db")
    with pytest.raises(ZeroDivisionError):
        rewrite_backups(home, lambda db: (remove_ibex(db), 1 / 0))
    assert list(home.backups.iterdir()) == [file] and files_holding(home, "ibex") == ["a.db"]


@pytest.mark.parametrize("version", [1, migrations.VERSION + 1])
def test_a_store_of_an_unreadable_format_is_left_alone_and_named(home, version):
    file = leave_copy_with_its_log(home, "a.db")
    with closing(sqlite3.connect(file)) as db:
        db.execute(f"PRAGMA user_version = {version}")
    before = file.read_bytes()
    assert rewrite_backups(home, remove_ibex).out_of_reach == [file]
    assert file.read_bytes() == before


def test_a_purge_after_a_restore_takes_its_text_under_any_id_and_leaves_the_rest(quiet, session):
    same_id = quiet.remember("Otters ship on Monday")
    backup = quiet.back_up()
    quiet.remember("The lynx arrived late")
    quiet.remember("The ibex lives in room nine")
    session.prompt("Note that the IBEX lives in  room nine, please")
    session.prompt("Rename the walrus module")
    quiet.watch(session)
    replaced = Path(quiet.restore(backup).replaced_store)
    quiet.forget(id=same_id, purge=True)
    quiet.forget(id=quiet.remember("The ibex lives in room nine."), purge=True)
    assert quiet.files_holding("otters") == quiet.files_holding("ibex") == []
    quiet.restore(replaced)
    assert quiet.texts() == ["Rename the walrus module", "The lynx arrived late"]


@pytest.mark.parametrize("whole", ["project", "session"])
def test_purging_a_whole_also_takes_the_part_that_only_a_backup_holds(quiet, session, whole):
    session.prompt("Otters ship on Monday")
    quiet.watch(session)
    backup = quiet.back_up()
    session.prompt("The ibex lives in room nine")
    quiet.watch(session)
    quiet.remember("The lynx arrived late", project="blog")
    replaced = Path(quiet.restore(backup).replaced_store)
    quiet.forget(purge=True, **{whole: {"project": "shop", "session": session.id}[whole]})
    assert quiet.files_holding("otters") == quiet.files_holding("ibex") == []
    quiet.restore(replaced)
    assert quiet.texts() == ["The lynx arrived late"]


@pytest.mark.parametrize("name", kept_names())
def test_a_purge_reaches_a_backup_of_any_format_and_keeps_that_format(name, user_home):
    kept = Fixture(name, user_home).unpack()
    quiet = QuietHome(kept.store.parent)
    quiet.home.backups.mkdir()
    old = Path(shutil.copy(kept.store, quiet.home.backups / "old.db"))
    layout = rows(old, "SELECT sql FROM sqlite_schema ORDER BY name"), rows(old, "PRAGMA user_version")
    for (record,) in rows(old, "SELECT id FROM records WHERE kind = 'observation' LIMIT 3"):
        quiet.forget(id=record, purge=True, author="ada@example.com")
    everything = "SELECT id FROM records ORDER BY id"
    assert rows(old, everything) == rows(kept.store, everything) != []
    for (project,) in rows(old, "SELECT name FROM projects WHERE id AND NOT instr(name, char(9))"):
        quiet.forget(project=project, purge=True, author="ada@example.com")
    assert rows(old, everything) == rows(kept.store, everything)
    assert (
        rows(old, "SELECT sql FROM sqlite_schema ORDER BY name"),
        rows(old, "PRAGMA user_version"),
    ) == layout
    assert rows(old, "PRAGMA foreign_key_check") == []


def test_a_purge_names_the_files_that_it_cannot_change(quiet):
    quiet.home.backups.mkdir()
    newer = leave_copy_with_its_log(quiet.home, "newer.db")
    rows(newer, f"PRAGMA user_version = {migrations.VERSION + 1}")
    rows(foreign := quiet.home.backups / "recipes.db", "CREATE TABLE soups (name)")
    renamed = Path(shutil.copy(newer, quiet.home.backups / "store.bak"))
    reply = quiet.forget(id=quiet.remember("Otters ship on Monday"), purge=True)
    for file in (newer, foreign, renamed):
        assert file.exists() and any(str(file) in each for each in reply.out_of_reach)
