"""The migrator itself, on made-up changes that follow the real ones."""

import os
import resource
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from afterword.config.home import Home
from afterword.ops.backups import copies
from afterword.shared.model.errors import AfterwordError
from afterword.shared.store import migrations
from afterword.shared.store.database import get_meta, open_database, set_meta, transaction

from ..support.harness import wait_for

TODAY = migrations.VERSION
ADDS_A_TABLE = "CREATE TABLE later (n); INSERT INTO later VALUES (1); -- ends in a comment"
COUNTS = "UPDATE later SET n = n + 1;"
ENDLESS = """DELETE FROM meta; CREATE TABLE later (n);
WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c LIMIT 1e6) INSERT INTO later SELECT n FROM c;
WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT count(*) FROM c;"""
NEXT_RELEASE = """
import sys
from pathlib import Path
from afterword.shared.model.errors import AfterwordError
from afterword.shared.store import migrations
from afterword.shared.store.database import open_database
for script in sys.argv[2:]:
    migrations.VERSION += 1
    migrations.SCRIPTS[migrations.VERSION] = Path(script)
print(flush=True)
sys.stdin.read()
try:
    open_database(Path(sys.argv[1]))
except AfterwordError as error:
    sys.exit(str(error))
"""


@pytest.fixture
def home(tmp_path):
    (tmp_path / "it's 100% mine").mkdir()
    home = Home(tmp_path / "it's 100% mine")
    with closing(open_database(home.database)) as db:
        set_meta(db, "kept", "x" * 300_000)
    return home


@pytest.fixture
def next_release(home, tmp_path):
    """Starts a program with these further migrations. It opens the store once its input is closed."""
    started = []

    def start(*scripts, **options):
        files = [tmp_path / f"{len(started)}-{position}.sql" for position in range(len(scripts))]
        for file, script in zip(files, scripts, strict=True):
            file.write_text(script)
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-c", NEXT_RELEASE, home.database, *files]
        started.append(subprocess.Popen(command, text=True, **pipes, **options))
        started[-1].stdout.readline()
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def complaint_of(process):
    return process.communicate(timeout=60)[1]


def dump_of(file):
    with closing(sqlite3.connect(file)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return migrations.version_of(db), sorted(db.iterdump())


def later_of(home):
    with closing(sqlite3.connect(home.database)) as db:
        return migrations.version_of(db), db.execute("SELECT n FROM later").fetchall()


def test_the_scripts_are_numbered_from_three_without_a_gap():
    files = sorted(path.name for path in (migrations.SCHEMA.parent / "migrations").glob("*.sql"))
    assert [name[:5] for name in files] == [f"{version:04}_" for version in range(3, TODAY + 1)]


def test_a_fresh_store_is_current_and_needs_no_backup(home):
    assert dump_of(home.database)[0] == TODAY
    assert not home.backups.exists()


def test_scripts_run_in_order_after_a_private_backup(home, next_release):
    before = dump_of(home.database)
    assert complaint_of(next_release(ADDS_A_TABLE, COUNTS, "UPDATE later SET n = n * 10")) == ""
    assert later_of(home) == (TODAY + 3, [(20,)])
    [backup] = home.backups.iterdir()
    assert backup.name == f"before-upgrade-from-{TODAY}.db"
    assert dump_of(backup) == before
    assert (home.backups.stat().st_mode | backup.stat().st_mode) & 0o077 == 0


def test_a_failing_script_is_undone_and_runs_again(home, next_release):
    failed = next_release(ADDS_A_TABLE, f"{COUNTS} DELETE FROM meta; SELECT nonsense FROM later")
    complaint = complaint_of(failed)
    assert f"could not be upgraded from format {TODAY + 1}" in complaint and "disk" not in complaint
    assert later_of(home) == (TODAY + 1, [(1,)])
    assert complaint_of(next_release(ADDS_A_TABLE, COUNTS)) == ""
    assert later_of(home) == (TODAY + 2, [(2,)])
    with closing(sqlite3.connect(home.database)) as db:
        assert get_meta(db, "kept")


def test_a_killed_migration_loses_nothing_and_runs_again(home, next_release):
    before, log = dump_of(home.database), home.root / "afterword.db-wal"
    killed = next_release(ENDLESS)
    killed.stdin.close()
    wait_for(lambda: log.exists() and log.stat().st_size > 1e6)  # some of its work is on disk
    killed.kill()
    assert killed.wait() == -signal.SIGKILL
    assert dump_of(home.database) == before
    (home.backups / ".draft").write_bytes(os.urandom(5000))  # as after a kill during the backup
    assert complaint_of(next_release(ADDS_A_TABLE)) == ""
    assert later_of(home) == (TODAY + 1, [(1,)])
    assert [dump_of(each) for each in home.backups.iterdir()] == [before]


def test_migrators_at_once_apply_each_script_once(home, next_release):
    before = dump_of(home.database)
    slow = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c LIMIT 1e6) SELECT count(*) FROM c;"
    racing = [next_release(slow + ADDS_A_TABLE, COUNTS) for _ in range(3)]
    for process in racing:
        process.stdin.close()
    assert [(process.stderr.read(), process.wait()) for process in racing] == [("", 0)] * 3
    assert later_of(home) == (TODAY + 2, [(2,)])
    assert [dump_of(each) for each in home.backups.iterdir()] == [before]


@pytest.mark.parametrize(("room", "backups"), [(100_000, 0), (2_000_000, 1)], ids=["backup", "script"])
def test_a_full_disk_is_named_and_leaves_the_store_as_it_was(home, next_release, room, backups):
    before = dump_of(home.database)
    cramped = next_release(
        "CREATE TABLE later AS SELECT zeroblob(3e6) AS n",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert "needs room on the disk" in complaint_of(cramped)
    assert dump_of(home.database) == before
    assert [dump_of(each) for each in home.backups.iterdir()] == [before] * backups


def test_an_older_program_is_refused_even_if_it_had_the_store_open(home, next_release):
    with closing(open_database(home.database)) as db:
        assert complaint_of(next_release(ADDS_A_TABLE)) == ""
        upgraded = dump_of(home.database)
        with pytest.raises(AfterwordError, match="newer Afterword"), transaction(db):
            set_meta(db, "kept", "by the older program")
        assert not db.in_transaction
    with pytest.raises(AfterwordError, match="newer Afterword"):
        open_database(home.database)
    assert dump_of(home.database) == upgraded


def test_a_store_from_before_the_first_release_is_refused_and_left_as_it_is(home):
    with closing(sqlite3.connect(home.database)) as db:
        db.execute("PRAGMA user_version = 1")
    before = dump_of(home.database)
    for opening in (open_database, copies.check):
        with pytest.raises(AfterwordError, match=r"has format 1, which is older than .*first release"):
            opening(home.database)
    assert dump_of(home.database) == before and not home.backups.exists()


@pytest.mark.parametrize("command", ["up", "status", "export", "list"])
def test_commands_refuse_a_newer_store(own_stack, command):
    stack = own_stack()
    stack.home.create()
    with closing(open_database(stack.home.database)) as db:
        db.execute(f"PRAGMA user_version = {TODAY + 1}")
    refused = stack.cli(command, check=False)
    assert refused.returncode and "newer Afterword" in refused.stderr
    assert not stack.processes()
