"""An idle stack is small, wakes by itself, and is still watched."""

import os

import psutil
import pytest

from afterword.shared.store import migrations
from afterword.workers.base import sleeping

from ...support.agent import Agent, ids_in
from ...support.harness import Stack, wait_for

POOLS = ("scrub", "dedup", "embed", "index", "consolidate")


@pytest.fixture(scope="module")
def drowsy(_users):
    (user := _users / f"drowsy-{os.getpid()}").mkdir()
    stack = Stack(user, AFTERWORD_IDLE_SECONDS=2).up()
    yield stack
    stack.down()


@pytest.fixture
def asleep(drowsy, monkeypatch):
    for name, value in drowsy.env.items():
        monkeypatch.setenv(name, value)
    drowsy.drain()
    return fallen_asleep(drowsy)


def states(stack):
    return {name: stage.state for name, stage in stack.status().stages.items()}


def is_a_shell(process):
    return process.cmdline()[:1] == ["/bin/sh"]


def fallen_asleep(stack):
    wait_for(lambda: all(states(stack)[name] == "asleep" for name in POOLS))
    wait_for(lambda: all(is_a_shell(each) for name in POOLS for each in stack.processes(name)))
    return stack


def starts(stack):
    return [line for line in stack.cli("metrics").stdout.splitlines() if "worker_starts_total{" in line]


def test_idle_pools_hold_next_to_no_memory_and_status_is_healthy(asleep):
    status = asleep.json("status")
    assert status["healthy"] and status["model"]["state"] == "ready"
    assert {name: stage["state"] for name, stage in status["stages"].items()} == {
        **dict.fromkeys(POOLS, "asleep"),
        "intake": "ok",
        "query": "ok",
    }
    assert all(each.memory_info().rss < 10e6 for name in POOLS for each in asleep.processes(name))


def test_a_session_wakes_every_pool_in_its_own_process_and_that_is_no_restart(asleep, session, project):
    def pools():
        return [(each.pid, each.nice()) for name in POOLS for each in asleep.processes(name)]

    before = pools(), starts(asleep)
    asleep.hook(session.prompt("From now on always feed the okapi before noon."))
    asleep.hook(session.hook("SessionEnd"))
    asleep.drain()
    with asleep.client(project) as memory:
        assert "okapi" in memory.search("a hungry giraffe", mode="vector", kind="observation")[0].text
        assert len(memory.list(kind="episode")) == 1
    assert (pools(), starts(fallen_asleep(asleep))) == before
    assert len(before[1]) == 7


def test_after_a_pause_a_guard_a_start_and_a_prompt_are_answered_in_full(asleep, project, tmp_path):
    with asleep.client(project) as memory:
        guard = memory.remember("Never force-push to main", triggers=["bash:push --force"], guard=True)
        rule = memory.remember("Always use pnpm")
        fact = memory.remember("The staging database is called pangolin and lives in Frankfurt")
    asleep.drain()
    fallen_asleep(asleep)
    guarded, starting, typing = (Agent(asleep, project, tmp_path) for _ in range(3))
    assert guard.text in guarded.before("Bash", command="git push --force origin main") and guarded.denied
    assert rule.id in ids_in(starting.start())
    assert fact.id in ids_in(typing.prompt("Where does the staging database pangolin live?"))


@pytest.mark.parametrize("stage", ["scrub", "embed"])
def test_a_sleeping_pool_that_is_frozen_or_gone_is_not_called_asleep(asleep, stage):
    [supervisor], [process] = asleep.processes("supervisor"), asleep.processes(stage)
    supervisor.suspend()  # or it would replace the process before anyone could look
    try:
        process.suspend()
        wait_for(lambda: states(asleep)[stage] == "suspended")
        process.kill()
        wait_for(lambda: states(asleep)[stage] in ("down", "starting"))
        assert not asleep.status().healthy
    finally:
        supervisor.resume()
    wait_for(lambda: asleep.status().healthy)


def test_a_woken_pool_keeps_the_settings_that_the_stack_began_with(asleep, project):
    model = asleep.status().model
    asleep.home.settings_file.write_text('document_prompt = "passage: "\nscrub_patterns = ["ZEBRA-[0-9]+"]')
    try:
        with asleep.client(project) as memory:
            saved = memory.remember("The gate opens with ZEBRA-1234 every morning")
            memory.drain()
            assert "ZEBRA" not in saved.text  # but a new pattern counts at once, as ever
            assert [hit.id for hit in memory.search("a door at dawn", mode="vector")] == [saved.id]
        assert asleep.status().model == model
    finally:
        asleep.home.settings_file.unlink()


@pytest.mark.full
def test_sleeping_pools_outlast_redis_and_end_with_the_stack(own_stack, session, project):
    stack = own_stack(AFTERWORD_IDLE_SECONDS=2, AFTERWORD_SCRUB_WORKERS=2).up()
    stack.drain()
    fallen_asleep(stack).processes("redis")[0].kill()
    stack.hook(session.prompt("After the crash"))
    wait_for(lambda: stack.status().healthy)
    assert stack.texts(project) == ["After the crash"]
    members = fallen_asleep(stack).processes()
    stack.cli("down")
    assert not [each for each in members if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize(
    ("format_then", "waits"), [(migrations.VERSION, False), (migrations.VERSION - 1, True)]
)
def test_a_worker_that_wakes_on_a_newer_format_leaves_the_store_to_the_restart(
    monkeypatch, format_then, waits
):
    left = sleeping.BeforeSleep(settings={}, store_format=format_then)
    monkeypatch.setenv("AFTERWORD_RUN_BEFORE_SLEEP", left.model_dump_json())
    monkeypatch.setattr(sleeping, "before_sleep", sleeping.before_sleep.__wrapped__)
    assert sleeping.slept_through_new_format() == waits
    assert "AFTERWORD_RUN_BEFORE_SLEEP" not in os.environ
