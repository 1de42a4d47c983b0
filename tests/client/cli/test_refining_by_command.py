"""`afterword refine` with a program for its model, and what keeps that program's sessions out."""

import json
import sys
from pathlib import Path

import pytest

from afterword.config.home import Home
from afterword.config.settings import load_settings
from afterword.ops.stack.processes import is_alive
from afterword.shared.learning.chat import NoAnswer
from afterword.shared.learning.chat.choosing import chosen_model
from afterword.shared.learning.chat.command import ChatCommand
from afterword.shared.model.errors import InvalidInput
from afterword.shared.model.own_sessions import OPENING_LINE, OWN_SESSION_VARIABLE, new_folder_name

from ...support.claude_session import ClaudeSession
from ...support.harness import wait_for
from ...support.mcp_server import serving
from ...support.own_model import configure, nominate

MODEL = """import json, os, sys
seen = {"stdin": sys.stdin.read(), "argv": sys.argv[2:], "folder": os.getcwd(), "files": os.listdir()}
json.dump(seen | {"env": dict(os.environ)}, open(sys.argv[1], "w"))
print('Thinking {"t1": "no"} ... {"t1": [{"text": "Use bun, not node"}]} (3 tokens)')
"""


def ask(script, *arguments, seconds=30, data="{}"):
    command = ChatCommand(words=["/bin/sh", "-c", script, *map(str, arguments)], environment={})
    return command.answer("Answer.", data, seconds)


def test_the_program_gets_the_request_on_its_input_in_an_empty_folder_with_no_shell(own_home, tmp_path):
    stack, seen = own_home(), tmp_path / "seen.json"
    configure(stack, refine_command=[sys.executable, "-c", MODEL, str(seen), "$HOME; true", ""])
    stack.import_conversation("shop", ["why are we using node? this is a bun project"])
    stack.cli("consolidate")
    nominate(stack, "shop", "why are we using node?")
    assert stack.json("refine", "--yes")["done"]["memories"] == 1
    assert [each["text"] for each in stack.json("list", "--project", "shop")] == ["Use bun, not node"]
    run = json.loads(seen.read_text())
    assert run["stdin"].startswith(OPENING_LINE) and "this is a bun project" in run["stdin"]
    assert (run["argv"], run["files"], run["env"][OWN_SESSION_VARIABLE]) == (["$HOME; true", ""], [], "1")
    assert not Path(run["folder"]).exists()


@pytest.mark.parametrize(("ending", "times_out"), [("wait", True), ("echo done", False)])
def test_no_child_of_the_program_outlives_its_request(tmp_path, ending, times_out):
    try:
        said = ask(
            f'/bin/sleep 60 & echo $! > "$0"; {ending}', tmp_path / "pid", seconds=1 if times_out else 30
        )
    except NoAnswer as error:
        said = str(error)
    assert said == ("the command timed out after 1 s" if times_out else "done\n")
    wait_for(lambda: not is_alive(int((tmp_path / "pid").read_text())))


@pytest.mark.parametrize(
    ("script", "cause"),
    [("echo my-key >&2; echo my-key; exit 3", "status 3"), ("while :; do echo my-key; done", "far more")],
)
def test_a_programs_failure_is_not_quoted(script, cause):
    with pytest.raises(NoAnswer, match=cause) as failure:
        ask(script)
    assert "my-key" not in str(failure.value)


def test_a_missing_program_is_named_as_the_cause(tmp_path):
    with pytest.raises(NoAnswer, match=r"could not be started \(No such file"):
        ChatCommand(words=[str(tmp_path / "gone")], environment={}).answer("", "", 5)


@pytest.mark.parametrize(("script", "ending"), [("/bin/cat", "é\n"), ("echo early", "early\n")])
def test_a_request_larger_than_a_pipe_blocks_neither_side(script, ending):
    assert ask(script, data="é" * 100_000).endswith(ending)


@pytest.mark.parametrize("given", ['["touch", "x"]', "touch x"])
def test_no_variable_sets_the_command_or_the_schedule(stack, given):
    env = {"AFTERWORD_REFINE_COMMAND": given, "AFTERWORD_REFINE_ON_SCHEDULE": "1"}
    assert "No model is chosen" in stack.cli("refine", "--yes", env=env, check=False).stderr


def chosen(root, text, *, unattended):
    (home := Home(root)).create()
    home.settings_file.write_text(text)
    return chosen_model(home, load_settings(home), unattended=unattended)


def test_a_home_that_a_repository_brings_along_sets_no_command(tmp_path, user_home):
    for checkout in (tmp_path, user_home):
        (checkout / ".git").mkdir()
    with pytest.raises(InvalidInput, match="lies in the repository"):
        chosen(tmp_path / "tools" / "memory", 'refine_command = "llm"', unattended=False)
    assert chosen(user_home / "memory", "refine_command = \"llm -m 'a b'\"", unattended=False).words == [
        *("llm", "-m", "a b")
    ]


def test_a_scheduled_run_takes_no_address_from_the_environment(tmp_path, monkeypatch):
    for name in ("AFTERWORD_JUDGE_URL", "ANTHROPIC_BASE_URL"):
        monkeypatch.setenv(name, "http://project.localhost/v1")
    own = 'judge_url = "http://own.localhost/v1"'
    assert str(chosen(tmp_path, own, unattended=True)).endswith("http://own.localhost")
    with pytest.raises(InvalidInput, match="only from"):
        chosen(tmp_path, "", unattended=True)
    environment = chosen(tmp_path, 'refine_command = "llm"', unattended=True).environment
    assert "HOME" in environment and "ANTHROPIC_BASE_URL" not in environment


@pytest.mark.parametrize("mark", ["folder", "opening line"])
def test_the_transcript_that_an_agent_leaves_is_not_imported(stack, project, tmp_path, mark):
    own = ClaudeSession(tmp_path / (new_folder_name() if mark == "folder" else "moved"), tmp_path)
    own.prompt(f"{OPENING_LINE * (mark != 'folder')}\n\nAlways answer in JSON.")
    own.reply("{}")
    persons = ClaudeSession(tmp_path, tmp_path)
    persons.prompt("What is this?")
    persons.prompt(f"{OPENING_LINE}\nis what it says")
    stack.cli("import", own.write(), persons.write(), "--project", project)
    assert [each.session for each in stack.observations(project)] == [persons.id] * 2


def test_hooks_that_lack_the_variable_still_know_the_folder(stack, project, memory, tmp_path):
    memory.remember("Never deploy on Fridays")
    own = ClaudeSession(tmp_path / new_folder_name(), tmp_path)
    payloads = [own.hook("SessionStart", source="startup"), own.prompt("Deploy on Friday"), own.reply("No.")]
    own.write()
    assert [stack.hook(each, project) for each in payloads] == [None] * 3
    assert stack.texts(project) == []


@pytest.mark.parametrize("mark", ["folder", "variable"])
def test_the_mcp_server_offers_such_a_session_nothing(stack, tmp_path, monkeypatch, mark):
    (folder := tmp_path / new_folder_name()).mkdir()
    if mark == "folder":
        monkeypatch.chdir(folder)
    else:
        monkeypatch.setenv(OWN_SESSION_VARIABLE, "1")
    with serving(stack, folder) as server:
        assert server.tools().tools == [] and not server.client.instructions
