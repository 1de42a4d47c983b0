"""Metrics, retrying, rebuilding, limits, privacy of files, and upgrades under a running stack."""

import json
import os
import subprocess
import urllib.request
from contextlib import closing, suppress

import pytest
from prometheus_client.parser import text_string_to_metric_families

from afterword.client import InvalidInput, Unavailable
from afterword.config.home import Home
from afterword.producers.delivery.payloads import aside
from afterword.producers.delivery.spool import write_spool
from afterword.shared import bus
from afterword.shared.model import limits
from afterword.shared.model.errors import AfterwordError
from afterword.shared.protocol import keys
from afterword.shared.store.database import open_database

from ...support.commands import AFTERWORD
from ...support.harness import wait_for
from ..team.server import free_port


def samples(text):
    return {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def change_store(stack, script):
    with closing(open_database(stack.home.database)) as db:
        db.executescript(script)


def test_metrics_give_backlog_age_latency_and_failures(fragile, session, project):
    def now():
        return samples(fragile.cli("metrics").stdout)

    before = now()
    fragile.hook(session.prompt("Count the kingfishers"), project)
    fragile.settle()
    assert fragile.found(project, "kingfishers")
    with bus.connect(fragile.home, 5) as redis, pytest.raises(AfterwordError, match="see the query log"):
        redis.xadd(keys.READS, {"reply": "broken", "deadline": "inf", "payload": "not JSON"})
        bus.await_reply(redis, "broken", 4)
    grown = [("afterword_latency_seconds_count", path) for path in ("stored", "indexed", "hook", "search")]
    grown += [("afterword_job_seconds_count", "scrub"), ("afterword_failures_total", "query")]
    wait_for(lambda: (after := now()) and all(after.get(key, 0) > before.get(key, 0) for key in grown))

    fragile.processes("dedup")[0].suspend()
    fragile.hook(session.prompt("And the herons"), project)
    stuck = wait_for(lambda: (each := now())["afterword_backlog_age_seconds", "dedup"] > 0 and each)
    assert (stuck["afterword_backlog", "dedup"], stuck["afterword_healthy",], stuck["afterword_up",]) == (
        1,
        0,
        1,
    )


@pytest.mark.full
def test_metrics_are_served_even_of_a_stack_that_is_down(own_stack):
    stack, port = own_stack(), free_port()

    def scrape():
        with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics") as answer:
            return samples(answer.read().decode())

    with subprocess.Popen([AFTERWORD, "metrics", "--port", str(port)], env=stack.env) as server:
        try:
            assert wait_for(scrape)["afterword_up",] == 0
        finally:
            server.terminate()
    assert stack.processes() == []


def test_what_was_set_aside_is_listed_and_stored_once_its_cause_is_gone(fragile, session, project):
    fragile.cli("retry", "--discard")
    refusal = "WHEN instr(new.text, 'cursed') BEGIN SELECT raise(ABORT, 'refused'); END"
    change_store(fragile, f"CREATE TRIGGER refusal BEFORE INSERT ON records {refusal}")
    fragile.hook(session.prompt("The cursed " + "amulet " * 6000), project)
    fragile.hook(b"{ cut short", project)
    fragile.settle()
    stored, unreadable = sorted(fragile.json("set-aside"), key=lambda each: each["stage"])
    assert "refused" in stored["reason"] and "not JSON" in fragile.cli("set-aside").stdout
    assert "Still set aside: 2 items" in fragile.cli("retry", check=False).stderr
    assert "Nothing is set aside as" in fragile.cli("retry", "unknown", check=False).stderr

    change_store(fragile, "DROP TRIGGER refusal")
    assert fragile.json("retry", stored["key"])["retried"] == [stored["key"]]
    assert [text[:17] for text in fragile.found(project, "cursed")] == ["The cursed amulet"]
    assert fragile.json("set-aside") == [unreadable]
    assert fragile.json("retry", "--discard")["discarded"] == [unreadable["key"]]
    assert fragile.status().set_aside == 0


def test_a_payload_that_an_older_version_could_not_read_is_read_again(fragile, session, project):
    arrival = {"kind": "session_start", "channel": "hook", "agent": "claude-code", "session": ""}
    arrival |= {"delivery": project, "time": 1_700_000_000.0, "project": project}
    write_spool(
        fragile.home, [aside(project, "unknown shape", json.dumps(session.prompt("Feed the newts")), arrival)]
    )
    fragile.settle()
    fragile.cli("retry", project)
    [hit] = fragile.observations(project)
    assert (hit.text, hit.time.timestamp(), hit.session) == ("Feed the newts", 1_700_000_000, session.id)


@pytest.mark.parametrize("options", [[], ["--embed"]])
def test_reindex_builds_both_indexes_anew(fragile, project, options):
    fragile.import_conversation(project, [f"Lighthouse number {number} is lit" for number in range(3)])
    fragile.drain()
    generation, vectors = (
        set(os.listdir(fragile.home.keyword_index)),
        fragile.rows("SELECT max(id) FROM pieces"),
    )
    assert fragile.json("reindex", *options)["records"] >= 3
    assert len(fragile.found(project, "lighthouse")) == 3
    assert not generation & set(os.listdir(fragile.home.keyword_index))
    fragile.drain()
    assert (fragile.rows("SELECT max(id) FROM pieces") == vectors) == (not options)
    assert len(fragile.json("search", "a beacon for ships", "--mode", "vector", "--project", project)) == 3


def test_past_the_limit_of_the_stream_hooks_spool_and_writes_are_refused(fragile, session, project):
    intake = fragile.processes("intake")[0]
    intake.suspend()
    with bus.connect(fragile.home, 30) as redis:
        fill = "for i = 1, ARGV[1] do redis.call('XADD', KEYS[1], '*', 'form', 'events', 'payload', '[]') end"
        redis.eval(fill, 1, keys.EVENTS, limits.WAITING_EVENTS)
        fragile.hook(session.prompt("No room at the inn"), project)
        assert (redis.xlen(keys.EVENTS), fragile.status().spool) == (limits.WAITING_EVENTS, 1)
        with fragile.client(project) as memory, pytest.raises(Unavailable, match="pipeline is full"):
            memory.remember("Refused")
        redis.xtrim(keys.EVENTS, 0, approximate=False)
    intake.kill()
    wait_for(lambda: fragile.found(project, "inn") == ["No room at the inn"])


def test_a_payload_nested_past_the_limit_is_set_aside(stack, session, project):
    def nested(levels):
        return json.loads("[" * levels + '"kernel"' + "]" * levels)

    for levels in (limits.EVENT_DEPTH - 2, limits.EVENT_DEPTH - 1):
        stack.hook(session.tool("mcp__db__query", {"plan": nested(levels)}, "ok"), project)
    assert len(stack.texts(project)) == 1
    assert any("more than 100 levels" in each["reason"] for each in stack.json("set-aside"))


def test_a_query_past_the_limit_is_refused(memory):
    assert memory.search("a" * limits.TEXT_CHARS) == []
    with pytest.raises(InvalidInput, match="64,000"):
        memory.search("a" * (limits.TEXT_CHARS + 1))


@pytest.mark.parametrize(("limit", "value"), [("SPOOL_FILES", 2), ("SPOOL_BYTES", 2_500)])
def test_a_full_spool_refuses_more(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    (home := Home(tmp_path)).create()
    for _ in range(2):
        write_spool(home, [{"text": "x" * 1000}])
    with pytest.raises(AfterwordError, match="the spool is full"):
        write_spool(home, [{"text": "x" * 1000}])
    assert len(os.listdir(home.spool)) == 2


@pytest.mark.full
def test_every_file_is_private_whatever_the_umask(own_stack, session, project):
    stack, before = own_stack(), os.umask(0)
    try:
        stack.home.root.mkdir(0o777)
        stack.cli("setup", "--agent", "claude-code")
        stack.cli("remember", "Otters hold hands", "--project", project)
        stack.hook(session.hook("SessionStart", source="startup"), project)
        stack.cli("ui", "--project", project)
        stack.cli("ui", "--stop")
        backup = stack.json("backup")["file"]
        stack.cli("restore", backup)
        stack.cli("down")
        stack.hook(session.prompt("Spooled"), project)
    finally:
        os.umask(before)
    paths = [stack.home.root, *stack.home.root.rglob("*"), backup]
    assert len(paths) > 30 and [path for path in paths if os.stat(path).st_mode & 0o077] == []


@pytest.mark.full
@pytest.mark.parametrize(
    "recorded", [None, {"version": "0.0.9", "folder": "/elsewhere", "changed_at": 2**62}]
)
def test_workers_of_an_older_version_are_restarted_by_the_next_client(fragile, project, recorded):
    record, old = fragile.home.run / "launch.json", set(fragile.processes())
    record.write_text(json.dumps(json.loads(record.read_text()) | {"release": recorded}))
    fragile.cli("remember", "Upgraded", "--project", project)
    assert not old & set(fragile.processes()) and fragile.found(project, "Upgraded")
