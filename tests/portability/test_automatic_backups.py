"""The copies of the store in the home's backups/ folder."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from afterword.config.home import Home
from afterword.shared.store import migrations
from afterword.shared.store.automatic_backups import rewrite_backups
from afterword.shared.store.database import get_meta, open_database, set_meta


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
        db.execute("PRAGMA user_version = 1")
    for leftover in (home.backups / ".draft", home.root / ".afterword.db.x1y2"):
        leftover.write_text("ibex")
    assert rewrite_backups(home, remove_ibex).changed == [logged, older]
    assert files_holding(home, "ibex") == []
    assert sorted(home.backups.iterdir()) == [logged, older]
    for file, version in ((logged, migrations.VERSION), (older, 1)):
        assert file.stat().st_mode & 0o077 == 0
        with closing(sqlite3.connect(file)) as db:
            assert (migrations.version_of(db), get_meta(db, "stays")) == (version, "heron")


def test_a_change_that_fails_leaves_the_backup_whole_and_no_draft(home):
    file = leave_copy_with_its_log(home, "a.db")
    with pytest.raises(ZeroDivisionError):
        rewrite_backups(home, lambda db: (remove_ibex(db), 1 / 0))
    assert list(home.backups.iterdir()) == [file] and files_holding(home, "ibex") == ["a.db"]


def test_a_newer_programs_store_is_left_alone_and_named(home):
    file = leave_copy_with_its_log(home, "a.db")
    with closing(sqlite3.connect(file)) as db:
        db.execute(f"PRAGMA user_version = {migrations.VERSION + 1}")
    before = file.read_bytes()
    assert rewrite_backups(home, remove_ibex).out_of_reach == [file]
    assert file.read_bytes() == before
