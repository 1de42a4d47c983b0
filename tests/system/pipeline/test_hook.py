"""Whatever state Afterword is in, a hook is silent and exits 0 in time; `Stack.hook` asserts that."""

import json
import shutil
import socket
import subprocess
import sys
from contextlib import chdir

import pytest

from afterword.ops.setup import wiring
from afterword.producers.delivery.spool import read_spool, spooled_files


@pytest.fixture
def stopped(own_stack):
    stack = own_stack()
    stack.down()
    return stack


def spooled(stack):
    return [item for file in spooled_files(stack.home) for item in read_spool(file)]


def test_after_down_a_hook_spools_and_starts_nothing(stopped, session):
    stopped.hook(session.prompt("Fix the totals"))
    assert [item["text"] for item in spooled(stopped)] == ["Fix the totals"]
    assert not stopped.home.starting_marker.exists()


@pytest.mark.parametrize("listening", [True, False], ids=["never answers", "left behind"])
def test_a_useless_socket_makes_the_hook_spool(own_stack, session, listening):
    stack = own_stack()
    stack.home.create()
    stack.home.starting_marker.touch()
    with socket.socket(socket.AF_UNIX) as server, chdir(stack.home.run):
        server.bind(stack.home.socket.name)
        if listening:
            server.listen()
        stack.hook(session.prompt("Fix the totals"))
    assert [item["text"] for item in spooled(stack)] == ["Fix the totals"]


@pytest.mark.parametrize("payload", [b"", b" \n"])
def test_empty_input_is_ignored(stopped, payload):
    stopped.hook(payload)
    assert spooled(stopped) == []


@pytest.mark.parametrize(
    ("payload", "reason"),
    [
        (b'{"session_id": "s", "hook_event_name": "Sto', "not JSON"),
        (b"\xff\x00\xfe", "not JSON"),
        (b"[]", "not a JSON object"),
        (b"{}", "no hook_event_name"),
        (b"[" * 100_000, "more than 100 levels deep"),
        (b"x" * 50_000_000, "larger than 16 MiB"),
    ],
    ids=["truncated", "binary", "list", "no fields", "deep", "50 MB"],
)
def test_bad_input_is_spooled_as_set_aside_with_its_cause(stopped, payload, reason):
    stopped.hook(payload)
    [item] = spooled(stopped)
    assert reason in item["set_aside"]["reason"]


def test_input_that_never_ends_does_not_hold_the_agent(stopped):
    command = wiring.hook_command("claude-code", stopped.home)
    with subprocess.Popen(command, shell=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hook:
        assert (hook.wait(wiring.HOOK_TIMEOUT_SECONDS), hook.stdout.read()) == (0, b"")


@pytest.mark.parametrize("left", ["nothing", "only the script"])
def test_a_removed_installation_does_not_block_the_agent(stopped, session, tmp_path, left):
    if left != "nothing":
        shutil.copy(wiring.HOOK_SCRIPT, tmp_path)
    command = wiring.hook_command("claude-code", stopped.home)
    stopped.hook(session.prompt("Hi"), command=command.replace(str(wiring.HOOK_SCRIPT.parent), str(tmp_path)))
    assert spooled(stopped) == []


def test_with_unreadable_patterns_nothing_is_spooled_and_the_loss_is_counted(stopped, session):
    stopped.home.settings_file.write_text('scrub_patterns = ["ACME-')
    stopped.hook(session.prompt("The code is ACME-1234"))
    stopped.home.settings_file.unlink()
    assert (spooled(stopped), stopped.status().hook_failures) == ([], 1)


def test_a_spooled_event_is_private_to_its_user(stopped, session):
    stopped.hook(json.dumps(session.prompt("Hi")).encode())
    assert [file.stat().st_mode & 0o077 for file in spooled_files(stopped.home)] == [0]


@pytest.mark.parametrize(
    ("entrypoint", "options", "saves", "expected"),
    [
        ("sdk-py", [], False, "other"),
        ("sdk-ts", [], True, "prompt"),
        ("sdk-cli", ["-p", "--input-format", "stream-json"], True, "prompt"),
        ("sdk-cli", ["-p", "Hello"], True, "other" if sys.platform == "linux" else "prompt"),
        ("claude-vscode", ["-p", "Hello"], False, "prompt"),
        ("cli", [], False, "prompt"),
    ],
)
def test_a_scripts_prompt_is_known_by_the_hooks_surroundings(
    stack, project, session, entrypoint, options, saves, expected
):
    with subprocess.Popen(["sh", "-c", "read line", "claude", *options], stdin=subprocess.PIPE) as client:
        env = {"CLAUDE_CODE_ENTRYPOINT": entrypoint, "CLAUDE_PID": str(client.pid)}
        env |= {} if saves else {"CLAUDE_CODE_STARTER_SAVES_NOTHING": "1"}
        stack.hook(session.prompt("Always answer in JSON."), project, env=env)
    assert [each.type for each in stack.observations(project)] == [expected]
