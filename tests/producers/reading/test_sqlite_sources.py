"""Another program's SQLite file is read as that program committed it, and is never changed."""

import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing

import pytest

from afterword.producers.reading.sqlite_files import in_short_queries, read_only
from afterword.shared.model.errors import InvalidInput

# It runs each line as SQL. It is a process of its own because SQLite's locks belong to a process.
PROGRAM = """
import sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
for line in sys.stdin:
    db.execute(line).fetchall()
    print("done", flush=True)
"""
WAL = "PRAGMA journal_mode = WAL"
FILLED = ["CREATE TABLE notes (text)", "INSERT INTO notes VALUES ('committed')"]
SPILLED = [
    "PRAGMA cache_size = 1",
    "BEGIN",
    "UPDATE notes SET text = 'uncommitted'",
    """WITH RECURSIVE n(i) AS (VALUES (1) UNION SELECT i + 1 FROM n LIMIT 200)
    INSERT INTO notes SELECT zeroblob(4000) FROM n""".replace("\n", " "),
]
EMPTIED = "PRAGMA wal_checkpoint(TRUNCATE)"
STATES = {
    "an empty log": [WAL, *FILLED, EMPTIED],
    "commits in the log": [WAL, *FILLED],
    "a log that is all copied back": [WAL, *FILLED, "PRAGMA wal_checkpoint(RESTART)"],
    "a log with no commit": [WAL, *FILLED, EMPTIED, *SPILLED],
    "a log with no index file": ["PRAGMA locking_mode = EXCLUSIVE", WAL, *FILLED, EMPTIED],
    "an unfinished journal": [*FILLED, *SPILLED],
    "a kept journal": ["PRAGMA journal_mode = PERSIST", *FILLED],
    "no journal": FILLED,
}


@pytest.fixture
def source(tmp_path):
    (tmp_path / "theirs").mkdir()
    return tmp_path / "theirs" / "memory.db"


@pytest.fixture
def program(source):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", PROGRAM, source], text=True, **pipes) as process:
        yield process


def run(program, statements):
    for statement in statements:
        print(statement, file=program.stdin, flush=True)
        assert program.stdout.readline() == "done\n"


def files_in(folder, time="st_ctime_ns"):
    return {f.name: (f.stat().st_ino, getattr(f.stat(), time), f.read_bytes()) for f in folder.iterdir()}


def notes(path):
    with read_only(path) as db:
        return [row["text"] for row in db.execute("SELECT text FROM notes")]


def notes_in_place(path):
    with in_short_queries(path) as query:
        return [row["text"] for row in query("SELECT text FROM notes")]


@pytest.mark.parametrize("read", [notes, notes_in_place])
@pytest.mark.parametrize("killed", [False, True], ids=["live", "killed"])
@pytest.mark.parametrize("state", STATES)
def test_what_was_committed_is_read_and_no_file_changes(source, program, state, killed, read):
    run(program, STATES[state])
    if killed:
        program.kill()
        program.wait()
    # Run by root, SQLite gives a log that it opens the database's owner, even if it has that already.
    time = "st_mtime_ns" if read is notes_in_place else "st_ctime_ns"
    before = files_in(source.parent, time)
    assert read(source) == ["committed"]
    assert files_in(source.parent, time) == before


@pytest.mark.parametrize("state", ["commits in the log", "no journal"])
def test_short_queries_copy_nothing_and_follow_the_program(source, program, state, monkeypatch):
    run(program, ["PRAGMA busy_timeout = 0", *STATES[state]])
    monkeypatch.setattr(shutil, "copyfile", lambda *_: pytest.fail("it was copied"))
    with in_short_queries(source) as query:
        for count in range(2, 6):
            run(program, [EMPTIED] * (count % 2) + ["INSERT INTO notes VALUES ('more')"])
            assert len(query("SELECT * FROM notes")) == count


def test_the_program_commits_while_its_file_is_read(source, program):
    run(program, STATES["an empty log"])
    with read_only(source) as db:
        run(program, ["INSERT INTO notes VALUES ('meanwhile')", EMPTIED])
        assert db.execute("SELECT count(*) FROM notes").fetchone()[0] == 1
    run(program, ["INSERT INTO notes VALUES ('later')"])
    program.kill()
    assert notes(source) == ["committed", "meanwhile", "later"]


def test_a_log_is_read_in_a_folder_that_cannot_be_written(source, program, tmp_path):
    run(program, STATES["commits in the log"])
    locked = shutil.copytree(source.parent, tmp_path / "locked", ignore=shutil.ignore_patterns("*-shm"))
    for path in (*locked.iterdir(), locked):
        path.chmod(0o500)
    before = files_in(locked)
    assert notes(locked / source.name) == ["committed"]
    assert files_in(locked) == before
    locked.chmod(0o700)


def test_no_copy_has_a_name_while_it_is_read(source, program, tmp_path, monkeypatch):
    run(program, STATES["commits in the log"])
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with read_only(source) as db, closing(sqlite3.connect(":memory:")) as other:
        assert not list(scratch.iterdir())
        db.backup(other)
        assert other.execute("SELECT text FROM notes").fetchall() == [("committed",)]


def test_a_file_that_changes_under_the_reader_is_reported(source, program):
    run(program, FILLED)
    with pytest.raises(InvalidInput, match="changed while it was being read"), read_only(source):
        run(program, ["INSERT INTO notes VALUES (zeroblob(9000))"])
