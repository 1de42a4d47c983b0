"""What `setup` writes besides the hooks, and the repair of it."""

import codecs
import os
import pty
import shlex
import subprocess
import sys
import time

import pytest
import typer

from afterword.client.cli import wiring as cli
from afterword.config.home import Home
from afterword.config.settings import current_home
from afterword.config.wired import read_wired
from afterword.ops.repair import repair
from afterword.ops.setup import edits, foreign_file, wiring
from afterword.producers.agents.common.setup_items import MARK, Hooks, JsonDefault
from afterword.shared.model.errors import InvalidInput

from ...support.commands import AFTERWORD
from ...support.harness import MODEL_SECONDS, write_jsonl
from ...support.recorded_sessions import CopilotLog, OpenCode2
from .test_wiring import AGENT, is_wired, listing, mode, read, unwire, wire, write

STATE = {"userID": "u1", "mcpServers": {"other": {"command": "other"}}, "projects": {"/a": {"é": 1}}}


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch, user_home):
    folder = tmp_path / "Zoé O'Neil 100% [$HOME]"
    (folder / ".claude").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(folder))
    return folder


@pytest.fixture
def home(user):
    return Home(user.parent / "it's 100% é")


@pytest.fixture
def state(user):
    write(user / ".claude.json", STATE)
    return user / ".claude.json"


@pytest.fixture
def instructions(user):
    return user / ".claude" / "CLAUDE.md"


@pytest.fixture
def settings(user):
    return user / ".claude" / "settings.json"


@pytest.fixture
def skill(user):
    return user / ".claude" / "skills" / "afterword-recall" / "SKILL.md"


def test_the_mcp_server_comes_and_goes_without_a_backup_or_a_change_of_mode(user, state, home):
    state.chmod(0o640)
    original = state.read_bytes()
    wire(AGENT, home)
    servers = read(state)["mcpServers"]
    assert list(servers) == ["other", "afterword"]
    assert servers["afterword"]["alwaysLoad"]
    assert shlex.split(servers["afterword"]["env"]["AFTERWORD_MCP_COMMAND"])[0] == sys.executable
    assert servers["afterword"]["env"]["AFTERWORD_HOME"] == str(home.root)
    unwire(AGENT, home)
    assert (state.read_bytes(), mode(state), list(user.glob(".claude.json*"))) == (original, 0o640, [state])


def test_a_variable_that_the_user_gave_the_mcp_server_is_no_drift(state, home):
    wire(AGENT, home)
    edited = read(state)
    edited["mcpServers"]["afterword"]["env"]["AFTERWORD_LOG_LEVEL"] = "debug"
    write(state, edited)
    assert wire(AGENT, home) == []


def test_what_the_client_writes_during_setup_is_kept(state, home, monkeypatch):
    replace = foreign_file.ForeignFile.replace

    def after_the_client(file, content, **options):
        if file.path == state and "numStartups" not in read(state):
            write(state, STATE | {"numStartups": 2})
        return replace(file, content, **options)

    monkeypatch.setattr(foreign_file.ForeignFile, "replace", after_the_client)
    wire(AGENT, home)
    assert read(state)["numStartups"] == 2 and is_wired(AGENT, home)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".claude.json", b'{"userID": '),
        (".claude.json", b'{"mcpServers": []}'),
        (".claude/CLAUDE.md", f"<!-- BEGIN {MARK} -->\nMy own rules\n".encode()),
        (".claude/CLAUDE.md", "My own rules".encode("utf-16")),
    ],
)
def test_one_malformed_file_is_refused_before_any_is_changed(user, home, name, content):
    (user / name).write_bytes(content)
    before = listing(user)
    with pytest.raises(InvalidInput, match="left as it is"):
        wire(AGENT, home)
    assert (listing(user), (user / name).read_bytes()) == (before, content)


def test_a_permission_that_the_user_gave_outlasts_uninstall(settings, home):
    write(settings, {"permissions": {"allow": ["mcp__afterword"]}})
    wire(AGENT, home)
    write(settings, read(settings) | {"model": "opus"})
    unwire(AGENT, home)
    assert read(settings) == {"permissions": {"allow": ["mcp__afterword"]}, "model": "opus"}


def test_a_permission_that_the_user_took_away_is_not_given_again(settings, home):
    wire(AGENT, home)
    write(settings, read(settings) | {"permissions": {}})
    assert wire(AGENT, home) == repair(home) == []


@pytest.mark.parametrize(
    "original",
    [
        b"",
        b"# Mine\n",
        b"no line end",
        b"a\n\n\n",
        b"caf\xe9\n",
        codecs.BOM_UTF8,
        codecs.BOM_UTF8 + b"a\r\nb\r\n",
    ],
)
def test_the_block_follows_the_users_text_in_its_style_and_leaves_no_trace(instructions, home, original):
    instructions.write_bytes(original)
    wire(AGENT, home)
    wired = instructions.read_bytes()
    assert wired.startswith(original) and wired.count(b"BEGIN") == 1
    assert wired.count(b"\r\n") == (wired.count(b"\n") if b"\r" in original else 0)
    assert wire(AGENT, home) == []
    unwire(AGENT, home)
    assert instructions.read_bytes() == original


def test_an_outdated_and_doubled_block_is_renewed_where_it_stands(instructions, home):
    old = f"<!-- BEGIN {MARK} -->\nOld words\n<!-- END {MARK} -->\n"
    instructions.write_text(f"Before\n{old}Between\n{old}After\n")
    wire(AGENT, home)
    text = instructions.read_text()
    assert text.startswith("Before\n<!--") and text.endswith("-->\nBetween\nAfter\n") and "Old" not in text
    unwire(AGENT, home)
    assert instructions.read_text() == "Before\nBetween\nAfter\n"


def test_a_linked_instructions_file_stays_a_link(user, instructions, home):
    (user / "AGENTS.md").write_text("Mine\n")
    instructions.symlink_to(user / "AGENTS.md")
    wire(AGENT, home)
    assert MARK in (user / "AGENTS.md").read_text()
    unwire(AGENT, home)
    assert instructions.is_symlink() and instructions.read_text() == "Mine\n"


def test_uninstall_deletes_the_text_files_that_setup_made(instructions, skill, home):
    wire(AGENT, home)
    assert skill.exists() and instructions.exists()
    unwire(AGENT, home)
    assert not skill.parent.exists() and not instructions.exists()


def test_a_skill_without_the_mark_is_the_users(skill, home):
    skill.parent.mkdir(parents=True)
    skill.write_text("My own")
    wire(AGENT, home)
    unwire(AGENT, home)
    assert skill.read_text() == "My own"


def test_ungrouped_hooks_and_a_default_come_and_go(user):
    hooks, ours = user / "hooks.json", {"command": f"hook # {MARK}"}
    write(hooks, {"hooks": {"stop": [{"command": "theirs"}]}})
    in_json = [
        JsonDefault(what="version", file=hooks, at=("version",), value=1),
        Hooks(what="hooks", file=hooks, handlers={"stop": ours}, grouped=False),
    ]
    (edit := edits.adding(in_json, set())).apply()
    assert not edits.adding(in_json, edit.added).changes
    assert read(hooks) == {"hooks": {"stop": [{"command": "theirs"}, ours]}, "version": 1}
    edits.removing(in_json, set()).apply()
    assert read(hooks)["hooks"] == {"stop": [{"command": "theirs"}]}


def test_the_clients_own_rewriting_of_its_state_is_no_change(state, home):
    wire(AGENT, home)
    write(state, read(state) | {"numStartups": 3})
    assert not read_wired(home)[0].has_changed()
    write(state, STATE)
    assert read_wired(home)[0].has_changed()


def test_repair_works_in_the_folders_that_setup_used(user, skill, home, monkeypatch):
    wire(AGENT, home)
    skill.unlink()
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(user / "elsewhere"))
    assert len(repair(home)) == 1
    assert skill.exists() and not (user / "elsewhere").exists()
    assert not read_wired(home)[0].has_changed()


def test_repair_leaves_an_agent_that_was_uninstalled_or_set_up_from_another_home(skill, home):
    wire(AGENT, home)
    unwire(AGENT, home)
    assert repair(home) == [] and not skill.exists()
    wire(AGENT, home)
    wire(AGENT, other := Home(home.root / "other"))
    assert repair(home) == [] and is_wired(AGENT, other)


def test_repair_reports_a_malformed_file_once(settings, home):
    wire(AGENT, home)
    settings.write_text("{")
    assert "not valid JSON" in repair(home)[0]
    assert repair(home) == [] and settings.read_text() == "{"


@pytest.fixture
def work(user, monkeypatch):
    """A second folder of the agent's, set up from another environment."""
    with monkeypatch.context() as other:
        other.setenv("CLAUDE_CONFIG_DIR", str(user / "work"))
        cli.setup([AGENT])
    return user / "work"


def test_uninstall_finds_every_folder_that_setup_used(work):
    cli.uninstall()
    assert read(work / "settings.json") == read(work / ".claude.json") == {}
    assert wiring.known_targets(current_home()) == []


def test_one_agents_malformed_file_does_not_hold_up_the_next(work, settings, capsys):
    cli.setup([AGENT])
    (work / "settings.json").write_text("{")
    with pytest.raises(typer.Exit) as ending:
        cli.uninstall()
    assert ending.value.exit_code == 1 and "not valid JSON" in capsys.readouterr().err
    assert ((work / "settings.json").read_text(), read(settings)) == ("{", {})


def setup_on_a_terminal(answer, offer="1 Claude Code session"):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer)
    done = subprocess.run(
        [AFTERWORD, "setup"], stdin=terminal, stdout=terminal, stderr=subprocess.PIPE, timeout=MODEL_SECONDS
    )
    said = os.read(keyboard, 2**16).decode()
    for descriptor in (keyboard, terminal):
        os.close(descriptor)
    assert done.returncode == 0 and f"{offer}. Import them?" in done.stderr.decode()
    return said


def test_setup_offers_past_sessions_only_on_a_terminal_and_starts_nothing(own_stack, user, capsys):
    stack = own_stack(user)
    write_jsonl(user / ".claude" / "projects" / "shop" / "s1.jsonl", [{"type": "user"}])
    cli.setup()
    said = "".join(capsys.readouterr())
    assert "holds 1 Claude Code session." in said and "Import them?" not in said
    setup_on_a_terminal(b"n\n")
    assert stack.processes() == []


@pytest.mark.full
def test_accepting_the_offer_imports_past_sessions(own_stack):
    user = (stack := own_stack()).user
    said = {"role": "user", "content": "Rename the basket module"}
    row = {"type": "user", "sessionId": "s1", "uuid": "u1", "cwd": str(user / "shop"), "message": said}
    write_jsonl(user / ".claude" / "projects" / "shop" / "s1.jsonl", [row])
    setup_on_a_terminal(b"y\n")
    assert stack.texts("shop") == [said["content"]]


@pytest.mark.full
def test_setup_ends_with_what_it_found_and_learned(own_stack):
    own_stack()
    CopilotLog("/work/shop").prompt("From now on always use pnpm, never npm.")
    opencode = OpenCode2("/work/till")
    opencode.ran("python till.py", "ModuleNotFoundError: No module named 'basket'", 1)
    opencode.ran("pip install basket", "Installed", 0)
    opencode.ran("python till.py", "serving", 0)
    said = setup_on_a_terminal(b"y\ny\n", offer="1 OpenCode session")
    assert "holds 2 sessions in 2 projects" in said
    assert "GitHub Copilot CLI (1), OpenCode (1)" in said and "shop (1), till (1)" in said
    assert "shop: From now on always use pnpm" in said and "pip install basket" in said


@pytest.mark.full
def test_with_repair_on_start_off_a_removed_entry_stays_removed(own_stack):
    user = (stack := own_stack(AFTERWORD_REPAIR_ON_START="0")).user
    stack.cli("setup", "--agent", AGENT)
    (skill := user / ".claude" / "skills" / "afterword-recall" / "SKILL.md").unlink()
    start = {"hook_event_name": "SessionStart", "session_id": "s1", "cwd": str(user)}
    stack.up().hook(start)
    stack.settle()
    time.sleep(3)  # longer than a repair takes
    assert not skill.exists() and read_wired(stack.home)[0].has_changed()


@pytest.mark.full
def test_redis_opens_no_port_in_a_home_with_a_bracket(own_stack, user):
    [redis] = own_stack(user).up().processes("redis")
    assert "[" in str(user) and redis.net_connections("inet") == []
