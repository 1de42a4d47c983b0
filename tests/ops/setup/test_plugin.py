"""Claude Code's plugin: its scripts in every state, and what `setup`, `doctor` and `uninstall` make of it."""

import codecs
import json
import shutil
import subprocess
import sys

import pytest

from afterword.client.cli import wiring as cli
from afterword.config.settings import current_home
from afterword.ops.repair import repair
from afterword.ops.setup import wiring
from afterword.producers.agents.claude_code.agent import HOOK_EVENTS
from afterword.shared.model.errors import InvalidInput

from ...support.harness import CHECKOUT
from ..health.test_doctor import problems
from .test_wiring import AGENT, PERMISSIONS, read, write

HOOKS = json.loads((CHECKOUT / "ops" / "plugin" / "hooks.json").read_text())["hooks"]
ENABLED = {"enabledPlugins": {"afterword@afterword": True}}
LARGER_THAN_A_PIPE = b"x" * 2**20


@pytest.fixture
def user(tmp_path, monkeypatch):
    """Someone who has enabled the plugin, and whose installation has a hook that prints its agent."""
    folder = tmp_path / "Zoé O'Neil 100% [$HOME]"
    shutil.copytree(CHECKOUT / "ops" / "plugin", folder / "plugin" / "ops" / "plugin")
    (folder / ".claude").mkdir()
    write(folder / ".claude" / "settings.json", ENABLED)
    (folder / "python").symlink_to(sys.executable)
    (folder / "hook.py").write_text("import sys; sys.stdin.read(); print(sys.argv[1], end='')")
    monkeypatch.setattr(sys, "executable", str(folder / "python"))
    monkeypatch.setattr(wiring, "HOOK_SCRIPT", folder / "hook.py")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("CLAUDE_PLUGIN_ROOT", str(folder / "plugin"))
    return folder


@pytest.fixture
def settings(user):
    return user / ".claude" / "settings.json"


def hook(event, payload=LARGER_THAN_A_PIPE):
    """What the plugin's hook prints. It must take the whole payload, exit 0 and not complain."""
    [[handler]] = (group["hooks"] for group in HOOKS[event])
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(handler["command"], shell=True, **pipes) as process:
        process.stdin.write(payload)
        said, complaint = process.communicate(timeout=handler["timeout"])
    assert (process.returncode, complaint) == (0, b"")
    return said.decode()


def asks_to_be_installed():
    return (
        hook("PreToolUse") == "" and "/afterword:install" in json.loads(hook("SessionStart"))["systemMessage"]
    )


def test_the_plugin_hooks_the_same_events_as_setup(user):
    cli.setup(plugin=True)
    assert {event: hook(event) for event in HOOKS} == dict.fromkeys(HOOK_EVENTS, AGENT)


def test_before_the_installation_and_after_its_removal_only_a_start_says_anything(user):
    assert asks_to_be_installed()
    cli.setup(plugin=True)
    (user / "python").unlink()
    assert asks_to_be_installed()


@pytest.mark.parametrize("lost", ["hook.py", "plugin/ops/plugin/hook.sh"])
def test_with_a_file_missing_the_hook_is_silent(user, lost):
    cli.setup(plugin=True)
    (user / lost).unlink()
    assert hook("SessionStart", b"") == hook("PreToolUse", b"") == ""


def test_with_a_launcher_cut_short_the_hook_is_silent(user):
    cli.setup(plugin=True)
    launcher = user / ".claude" / "afterword" / "hook.sh"
    launcher.write_text(launcher.read_text().partition("O'")[0])
    assert hook("PreToolUse", b"") == ""


def test_the_plugin_follows_the_clients_variable_to_another_folder(user, monkeypatch):
    cli.setup()
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(user / "work"))
    assert asks_to_be_installed()
    cli.setup(plugin=True)
    assert hook("Stop") == AGENT


def test_for_the_plugin_setup_writes_no_hooks_no_server_and_nothing_of_another_agent(user, settings):
    (user / ".codex").mkdir()
    cli.setup(plugin=True)
    assert read(settings).keys() == {"enabledPlugins", "permissions"}
    assert not (user / ".claude.json").exists() and not any((user / ".codex").iterdir())
    with pytest.raises(InvalidInput, match="Claude Code alone"):
        cli.setup(["codex"], plugin=True)


def test_a_full_setup_replaces_the_plugins_and_is_not_replaced_by_it(user, settings):
    cli.setup(plugin=True)
    cli.setup()
    cli.setup(plugin=True)
    assert read(settings)["permissions"] == PERMISSIONS and not (user / ".claude" / "afterword").exists()
    assert hook("SessionStart") == ""


def test_a_refused_full_setup_leaves_the_plugin_working(user):
    cli.setup(plugin=True)
    (user / ".claude.json").write_text("{")
    with pytest.raises(cli.typer.Exit):
        cli.setup()
    assert hook("Stop") == AGENT


@pytest.mark.parametrize("start", [b"", codecs.BOM_UTF8 + b"\r\n"])
def test_uninstall_first_leaves_the_work_to_the_plugin_and_then_ends_it(user, settings, capsys, start):
    settings.write_bytes(start + settings.read_bytes())
    cli.setup()
    cli.uninstall()
    assert "its plugin goes on" in capsys.readouterr().out
    assert hook("Stop") == AGENT and not current_home().is_down()
    cli.uninstall()
    assert "claude plugin uninstall" in capsys.readouterr().out
    assert asks_to_be_installed() and current_home().is_down()
    assert json.loads(settings.read_bytes()) == ENABLED


def test_uninstall_never_connects_a_plugin_that_was_idle(user):
    cli.uninstall([AGENT])
    assert asks_to_be_installed()


@pytest.mark.parametrize(("switches", "counts"), [({}, True), ({"afterword@mine": False}, False)])
def test_a_plugin_that_one_project_installed_counts_unless_it_is_switched_off(
    user, settings, switches, counts
):
    write(settings, {"enabledPlugins": switches})
    (user / ".claude" / "plugins").mkdir()
    installed = {"plugins": {"afterword@mine": [{"scope": "project"}]}}
    write(user / ".claude" / "plugins" / "installed_plugins.json", installed)
    assert wiring.has_plugin(wiring.here(AGENT, current_home())) is counts


def test_uninstall_finds_the_launchers_without_the_homes_record(user):
    cli.setup(plugin=True)
    (current_home().root / "agents.json").unlink()
    cli.uninstall()
    assert not (user / ".claude" / "afterword").exists()


def test_repair_restores_a_launcher_and_writes_no_hooks(user, settings):
    cli.setup(plugin=True)
    (launcher := user / ".claude" / "afterword" / "mcp.sh").unlink()
    assert len(repair(current_home())) == 1
    assert launcher.exists() and "hooks" not in read(settings)


@pytest.mark.parametrize(
    ("policy", "forbids"),
    [
        ({"strictPluginOnlyCustomization": True}, False),
        ({"allowManagedHooksOnly": True}, True),
        ({"allowManagedHooksOnly": True} | ENABLED, False),
    ],
)
def test_a_policy_is_reported_only_if_it_holds_for_the_plugin(user, capsys, policy, forbids):
    write(user / ".claude" / "remote-settings.json", policy)
    cli.setup(plugin=True)
    assert ("administrator" in capsys.readouterr().err) is forbids


def test_doctor_connects_and_proves_the_plugin_and_notices_when_it_has_gone(own_stack):
    stack = own_stack()
    (stack.user / ".claude").mkdir()
    write(settings := stack.user / ".claude" / "settings.json", ENABLED)
    said = stack.cli("doctor", "--fix").stdout
    assert "the plugin's hook missing" in said and "hooks" not in read(settings)
    assert "hook: a probe was answered and stored" in said and "MCP server: it answers" in said
    write(settings, read(settings) | {"enabledPlugins": {}})
    assert "no enabled plugin" in problems(stack)
