"""Newer exports of agentmemory keep what a hook was given in each observation's `source`."""

import json
import secrets

import pytest

from afterword.client.cli.importing import import_paths
from afterword.producers.importing.stores.agentmemory_observations import observation_fields
from afterword.shared.model.errors import InvalidInput
from afterword.shared.scrub import Scrubber

LONG = "We talked it over at length. " * 30 + "In the end we chose Postgres."


def read(title, source, **fields):
    observation = {"title": title, "narrative": LONG[:399] + "…", "source": source} | fields
    return observation_fields(observation, "/work/shop", Scrubber())


def test_a_prompt_and_a_reply_are_whole():
    prompt = read("A model's title", {"hookType": "prompt_submit", "userPrompt": LONG})
    reply = read("stop", {"hookType": "stop", "assistantResponse": LONG}, narrative="")
    assert [(each["type"], each["text"]) for each in (prompt, reply)] == [("prompt", LONG), ("reply", LONG)]


@pytest.mark.parametrize("tool", ["Bash", "shell"])
def test_a_command_has_all_of_its_output(tool):
    source = {"toolName": tool, "toolInput": {"command": "./decide"}, "toolOutput": {"stdout": LONG}}
    assert read(tool, source | {"hookType": "post_tool_use"})["text"] == f"$ ./decide\n{LONG}"


def test_a_failure_whose_input_is_json_text():
    source = {"toolName": "Bash", "toolInput": '{"command":"make"}', "toolOutput": f"Exit code 2\n{LONG}"}
    found = read("Bash", source | {"hookType": "post_tool_failure"})
    assert (found["command"], found["outcome"]) == ("make", "failure")
    assert found["text"].endswith("Postgres.")


def test_a_source_that_was_cut_gives_what_it_holds_and_no_secret_file():
    password = secrets.token_hex(5)

    def cut(path):
        given = json.dumps({"file_path": path, "content": f"NAME={password}\n{LONG} And more"})[:-6]
        source = {"hookType": "post_tool_use", "truncated": True, "toolName": "Write", "toolInput": given}
        return read("Write", source)["text"]

    assert "Postgres." in cut("/work/shop/notes.md")
    assert password not in cut("/work/shop/.env")


def test_the_narrative_serves_where_the_source_was_dropped():
    found = read("prompt_submit", {"hookType": "prompt_submit", "truncated": True, "userPrompt": "We"})
    assert len(found["text"]) == 400


def test_the_full_text_replaces_a_cut_one_that_was_imported_earlier(stack, memory, project, tmp_path):
    cut = {"id": project, "timestamp": "2026-05-01T10:00:00Z", "title": "prompt_submit", "narrative": "We"}
    full = cut | {"source": {"hookType": "prompt_submit", "userPrompt": LONG}}
    for observation in (cut, full, cut):
        export = {"version": "1", "exportedAt": "", "sessions": [{"id": "s", "project": project}]}
        (tmp_path / "export.json").write_text(json.dumps(export | {"observations": {"s": [observation]}}))
        import_paths([tmp_path / "export.json"])
    assert [each.text for each in memory.list(kind="observation")] == [LONG]


def test_a_call_that_was_only_announced_is_left_out():
    with pytest.raises(InvalidInput, match="only announces"):
        read("Bash", {"hookType": "pre_tool_use", "toolName": "Bash", "toolInput": {"command": "make"}})
