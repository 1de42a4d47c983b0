"""`doctor`, and the repair at a session's start, on a real stack."""

import json
import shutil
import sys

import pytest

from afterword.config.wired import read_wired
from afterword.producers.agents.claude_code.setup import ClaudeSetup

from ...support.harness import wait_for
from ..setup.test_wiring import AGENT, read, unwire, wire, write


@pytest.fixture
def wired(fragile):
    shutil.rmtree(fragile.user / ".claude", ignore_errors=True)
    wire(AGENT, fragile.home)
    yield fragile
    (fragile.user / ".claude" / "settings.json").unlink()
    unwire(AGENT, fragile.home)


@pytest.fixture
def settings(wired):
    return wired.user / ".claude" / "settings.json"


def problems(stack, *options, **keywords):
    done = stack.cli("doctor", "--json", *options, check=False, **keywords)
    report = json.loads(done.stdout)
    found = [
        f"{each['detail']} {each['remedy']}" for each in report["findings"] if each["state"] == "problem"
    ]
    assert done.returncode == bool(found) != report["healthy"]
    return "\n".join(found)


def start_session(stack):
    stack.hook(ClaudeSetup().probe("a-real-session", str(stack.user))[1])


def test_a_sound_installation_passes_and_the_probe_leaves_nothing(wired):
    said = wired.cli("doctor").stdout
    assert "hook: a probe was answered and stored" in said and "MCP server: it answers" in said
    assert wired.rows("SELECT count(*) FROM records") == wired.rows("SELECT count(*) FROM sessions") == [(0,)]


def test_missing_and_doubled_entries_are_named_and_fixed(wired, settings):
    edited = read(settings)
    del edited["hooks"]["Stop"]
    edited["hooks"]["PreToolUse"] *= 2
    write(settings, edited)
    write(wired.user / ".claude.json", {})
    found = problems(wired)
    assert "doubled for PreToolUse; missing for Stop" in found and "MCP server missing" in found
    assert read(settings) == edited
    assert problems(wired, "--fix") == ""


@pytest.mark.full
def test_a_moved_installation_fails_both_probes_and_is_fixed(wired, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(sys, "executable", str(wired.user / "moved" / "python"))
        wire(AGENT, wired.home)
    found = problems(wired)
    assert "hooks outdated" in found and "neither answered nor stored" in found and "did not answer" in found
    assert problems(wired, "--fix") == ""


@pytest.mark.full
def test_what_the_user_switched_off_is_reported_and_left(wired, settings):
    write(settings, read(settings) | {"disableAllHooks": True})
    wired.cli("pause", "--project", "shop", "--only", "capture")
    found = problems(wired, "--fix")
    wired.cli("resume", "--project", "shop")
    assert "disableAllHooks" in found and "afterword resume --project shop" in found


def test_a_missing_redis_server_is_named(wired):
    assert "Install Redis" in problems(wired, env={"AFTERWORD_REDIS_SERVER": "no-such-server"})


@pytest.mark.full
def test_a_stopped_stack_is_started_only_by_a_fix(wired):
    wired.down()
    assert "afterword up" in problems(wired) and wired.processes() == []
    assert problems(wired, "--fix") == ""


@pytest.mark.full
def test_a_frozen_stage_is_named_and_restarted(wired):
    wired.processes("index")[0].suspend()
    assert "index is suspended" in problems(wired)
    assert problems(wired, "--fix") == ""


def test_a_sessions_start_repairs_what_changed(wired, settings):
    whole = read(settings)
    write(settings, whole | {"hooks": {"SessionStart": whole["hooks"]["SessionStart"]}})
    start_session(wired)
    wait_for(lambda: read(settings) == whole and not read_wired(wired.home)[0].has_changed())
