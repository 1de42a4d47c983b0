"""Work survives the death of any part, and `status` does not hide it."""

import shutil
from contextlib import closing

import pytest

from afterword.client import Unavailable
from afterword.config.settings import load_settings
from afterword.ops.stack import lifecycle
from afterword.producers.delivery.spool import spooled_files
from afterword.shared import bus
from afterword.shared.model.stages import Stage
from afterword.shared.protocol import keys
from afterword.shared.search.keywords.schema import open_index
from afterword.shared.store.database import open_database, transaction

from ...support.harness import wait_for
from ...support.scenes import said

STAGES = [stage.value for stage in Stage]


def freeze(stack, name):
    [process] = stack.processes(name)
    process.suspend()
    wait_for(lambda: process.status() == "stopped")
    return process


@pytest.mark.parametrize("stage", STAGES)
def test_events_in_a_killed_stages_hands_are_searchable_exactly_once(fragile, session, project, stage):
    process = freeze(fragile, stage)
    # New words each time, or the cache would leave the embed pool nothing to do.
    texts = [f"The lemur number {number} was seen in the {stage} garden" for number in range(5)]
    for text in texts:
        fragile.hook(session.prompt(text))
    fragile.hook(session.hook("SessionEnd"))
    if stage != "query":
        wait_for(lambda: fragile.status().stages[stage].backlog)
    process.kill()
    fragile.drain()
    with fragile.client(project) as memory:
        for mode in ("keyword", "vector"):
            hits = memory.search("lemur in the garden", mode=mode, kind="observation")
            assert sorted(hit.text for hit in hits) == texts
        assert len(memory.list(kind="episode")) == 1


def test_what_was_in_a_killed_redis_comes_back_from_the_transcript(fragile, session, project):
    fragile.hook(session.prompt("Before the crash"))
    fragile.settle()
    intake = freeze(fragile, "intake")
    fragile.hook(session.prompt("Only in memory"))
    session.write()
    fragile.processes("redis")[0].kill()
    intake.resume()
    wait_for(lambda: fragile.rows("SELECT 1 FROM records WHERE text = 'Only in memory'"))
    with fragile.client(project) as memory:
        memory.drain(60)
    assert sorted(fragile.texts(project)) == ["Before the crash", "Only in memory"]


def test_a_frozen_redis_costs_no_event_and_duplicates_none(fragile, session, project):
    redis = freeze(fragile, "redis")
    fragile.hook(session.prompt("While frozen"))
    assert len(spooled_files(fragile.home)) == 1
    assert "redis does not answer" in fragile.status().problems[0]
    redis.resume()
    assert fragile.texts(project) == ["While frozen"]


@pytest.mark.parametrize("stage", STAGES)
def test_a_frozen_stage_makes_status_and_drain_fail_and_name_it(fragile, stage):
    freeze(fragile, stage)
    result = fragile.cli("status", check=False)
    assert result.returncode == 1
    assert result.stderr.startswith(f"{stage} is ")
    with pytest.raises(Unavailable, match=f"^{stage} is "):
        fragile.drain()


def test_a_write_that_timed_out_fails_and_is_not_made_later(fragile, project):
    scrub = freeze(fragile, "scrub")
    with fragile.client(project, timeout=0.5) as memory, pytest.raises(Unavailable, match="not confirmed"):
        memory.remember("Too late")
    scrub.resume()
    fragile.settle()
    assert fragile.found(project, "late") == []


def test_a_write_that_was_made_but_not_confirmed_is_safe_to_repeat(fragile, project):
    index = freeze(fragile, "index")  # it sends the receipts
    with fragile.client(project, timeout=3) as hasty, pytest.raises(Unavailable, match="safe to repeat"):
        hasty.observe("The deploy failed")
    wait_for(lambda: fragile.rows("SELECT 1 FROM records WHERE text = 'The deploy failed'"))
    index.resume()
    with fragile.client(project) as memory:
        repeated = memory.observe("The deploy failed")
        assert [(each.id, each.count) for each in memory.list(kind="observation")] == [(repeated.id, 1)]
        memory.observe("The deploy failed")
        assert sum(each.count for each in memory.list(kind="observation")) == 2


def test_an_event_that_keeps_killing_the_scrubber_is_set_aside(fragile, session, project):
    scrub = freeze(fragile, "scrub")
    for text in ("Poison", "Harmless"):
        fragile.hook(session.prompt(text))
    with bus.connect(fragile.home, 5) as redis:
        redis.hset(keys.ATTEMPTS, redis.xrange(keys.EVENTS)[0][0], 3)
    scrub.resume()
    assert fragile.texts(project) == ["Harmless"]
    assert "outlasted its worker" in fragile.status().last_set_aside


@pytest.mark.full
def test_down_and_up_lose_nothing_that_was_stored_waiting_or_sent_meanwhile(fragile, session, project):
    with fragile.client(project) as memory:
        memory.remember("ibis saved")
    freeze(fragile, "scrub")
    fragile.hook(session.prompt("ibis waiting with DB_PASSWORD=" + "k9x2mq71"))
    fragile.cli("down")
    fragile.hook(session.prompt("ibis spooled"))
    assert (fragile.processes(), fragile.status().spool, fragile.files_holding("k9x2mq71")) == ([], 2, [])
    fragile.cli("up")
    fragile.settle()
    found = sorted(text.split()[1] for text in fragile.found(project, "ibis"))
    assert found == ["saved", "spooled", "waiting"]


@pytest.mark.full
def test_a_command_that_starts_the_stack_waits_for_a_keyword_index_that_is_built_anew(own_stack):
    stack = own_stack().up()
    stack.import_conversation("shop", [said("Feed the walrus")])
    stack.down()
    shutil.rmtree(stack.home.keyword_index)  # as a restore does
    lifecycle.ensure_running(stack.home, load_settings(stack.home))
    [folder] = stack.home.keyword_index.iterdir()
    assert open_index(folder).searcher().num_docs
    assert "Feed the walrus" in stack.found("shop", "walrus")


@pytest.mark.parametrize("times", [1, pytest.param(10, marks=pytest.mark.full)])
def test_starting_after_supervisor_was_killed_leaves_no_orphans(fragile, session, project, times):
    count = len(fragile.processes())
    for number in range(times):
        before = fragile.processes()
        fragile.processes("supervisor")[0].kill()
        wait_for(lambda: not fragile.processes("supervisor"))
        assert "supervisor has died" in fragile.status().problems[0]
        fragile.hook(session.prompt(f"Round {number}"))
        fragile.up()
        assert len(fragile.processes()) == count
        assert not set(before) & set(fragile.processes())
    assert len(fragile.texts(project)) == times


@pytest.mark.full
def test_a_hook_replaces_a_killed_supervisor(fragile, session, project):
    fragile.processes("supervisor")[0].kill()
    with bus.connect(fragile.home, 5) as redis:
        wait_for(lambda: not redis.exists(keys.ALIVE))
    fragile.hook(session.prompt("Still captured"))
    wait_for(lambda: fragile.status().healthy)
    assert fragile.texts(project) == ["Still captured"]


@pytest.mark.full
def test_a_stage_that_beats_but_finishes_nothing_is_reported_as_stalled(fragile, session, project):
    with closing(open_database(fragile.home.database)) as db, transaction(db):
        fragile.hook(session.prompt("Held up"))
        wait_for(lambda: fragile.status().stages["dedup"].state == "stalled")
    assert fragile.texts(project) == ["Held up"]


@pytest.mark.full
def test_a_restart_that_was_cut_short_is_not_taken_for_down(own_stack, session, project):
    stack = own_stack()
    stack.down()
    stack.home.restart_marker.touch()
    stack.hook(session.prompt("After the interruption"), project)
    wait_for(lambda: stack.status().running)
    assert stack.texts(project) == ["After the interruption"]


def test_a_worker_that_was_frozen_before_its_first_heartbeat_is_not_called_starting(fragile):
    [process] = fragile.processes("index")
    process.kill()
    wait_for(lambda: set(fragile.processes("index")) - {process})
    freeze(fragile, "index")
    assert fragile.status().stages["index"].state == "suspended"
