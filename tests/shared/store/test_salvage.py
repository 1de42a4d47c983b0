"""Finding damage in a store's file, and saving all that can be read of it."""

import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from afterword.client.cli.backups import _describe_salvaged
from afterword.ops.backups.salvaging import salvage
from afterword.shared.model.errors import AfterwordError, StoreDamaged
from afterword.shared.model.location import named
from afterword.shared.protocol.changes import Observe
from afterword.shared.protocol.projects import Move, RenameProject
from afterword.shared.store.damage import known_damage
from afterword.shared.store.database import check_store, open_database
from afterword.shared.store.salvage.salvaging import salvage_into
from afterword.shared.store.tombstones import is_buried, is_purged

from ...support.homes import PAGE, QuietHome, overwrite_page, page_holding, root_page, rows, tables_of
from ...support.kept import Fixture, kept_names
from ...support.scenes import sibling

LONG = " ".join(f"word{number}" for number in range(1500))
REMADE = {"embed_queue", "pieces", "documents", "activity", "histories", "sqlite_sequence"}


@pytest.fixture(scope="module")
def _lived_in(tmp_path_factory):
    """The newest kept store has rows in nearly every table. Further ones give it trees of several pages."""
    quiet = QuietHome(Fixture(kept_names()[-1], tmp_path_factory.mktemp("lived")).unpack().store.parent)
    for number in range(120):
        quiet.write(Observe(text=f"Step {number}: " + "the heron waits " * 20), location=named("shop"))
    quiet.write(Observe(text=LONG), location=named("shop"))
    return quiet


@pytest.fixture
def lived_in(_lived_in, quiet):
    shutil.copy(_lived_in.home.database, quiet.home.database)
    return quiet


def salvaged(damaged):
    (whole := damaged.with_name("whole.db")).write_bytes(b"")
    losses = salvage_into(damaged, whole)
    check_store(whole)
    assert rows(whole, "PRAGMA foreign_key_check") == []
    return whole, losses


def pages_of(file):
    return rows(file, "SELECT pageno, name, pagetype, ncell FROM dbstat")


@pytest.mark.parametrize("name", kept_names())
@pytest.mark.parametrize("first_page", ["whole", "zeroed"])
def test_salvaging_any_format_gives_what_migrating_it_gives(name, first_page, user_home):
    store = Fixture(name, user_home).unpack().store
    damaged = Path(shutil.copy(store, user_home / "damaged.db"))
    if first_page == "zeroed":
        overwrite_page(damaged, 1)
    whole, losses = salvaged(damaged)
    open_database(store).close()
    for each in (whole, store):  # it is the time of the migration
        with closing(sqlite3.connect(each)) as db, db:
            db.execute("UPDATE projects SET markers_before = markers_before > 0")
    assert tables_of(whole) == tables_of(store)
    names = "SELECT name FROM sqlite_schema ORDER BY name"
    assert rows(whole, names) == rows(store, names)
    assert not any(vars(losses).values())


@pytest.mark.full
@pytest.mark.parametrize("filling", ["zeros", "noise", "zeros after a vacuum"])
def test_any_one_bad_page_is_found_and_costs_only_its_own_rows(lived_in, tmp_path, filling):
    store, damaged = lived_in.home.database, tmp_path / "damaged.db"
    if "vacuum" in filling:
        rows(store, "VACUUM")
    before = tables_of(store)
    for number, name, kind, cells in pages_of(store):
        if filling == "noise" and kind == "overflow":
            continue  # SQLite keeps no checksums, so nothing tells noise from text
        shutil.copy(store, damaged)
        overwrite_page(
            damaged, number, random.Random(number).randbytes(PAGE) if filling == "noise" else bytes(PAGE)
        )
        with pytest.raises(StoreDamaged, match="afterword salvage"):
            check_store(damaged)
        whole, losses = salvaged(damaged)
        after, where = tables_of(whole), (number, name, kind)
        gone = {table for table in before if before[table] - after[table]}
        if name not in before:  # an index, or the schema
            assert (where, gone - REMADE) == (where, set())
            continue
        assert len(before[name]) - len(after[name]) <= max(cells, 1) or name in REMADE, where
        assert name not in gone - REMADE or any(vars(losses).values()), where
        missing = {row[1] for row in before["records"]} - {row[1] for row in after["records"]}
        sections = {row[1] for row in before["records"] if row[4] == "document"}
        assert missing - sections == set(losses.lost_records) - sections, where


def test_rows_below_a_lost_root_are_saved(lived_in):
    before = lived_in.texts()
    overwrite_page(lived_in.home.database, root_page(lived_in.home.database, "records"))
    done = salvage(lived_in.home)
    assert (lived_in.texts(), done.lost_records, done.lost_rows) == (before, [], {})


@pytest.mark.parametrize("table", ["projects", "sessions"])
def test_a_lost_table_comes_back_from_its_index(lived_in, table):
    store = lived_in.home.database
    before = rows(store, f"SELECT id, name FROM {table} ORDER BY id"), lived_in.texts()
    overwrite_page(store, root_page(store, table))
    assert list(salvage(lived_in.home).partial_rows) == [table]
    assert (rows(store, f"SELECT id, name FROM {table} ORDER BY id"), lived_in.texts()) == before


@pytest.mark.parametrize("table", ["projects", "sessions"])
def test_first_names_are_worked_out_again_and_the_loss_is_named(quiet, session, table, capsys):
    (moved := sibling(session)).prompt("Check the kerning tables")
    session.prompt("Rename the walrus module")
    quiet.watch(session, "billing")
    quiet.watch(moved, "fonts")
    quiet.write(RenameProject(project="billing", into="invoicing"))
    quiet.write(Move(ids=[moved.id], into="invoicing"))
    store = quiet.home.database
    queries = ("SELECT name, within, first_name FROM projects", "SELECT name, first_project FROM sessions")
    before = [rows(store, query) for query in queries]
    overwrite_page(store, root_page(store, table))
    _describe_salvaged(salvage(quiet.home))
    assert [rows(store, query) for query in queries] == before
    said = capsys.readouterr().out
    assert f"rows of {table} could be saved" in said and "Nothing was lost" not in said


def test_a_long_text_keeps_its_beginning(lived_in):
    overwrite_page(lived_in.home.database, page_holding(lived_in.home.database, "word1499"))
    with pytest.raises(StoreDamaged):
        lived_in.back_up()
    [cut] = salvage(lived_in.home).cut_records
    [(text,)] = rows(lived_in.home.database, "SELECT text FROM records WHERE id = ?", cut)
    assert LONG.startswith(text) and len(text) > PAGE


def test_lost_records_are_named_and_come_back_from_a_backup_but_the_forgotten_do_not(lived_in):
    forgotten, purged = lived_in.remember("The ibex is retired"), lived_in.remember("Otters ship on Monday")
    backup = lived_in.back_up()
    lived_in.forget(id=forgotten)
    lived_in.forget(id=purged, purge=True)
    before, store = lived_in.texts(), lived_in.home.database
    overwrite_page(store, page_holding(store, "Step 60: "))
    damaged_bytes = store.read_bytes()
    with pytest.raises(StoreDamaged):
        lived_in.back_up()
    assert known_damage(store) and list(backup.parent.glob("*.db*")) == [backup]

    done = salvage(lived_in.home)
    assert 0 < len(done.lost_records) == len(before) - len(lived_in.texts()) == done.lost_rows["records"]
    assert Path(done.damaged_store).read_bytes() == damaged_bytes and not known_damage(store)
    with lived_in.store() as opened:
        assert is_buried(opened.db, forgotten) and is_purged(opened.db, purged)
    assert sorted(lived_in.bring_back(backup, missing=True).records) == sorted(done.lost_records)
    assert lived_in.texts() == before


@pytest.mark.parametrize("share", [0.9, 0.5, 0.001, 0])
def test_a_file_that_is_cut_short_keeps_what_it_still_holds(lived_in, share):
    store = lived_in.home.database
    lived_in.home.keyword_index.mkdir(parents=True)
    store.write_bytes(left := store.read_bytes()[: int(store.stat().st_size * share)])
    with pytest.raises(StoreDamaged):
        lived_in.back_up()
    assert salvage(lived_in.home).lost_rows
    check_store(store)
    whole_pages = left[: len(left) // PAGE * PAGE]
    steps = [text for number in range(120) if (text := f"Step {number}: ").encode() in whole_pages]
    assert [step for step in steps if not any(text.startswith(step) for text in lived_in.texts())] == []


def test_commits_that_are_only_in_the_log_are_saved(lived_in, tmp_path):
    damaged = tmp_path / "damaged.db"
    with closing(open_database(lived_in.home.database)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("SELECT count(*) FROM records").fetchall()  # an open reader keeps the log
        late = lived_in.remember("The lynx arrived late")
        for suffix in ("", "-wal"):
            shutil.copy(f"{lived_in.home.database}{suffix}", f"{damaged}{suffix}")
    assert b"lynx arrived" not in damaged.read_bytes()
    overwrite_page(damaged, 1)
    assert rows(salvaged(damaged)[0], "SELECT count(*) FROM records WHERE id = ?", late) == [(1,)]


def test_an_event_whose_digests_are_lost_is_still_known_by_its_id(quiet, session):
    for prompt in ("Rename the walrus module", "The ibex lives in room nine"):
        session.prompt(prompt)
    quiet.watch(session)
    with quiet.store() as store:
        digests = [(key,) for (key,) in store.db.execute("SELECT key FROM identities")]
        store.forget(store.records()[1].id)
        store.db.executemany("DELETE FROM identities WHERE key = ?", digests)
    quiet.watch(session)
    assert quiet.texts() == ["Rename the walrus module"]


def test_a_whole_store_is_left_as_it_is(lived_in):
    before = lived_in.home.database.read_bytes()
    assert salvage(lived_in.home).damaged_store is None
    assert lived_in.home.database.read_bytes() == before and not lived_in.home.backups.exists()


def test_a_restore_over_a_damaged_store_keeps_the_forgotten_out_and_a_purge_reaches_that_store(lived_in):
    forgotten, purged = lived_in.remember("The ibex is retired"), lived_in.remember("Otters ship on Monday")
    backup = lived_in.back_up()
    lived_in.forget(id=forgotten)
    lived_in.remember("The lynx arrived late")
    overwrite_page(lived_in.home.database, 1)
    done = lived_in.restore(backup)
    assert (done.still_forgotten, done.may_have_returned, done.left_behind) == ([forgotten], False, 1)
    lived_in.forget(id=purged, purge=True)
    assert Path(done.replaced_store).name not in lived_in.files_holding("otters ship")
    assert list(lived_in.bring_back(Path(done.replaced_store), missing=True).memories.values()) == [
        "The lynx arrived late"
    ]


def test_a_sqlite_that_is_too_old_is_named_before_a_store_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    for opening in (open_database, check_store):
        with pytest.raises(AfterwordError, match=r"needs SQLite 3\.35 or later.*uses SQLite 3\.34\.1"):
            opening(tmp_path / "afterword.db")
    assert not list(tmp_path.iterdir())


def test_a_restore_says_when_nothing_of_the_replaced_store_can_be_read(lived_in):
    backup = lived_in.back_up()
    lived_in.home.database.write_bytes(b"not a store" * 1000)
    assert lived_in.restore(backup).still_forgotten is None
    check_store(lived_in.home.database)
