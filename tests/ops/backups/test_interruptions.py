"""A closed terminal, a kill or a power cut at any point of `backup`, `restore` or `salvage`."""

import itertools
import os
import shutil
import signal
import subprocess
import sys

import pytest

from afterword.ops.backups.salvaging import salvage
from afterword.shared.store.database import check_store

from ...support.harness import wait_for
from ...support.homes import QuietHome, overwrite_page, root_page, rows

# Runs the command, and signals itself before its nth step that opens a store or changes a name.
INTERRUPTED = """
import os, sys
from afterword.client.cli import main
number, left, part = int(sys.argv.pop(1)), int(sys.argv.pop(1)), sys.argv.pop(1)
def count(event, arguments):
    global left
    steps = ("sqlite3.connect", "os.rename", "os.symlink", "shutil.copyfile", "shutil.rmtree", "os.kill")
    if event in steps and part in f"{event} {arguments}" and (left := left - 1) == 0:
        os.kill(os.getpid(), number)
sys.addaudithook(count)
main()
"""


def interrupted(number, step, *command, part="", env=None):
    """Tells whether the signal came before the command's end."""
    done = subprocess.run(
        [sys.executable, "-c", INTERRUPTED, *map(str, (int(number), step, part, *command))],
        env=env,
        capture_output=True,
        text=True,
    )
    assert done.returncode in (0, -number, 128 + number) and "Traceback" not in done.stderr, done.stderr
    return done.returncode != 0


@pytest.mark.full
@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGKILL], ids=lambda each: each.name)
@pytest.mark.parametrize("command", ["backup", "restore", "salvage"])
def test_a_signal_at_any_step_leaves_a_store_and_nothing_that_a_purge_misses(tmp_path, command, number):
    start = QuietHome(tmp_path / "start" / "home")
    purged = start.remember("Otters ship on Monday")
    backup = start.back_up()
    start.remember("The lynx arrived late")
    start.home.stopped_marker.touch()
    if command == "salvage":
        overwrite_page(start.home.database, root_page(start.home.database, "records_by_kind"))
    for step in itertools.count(1):
        quiet = QuietHome(shutil.copytree(start.home.root, tmp_path / str(step) / "home"))
        (elsewhere := tmp_path / str(step) / "elsewhere").mkdir()
        arguments = {"backup": [elsewhere / "copy.db"], "restore": [backup], "salvage": []}[command]
        env = os.environ | {"AFTERWORD_HOME": str(quiet.home.root)}
        if not interrupted(number, step, command, *arguments, env=env):
            break
        if number != signal.SIGKILL:
            assert not list(elsewhere.parent.rglob("*.incomplete*"))
        assert quiet.home.is_down()
        salvage(quiet.home) if command == "salvage" else check_store(quiet.home.database)
        quiet.forget(id=purged, purge=True)
        assert quiet.files_holding("otters") == []
        assert list(elsewhere.iterdir()) == []
        stores = [quiet.home.database, *quiet.home.backups.glob("*.db")]
        assert any(rows(each, "SELECT 1 FROM records WHERE text LIKE '%lynx%'") for each in stores)
    assert step > 5


@pytest.mark.full
@pytest.mark.parametrize(
    ("number", "part"),
    [(signal.SIGTERM, "os.rename"), (signal.SIGKILL, "os.rename"), (signal.SIGKILL, f", {signal.SIGTERM:d}")],
    ids=["ended while stopped", "killed while stopped", "killed while stopping"],
)
def test_hooks_bring_the_stack_back_after_a_restore_that_was_cut_short(
    own_stack, session, project, number, part
):
    stack = own_stack().up()
    stack.cli("remember", "Otters ship on Monday", "--project", project)
    assert interrupted(number, 1, "restore", stack.json("backup")["file"], part=part, env=stack.env)
    assert not stack.home.is_down()
    assert number == signal.SIGKILL or not stack.home.stopped_marker.exists()
    stack.hook(session.prompt("Rename the walrus module"), project)
    wait_for(lambda: not stack.home.stopped_marker.exists())
    assert stack.texts(project) == ["Rename the walrus module"]


def test_a_file_is_synced_before_it_gets_its_name_and_its_folder_after(quiet, monkeypatch):
    quiet.remember("Otters ship on Monday")
    steps, fsync, replace = [], os.fsync, os.replace
    monkeypatch.setattr(os, "fsync", lambda handle: (steps.append(os.fstat(handle).st_ino), fsync(handle)))
    monkeypatch.setattr(os, "replace", lambda old, new: (steps.append(str(new)), replace(old, new)))
    backup = quiet.back_up()
    for file in (str(backup), quiet.restore(backup).replaced_store, str(quiet.home.database)):
        at = steps.index(file)
        assert (steps[at - 1], steps[at + 1]) == (os.stat(file).st_ino, os.stat(os.path.dirname(file)).st_ino)


def test_commits_ask_for_the_fullest_sync(quiet):
    with quiet.store() as store:
        pragmas = ("synchronous", "fullfsync", "checkpoint_fullfsync")
        assert [store.db.execute(f"PRAGMA {each}").fetchone()[0] for each in pragmas] == [2, 1, 1]
