"""What each released format wrote is opened whole. These tests need no stack."""

import os
import re
import sqlite3
import tomllib
from contextlib import closing

import pytest

from afterword.client.sharing import SharedIds
from afterword.config.home import Home
from afterword.config.settings import load_settings
from afterword.ops.backups import copies as backups
from afterword.ops.setup import wiring
from afterword.shared.store import migrations
from afterword.shared.store.database import open_database

from ..support.kept import FOLDER, TODAY, USER, Fixture, kept_names

TOKEN = re.compile(r"--[^\n]*|/\*.*?\*/|('[^']*'|\w+|[^\s\"])", re.DOTALL)
# Format 3 keeps the rows of this table in another.
KEYS_IN_CHECKOUTS = """CREATE TEMP VIEW project_keys (key, project) AS
    SELECT coalesce(machine || ':', '') || 'path:' || folder, project FROM checkouts
    WHERE folder IS NOT NULL AND NOT by_marker
    UNION SELECT 'origin:' || origin, project FROM checkouts WHERE origin IS NOT NULL AND NOT by_marker"""


@pytest.fixture(params=kept_names())
def kept(request, user_home):
    return Fixture(request.param, user_home).unpack()


def schema_of(db):
    """Without comments, spacing and the quotes that SQLite puts around a renamed table."""
    rows = db.execute("SELECT name, coalesce(sql, '') FROM sqlite_schema")
    return {name: " ".join(filter(None, TOKEN.findall(sql))) for name, sql in rows}


def rows_of(file, like):
    """The rows in the tables and columns that the store `like` has."""
    with closing(sqlite3.connect(like)) as old, closing(sqlite3.connect(file)) as db:
        columns = old.execute(
            """SELECT t.name, group_concat(c.name) FROM sqlite_schema t, pragma_table_info(t.name) c
            WHERE t.type = 'table' AND t.name != 'home_files' GROUP BY t.name"""
        )
        if not db.execute("SELECT 1 FROM sqlite_schema WHERE name = 'project_keys'").fetchone():
            db.execute(KEYS_IN_CHECKOUTS)
        return {table: set(db.execute(f"SELECT {names} FROM {table}")) for table, names in columns}


def test_todays_formats_have_a_fixture():
    assert TODAY in kept_names(), "run `python -m tests.upgrades.make_fixture`"


def test_no_fixture_names_a_real_folder():
    texts = "".join(file.read_text("utf-8") for file in FOLDER.rglob("*") if file.is_file())
    assert set(re.findall(r"""["' :](/\w+/\w+)""", texts)) == {USER, "/bin/sh"}


def test_migrating_gives_the_fresh_schema(kept, tmp_path):
    with closing(open_database(kept.store)) as db, closing(open_database(tmp_path / "fresh.db")) as fresh:
        assert schema_of(db) == schema_of(fresh), "schema.sql and the migrations must agree"
        assert migrations.version_of(db) == migrations.VERSION
        assert db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []


def test_migrating_keeps_every_row_and_a_backup_of_them(kept):
    before = rows_of(kept.store, like=kept.backup)
    with closing(sqlite3.connect(kept.store)) as db:
        older = migrations.version_of(db) < migrations.VERSION
    open_database(kept.store).close()
    after = rows_of(kept.store, like=kept.backup)
    assert [table for table in before if not before[table] <= after[table]] == []
    copies = list(Home(kept.store.parent).backups.glob("*"))
    assert [rows_of(each, like=kept.backup) for each in copies] == [before] * older
    for each in copies:
        backups.check(each)


def test_the_backup_is_restored_and_migrated(kept, tmp_path):
    home = Home(tmp_path / "empty")
    backups.check(kept.backup)
    done = backups.restore(home, kept.backup)
    assert done.records == len(kept.expected["records"])
    assert "config.toml" in done.files_restored and not home.backups.exists()
    for name in done.files_restored:
        assert (home.root / name).read_bytes() == (kept.store.parent / name).read_bytes()
    with closing(sqlite3.connect(home.database)) as db, closing(open_database(kept.store)) as migrated:
        assert (migrations.version_of(db), schema_of(db)) == (migrations.VERSION, schema_of(migrated))
    restored, original = (rows_of(file, like=kept.backup) for file in (home.database, kept.store))
    assert {table for table in original if restored[table] != original[table]} <= {
        "index_queue",
        "runs",
        "sqlite_sequence",
    }


def test_the_settings_and_the_list_of_shared_ids_are_read(kept):
    home = Home(kept.store.parent)
    written = tomllib.loads(home.settings_file.read_text())
    assert load_settings(home).model_dump(include=set(written)) == written
    assert len(SharedIds(home, kept.user / "afterword-shared.jsonl").removed) == len(kept.expected["shared"])


def test_an_agent_that_was_set_up_is_known_and_is_wired_anew(kept):
    home, settings = Home(kept.store.parent), kept.user / ".claude" / "settings.json"
    os.renames(kept.user / "claude-settings.json", settings)
    [target] = wiring.known_targets(home)
    assert target.added
    wiring.wire([target], home)
    commands = wiring.configured_hooks(target, home).values()
    assert set(map(tuple, commands)) == {(wiring.hook_command("claude-code", home),)}
    wiring.unwire([target], home)
    assert not settings.exists() or "afterword" not in settings.read_text()
