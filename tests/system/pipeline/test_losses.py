"""Events that no transcript holds outlive Redis, and those that die all the same are counted."""

import os
import stat
from contextlib import closing

import pytest

from afterword.config.home import Home, write_private
from afterword.producers.delivery.spool import write_spool
from afterword.shared import bus
from afterword.shared.model import limits
from afterword.shared.model.errors import Unavailable
from afterword.shared.protocol import keys
from afterword.shared.store.database import open_database

from ...support.harness import wait_for
from .test_recovery import freeze


def send(stack, session, count):
    """The session's transcript is never written."""
    texts = [f"Count the otters on day {number}" for number in range(count)]
    for text in texts:
        stack.hook(session.prompt(text))
    return texts


def kill(stack, *names):
    victims = [process for name in names for process in stack.processes(name)]
    for process in victims:
        process.suspend()
    for process in victims:
        process.kill()


def recover(stack):
    wait_for(lambda: stack.status().healthy)
    stack.settle()


@pytest.mark.parametrize("frozen", [pytest.param("scrub", marks=pytest.mark.full), "intake"])
def test_events_that_wait_in_a_killed_redis_are_stored_once(fragile, session, project, frozen):
    lost = fragile.status().lost_events
    process = freeze(fragile, frozen)
    texts = send(fragile, session, 5)
    fragile.hook(session.prompt("It needs DB_PASSWORD=" + "w7q2zk40"))
    kill(fragile, "redis")
    process.resume()
    wait_for(
        lambda: (
            len(
                fragile.rows(
                    "SELECT 1 FROM records WHERE session IN (SELECT id FROM sessions WHERE name = ?)",
                    session.id,
                )
            )
            == 6
        )
    )
    recover(fragile)
    assert fragile.texts(project)[:5] == texts
    assert (fragile.status().lost_events, fragile.files_holding("w7q2zk40")) == (lost, [])


@pytest.mark.full
def test_a_hook_that_finds_no_keeper_spools_as_well(fragile, session, project):
    supervisor = freeze(fragile, "supervisor")
    kill(fragile, "intake")
    texts = send(fragile, session, 2)
    kill(fragile, "redis")
    supervisor.resume()
    recover(fragile)
    assert fragile.texts(project) == texts


@pytest.mark.full
def test_what_dies_with_both_copies_is_counted_unless_transcribed(fragile, session, project, tmp_path):
    lost = fragile.status().lost_events
    with_transcript = type(session)(session.folder, tmp_path / "kept")
    fragile.hook(with_transcript.prompt("Before the crash"))
    fragile.settle()
    freeze(fragile, "intake")
    send(fragile, session, 3)
    fragile.hook(session.hook("PreToolUse", tool_name="Bash", tool_input={"command": "ls"}))
    fragile.hook(with_transcript.prompt("Only in memory"))
    with_transcript.write()
    assert fragile.status().lost_events == lost
    kill(fragile, "intake", "redis")
    wait_for(lambda: fragile.rows("SELECT 1 FROM records WHERE text = 'Only in memory'"))
    recover(fragile)
    assert fragile.json("status")["lost_events"] == lost + 3
    assert f"{lost + 3} hook events died with Redis" in fragile.cli("status").stdout
    assert f"afterword_lost_events {lost + 3}.0" in fragile.cli("metrics").stdout


@pytest.mark.full
def test_a_clean_stop_counts_no_loss(fragile, session, project):
    lost = fragile.status().lost_events
    freeze(fragile, "scrub")
    texts = send(fragile, session, 3)
    fragile.down()
    assert (fragile.status().lost_events, fragile.status().spool) == (lost, 3)
    fragile.up()
    assert (fragile.texts(project), fragile.status().lost_events) == (texts, lost)


@pytest.mark.parametrize(
    ("sizes", "is_full"),
    [([4 * 2**20] + [5_000] * 400, False), ([5_000] * 400 + [2**24] * (limits.WAITING_BYTES // 2**24), True)],
    ids=["a large one first", "large ones last"],
)
def test_the_stream_is_full_by_its_true_size(fragile, session, sizes, is_full):
    intake = freeze(fragile, "intake")
    with closing(bus.connect(fragile.home, 30)) as redis:
        for size in sizes:
            redis.xadd(keys.EVENTS, {"payload": bytes(size)})
        fragile.hook(session.prompt("Is there room?"))
        assert (redis.xlen(keys.EVENTS) - len(sizes), fragile.status().spool) == (not is_full, is_full)
        if is_full:
            with pytest.raises(Unavailable, match="pipeline is full"):
                bus.refuse_if_full(redis)
        else:
            bus.refuse_if_full(redis)
        redis.xtrim(keys.EVENTS, 0, approximate=False)
    intake.kill()


@pytest.mark.parametrize(
    "write",
    [
        lambda home: write_spool(home, [{"text": "Hi"}]),
        lambda home: write_private(home.spool / "a.json", "{}"),
    ],
    ids=["spool", "private file"],
)
def test_a_file_is_synced_before_it_gets_its_name_and_its_folder_after(tmp_path, monkeypatch, write):
    (home := Home(tmp_path)).create()
    steps = []

    def note(step):
        def call(descriptor, *_):
            kind = "folder" if stat.S_ISDIR(os.fstat(descriptor).st_mode) else "file"
            steps.append((step, kind, [path.suffix for path in home.spool.iterdir()]))

        return call

    monkeypatch.setattr("os.fsync", note("fsync"))
    monkeypatch.setattr("fcntl.F_FULLFSYNC", 51, raising=False)  # as on macOS
    monkeypatch.setattr("fcntl.fcntl", note("full"))
    write(home)
    assert steps == [
        ("fsync", "file", [".draft"]),
        ("full", "file", [".draft"]),
        ("fsync", "folder", [".json"]),
        ("full", "folder", [".json"]),
    ]


@pytest.mark.parametrize("table", ["sqlite_master", "set_aside"])
def test_status_reports_a_damaged_store_as_a_problem(own_stack, table):
    stack = own_stack()
    stack.down()
    with closing(open_database(stack.home.database)) as db:
        [page] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (table,)).fetchone() or [1]
    with stack.home.database.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(bytes(4096))
    result = stack.cli("status", check=False)
    assert result.returncode == 1
    assert "is damaged" in result.stderr
    assert stack.json("status", check=False)["store_damaged"]
    assert "afterword_healthy 0.0" in stack.cli("metrics").stdout
