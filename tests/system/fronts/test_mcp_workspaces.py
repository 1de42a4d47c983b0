"""A client may start the server in the home folder or in /, and the call is still about its workspace."""

import json
import subprocess
import uuid
from contextlib import contextmanager

import pytest

from afterword.producers.agents.common.setup_items import Commands, JsonEntry
from afterword.producers.agents.cursor.setup import CursorSetup

from ...support.commands import AFTERWORD


class RawClient:
    """Speaks the protocol by hand, as loosely as real clients do."""

    def __init__(self, process, name, roots):
        self._process, self.roots = process, roots
        capabilities = {} if roots is None else {"roots": {"listChanged": False}}
        about = {"name": name, "version": "1"}
        self.ask("initialize", protocolVersion="2025-11-25", capabilities=capabilities, clientInfo=about)
        self._send(method="notifications/initialized")

    def ask(self, method, **params):
        self._send(id="own", method=method, params=params)
        while (message := json.loads(self._process.stdout.readline())).get("method") == "roots/list":
            if self.roots:
                self._send(id=message["id"], result={"roots": [{"uri": each} for each in self.roots]})
            else:
                self._send(id=message["id"], error={"code": -32601, "message": "Method not found"})
        return message

    def call(self, name, **arguments):
        return self.ask("tools/call", name=name, arguments=arguments)["result"]["content"][0]["text"]

    def _send(self, **message):
        print(json.dumps({"jsonrpc": "2.0"} | message), file=self._process.stdin, flush=True)


@pytest.fixture
def started(stack):
    @contextmanager
    def start(name="some-editor", roots=None, cwd=stack.user, **env):
        pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        with subprocess.Popen(
            [AFTERWORD, "mcp"], env=stack.env | env, cwd=cwd, text=True, **pipes
        ) as process:
            yield RawClient(process, name, roots)

    return start


@pytest.fixture
def folders(tmp_path, project):
    made = [tmp_path / f"{project} é", tmp_path / f"{project},b"]
    for folder in made:
        folder.mkdir()
    return made


def project_of(client):
    return client.call("lessons").removeprefix("No lessons in ").removesuffix(".")


def test_roots_are_asked_for_at_each_call_as_urls_or_as_paths(started, folders):
    with started(roots=[folders[0].as_uri(), folders[1].as_uri()], cwd="/") as client:
        assert project_of(client) == folders[0].name
        client.roots = [str(folders[1])]
        assert project_of(client) == folders[1].name


def test_the_variable_that_setup_writes_for_cursor(started, folders, tmp_path):
    commands = Commands(hook="", hook_seconds=1, mcp=["afterword"], mcp_env={})
    items = CursorSetup().describe({"folder": tmp_path}, commands)
    [entry] = [each for each in items if isinstance(each, JsonEntry)]
    filled = json.loads(json.dumps(entry.value["env"]).replace("${workspaceFolder}", str(folders[1])))
    with started("cursor-vscode", **filled) as client:
        assert project_of(client) == folders[1].name


def test_cursors_own_variable_serves_where_roots_fail_and_ours_is_not_filled_in(started, folders):
    env = {
        "WORKSPACE_FOLDER_PATHS": f"{folders[1]},{folders[0]}",
        "AFTERWORD_WORKSPACE": "${workspaceFolder}",
    }
    with started("cursor-vscode", roots=[], **env) as client:
        assert project_of(client) == folders[1].name


def test_one_server_for_two_cursor_windows_follows_their_hooks(stack, started, folders):
    sessions = [str(uuid.uuid4()) for _ in folders]

    def fire(window, event, **fields):
        where = {"conversation_id": sessions[window], "workspace_roots": [str(folders[window])]}
        stack.hook(where | {"hook_event_name": event, "cursor_version": "3"} | fields)

    fire(1, "beforeSubmitPrompt", prompt="Look at the queue")  # the other session is not stored yet
    stack.settle()
    notes = [{"text": "The queue is called ibis"}, {"text": "The queue is called heron"}]
    with started("cursor-vscode", WORKSPACE_FOLDER_PATHS=str(folders[1])) as client:
        fire(0, "preToolUse", tool_name="MCP:remember", tool_input=notes[0])
        fire(1, "preToolUse", tool_name="MCP:afterword-remember", tool_input=json.dumps(notes[1]))
        for note in notes:
            client.call("remember", **note)
    for folder, note, session in zip(folders, notes, sessions, strict=True):
        with stack.client(folder.name) as memory:
            assert [(each.text, each.session) for each in memory.list()] == [(note["text"], session)]
    fire(0, "beforeSubmitPrompt", prompt="Look at the queue")
    stack.settle()
    with started("cursor-vscode") as client:  # with no announcement, either window may be calling
        assert "project cannot be told" in client.call("remember", **notes[0])


def test_a_client_that_names_no_workspace_gets_no_project(stack, started):
    with started(roots=[stack.user.as_uri()]) as client:
        assert "project cannot be told" in client.call("remember", text="The queue is called ibis")
        assert "project cannot be told" in client.call("search", query="queue")
        assert "cannot be told" not in client.call("search", query="queue", all_projects=True)
    assert stack.user.name not in stack.cli("projects").stdout


def test_an_agent_that_was_started_in_the_home_folder_works_there(stack, started):
    with started("gemini-cli-mcp-client") as client:
        assert project_of(client) == stack.user.name


def test_an_unknown_tool_is_a_protocol_error_and_half_an_emoji_is_kept_as_a_mark(started, memory, project):
    with started(AFTERWORD_PROJECT=project) as client:
        assert client.ask("tools/call", name="recall", arguments={})["error"]["code"] == -32602
        client.call("remember", text="Deploy \ud83d with 🚀, not \\ud83d")
    assert [each.text for each in memory.list()] == ["Deploy \ufffd with 🚀, not \\ud83d"]
