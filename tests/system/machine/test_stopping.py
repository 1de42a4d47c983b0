"""The stack starts whatever the locale, and no process stays after a move or an uninstall."""

import json
import shutil
import subprocess
import sys
from contextlib import closing
from unittest.mock import patch

import psutil
import pytest

from afterword.config.home import Home
from afterword.config.settings import Settings
from afterword.ops.stack import processes
from afterword.ops.stack.programs import find_redis

from ...support.endpoint import Endpoint
from ...support.harness import wait_for


@pytest.fixture
def small_stack(own_stack):
    """Makes a stack that has no model to load."""
    with closing(Endpoint()) as endpoint:
        yield lambda **env: own_stack(AFTERWORD_EMBEDDING_URL=endpoint.url, **env)


def living(some):
    return [each for each in some if each.is_running() and processes.is_alive(each.pid)]


def ui_process(stack):
    stack.cli("ui")
    return psutil.Process(json.loads((stack.home.run / "ui.json").read_text())["pid"])


@pytest.mark.full
def test_redis_starts_in_a_locale_that_is_not_installed(small_stack, tmp_path):
    """The wrapper refuses a locale as Redis 7.2 does, for machines whose Redis is older."""
    real = find_redis(Settings())
    (wrapper := tmp_path / "server").write_text(
        f'#!/bin/sh\n[ "$1" = --version ] || [ "$LC_ALL" = C ] || exit 1\nexec {real} "$@"\n'
    )
    wrapper.chmod(0o700)
    stack = small_stack(LANG="en_DE.UTF-8", LC_ALL="en_DE.UTF-8", AFTERWORD_REDIS_SERVER=wrapper)
    stack.cli("remember", "Grüße aus Köln", "--project", "shop")
    assert stack.found("shop", "Köln") == ["Grüße aus Köln"]


def test_the_stack_is_found_without_any_environment_and_a_bystander_is_not(stack):
    command = [sys.executable, "-c", "input()", "redis.conf", "afterword.workers.query"]
    with (
        subprocess.Popen(command, cwd=stack.home.run, stdin=subprocess.PIPE) as bystander,
        patch.object(psutil.Process, "environ", side_effect=psutil.AccessDenied),
    ):
        supervisor, found = processes.supervisor(stack.home), processes.stack_processes(stack.home)
        bystander.communicate(b"\n")
    assert set(found) >= {supervisor, *supervisor.children()} and len(found) >= 9
    assert bystander.pid not in [each.pid for each in found]


def test_a_copy_of_the_home_does_not_claim_the_originals_processes(stack, tmp_path):
    (copy := Home(tmp_path)).create()
    shutil.copy(stack.home.run / "supervisord.pid", copy.run)
    assert (processes.supervisor(copy), processes.stack_processes(copy)) == (None, [])


def to_another_disk(old, new):
    shutil.copytree(old, new, ignore=shutil.ignore_patterns("*.sock"))
    shutil.rmtree(old)


@pytest.mark.full
@pytest.mark.parametrize(
    ("move", "place"), [(shutil.move, "new"), (shutil.move, "old"), (to_another_disk, "new")]
)
def test_down_ends_the_stack_of_a_home_that_was_moved(small_stack, tmp_path, move, place):
    stack = small_stack().up()
    old, homes = stack.processes(), {"old": stack.home.root, "new": tmp_path / "moved"}
    for each in old:
        each.suspend()  # or they would end by themselves
    move(homes["old"], homes["new"])
    assert set(processes.stack_processes(Home(homes[place]))) == set(old)
    for each in old:
        each.resume()
    stack.cli("down", env={"AFTERWORD_HOME": str(homes[place])})
    assert living(old) == []


@pytest.mark.full
def test_a_command_in_the_new_home_replaces_the_old_stack_and_loses_nothing(small_stack, tmp_path):
    stack = small_stack().up()
    stack.cli("remember", "Use pnpm", "--project", "shop")
    old = stack.processes()
    stack.home.root.rename(tmp_path / "moved")
    moved = small_stack(AFTERWORD_HOME=tmp_path / "moved")
    assert moved.found("shop", "pnpm") == ["Use pnpm"]
    assert living(old) == [] and len(moved.up().processes()) == len(old)
    assert not stack.home.root.exists()


@pytest.mark.full
def test_after_a_move_the_stack_and_the_ui_end_by_themselves(small_stack, tmp_path):
    stack = small_stack().up()
    old = [*stack.processes(), ui_process(stack)]
    stack.home.root.rename(tmp_path / "moved")
    wait_for(lambda: not living(old))
    assert not stack.home.root.exists()


@pytest.mark.full
def test_uninstalling_the_last_agent_stops_the_stack_and_the_ui_until_the_next_setup(small_stack, session):
    stack = small_stack()
    stack.cli("setup", "--agent", "claude-code", "--agent", "codex")
    running = [*stack.up().processes(), ui_process(stack)]
    stack.cli("uninstall", "--agent", "codex")
    assert living(running) == running
    assert "the stack has stopped" in stack.cli("uninstall", "--agent", "claude-code").stdout
    assert living(running) == []
    stack.hook(session.prompt("From a session that is still open"))
    assert stack.home.is_down() and not stack.home.starting_marker.exists()
    stack.cli("setup", "--agent", "codex")
    assert not stack.home.is_down()
