"""The plugin in the real Claude Code, alone and beside `afterword setup`."""

import json
import shutil

import pytest

from afterword.client.cli import wiring as cli
from afterword.ops.setup import wiring

from ...support.harness import CHECKOUT
from .claude_client import claude_command, install_plugin, last_result, notices_shown, run_claude
from .scripted_model import call

ONE_CALL = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"]
OF_SETUP, OF_PLUGIN = "mcp__afterword", "mcp__plugin_afterword_afterword"
NOTING_HOOK = """\
import json, sys
with open(sys.argv[2] + "/events", "a") as noted:
    print(json.load(sys.stdin)["hook_event_name"], file=noted)
"""


@pytest.fixture
def stack(own_stack, tmp_path):
    (user := tmp_path / "Zoé O'Neil $HOME").mkdir()
    return own_stack(user)


@pytest.fixture
def marketplace(stack):
    """The plugin's own files. The rest of the repository matters only to /afterword:install."""
    for part in (".claude-plugin", "ops/plugin"):
        shutil.copytree(CHECKOUT / part, stack.user / "marketplace" / part)
    return stack.user / "marketplace"


@pytest.fixture
def session(stack, tmp_path, monkeypatch):
    """Runs a session with one call. It returns the events that reached a hook, and who gave the tools."""
    (script := tmp_path / "hook.py").write_text(NOTING_HOOK)
    monkeypatch.setattr(wiring, "HOOK_SCRIPT", script)
    stack.home.create()

    def run():
        (noted := stack.home.root / "events").write_text("")
        done = run_claude(stack.user, stack.user, "List it", [call("Bash", command="ls"), "Listed."])
        tools = (tool["name"] for tool in done.requests[-1]["tools"])
        return noted.read_text().split(), {name.rpartition("__")[0] for name in tools if "afterword" in name}

    return run


def test_the_client_finds_nothing_wrong_with_the_marketplace_or_the_plugin(stack, marketplace):
    report = claude_command(stack.user, "plugin", "validate", marketplace).partition("Provides:")[0]
    # Without a version, each commit is an update.
    assert [line for line in report.splitlines() if "❯" in line and "No version" not in line] == []
    assert "Validating plugin" in report


def test_the_plugin_asks_to_be_installed_and_works_in_the_next_session(stack, marketplace, session):
    install_plugin(stack.user, marketplace)
    assert session() == ([], set())
    [notice] = notices_shown(stack.user)
    assert "/afterword:install" in notice and " MB" in notice
    cli.setup(plugin=True)
    assert session() == (ONE_CALL, {OF_PLUGIN})
    assert notices_shown(stack.user) == [notice]


def test_setup_after_the_plugin_doubles_nothing_and_outlasts_it(stack, marketplace, session):
    install_plugin(stack.user, marketplace)
    cli.setup(plugin=True)
    cli.setup()
    assert session() == (ONE_CALL, {OF_SETUP})
    claude_command(stack.user, "plugin", "uninstall", "afterword")
    assert session() == (ONE_CALL, {OF_SETUP})


def test_the_plugin_after_setup_doubles_nothing_and_outlasts_it(stack, marketplace, session):
    cli.setup()
    install_plugin(stack.user, marketplace)
    assert session() == (ONE_CALL, {OF_SETUP})
    servers = claude_command(stack.user, "mcp", "list")
    assert servers.count("AFTERWORD_MCP_COMMAND") == 1 and "plugin:" not in servers
    cli.uninstall()
    assert session() == (ONE_CALL, {OF_PLUGIN})
    assert notices_shown(stack.user) == []


@pytest.mark.full
def test_the_plugins_tools_need_no_permission_but_to_forget(stack, marketplace):
    install_plugin(stack.user, marketplace)
    assert json.loads(stack.cli("doctor", "--fix", "--json").stdout)["healthy"]
    turns = [
        call(f"{OF_PLUGIN}__remember", text="Use bun"),
        call(f"{OF_PLUGIN}__forget", id="000000"),
        "Done.",
    ]
    _, remembered, forgotten = run_claude(stack.user, stack.user, "Note it", turns).requests
    assert not last_result(remembered).get("is_error")
    assert "permission" in last_result(forgotten)["content"]
