import codecs
import errno
import json
import os
import shlex
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from afterword.config.home import Home
from afterword.ops.setup import wiring
from afterword.ops.setup.wiring import hook_command
from afterword.shared.model.errors import AfterwordError, InvalidInput

AGENT = "claude-code"
EVENTS = {
    "SessionStart",
    "SessionEnd",
    "UserPromptSubmit",
    "PreToolUse",
    "SubagentStart",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
    "SubagentStop",
    "PreCompact",
    "PostCompact",
}
PERMISSIONS = {"allow": ["mcp__afterword"], "ask": ["mcp__afterword__forget"]}
THEIR_HOOK = {"type": "command", "command": "notify-send done"}
THEIR_SETTINGS = {
    "theme": "sombre é 日本語",
    "hooks": {
        "Stop": [{"hooks": [THEIR_HOOK]}],
        "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "http", "url": "http://localhost/guard"}]}],
        "_comment": "not an event",
    },
    "env": {"API_KEY": "their-private-key"},
    "aFutureKey": [1, None, {"z": True, "a": 0.5}],
}


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    folder = tmp_path / "Zoé O'Neil 100% [$HOME]"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    return folder


@pytest.fixture
def home(user):
    return Home(user / "afterword")


@pytest.fixture
def settings(user):
    (user / ".claude").mkdir()
    return user / ".claude" / "settings.json"


@pytest.fixture
def dotfiles(user):
    (user / "dotfiles" / ".git").mkdir(parents=True)
    (user / "dotfiles" / "claude").mkdir()
    write(user / "dotfiles" / "claude" / "settings.json", THEIR_SETTINGS)
    return user / "dotfiles"


def wire(agent, home):
    """The changes, of which the first is that to the settings."""
    return wiring.wire([wiring.here(agent, home)], home)


def unwire(agent, home):
    return wiring.unwire([wiring.here(agent, home)], home)


def is_wired(agent, home):
    return not wiring.drift(wiring.here(agent, home), home)


def write(file, data):
    file.write_bytes(json.dumps(data, indent=2, ensure_ascii=False).encode() + b"\n")


def read(file):
    return json.loads(file.read_bytes())


def our_hook(home):
    return {"type": "command", "command": hook_command(AGENT, home), "timeout": 5}


def mode(file):
    return stat.S_IMODE(file.stat().st_mode)


def listing(folder):
    return sorted(folder.rglob("*"))


def run_in_shell(command):
    done = subprocess.run(["/bin/sh", "-c", command], input="{}", capture_output=True, encoding="utf-8")
    return done.returncode, done.stdout, done.stderr


def test_setup_on_a_new_machine_writes_one_hook_per_event(user, home):
    file = user / ".claude" / "settings.json"
    assert not is_wired(AGENT, home)
    assert not any(change.backup for change in wire(AGENT, home))
    hooks = {event: [{"hooks": [our_hook(home)]}] for event in EVENTS}
    assert read(file) == {"hooks": hooks, "permissions": PERMISSIONS}
    assert is_wired(AGENT, home)


def test_the_agents_own_variable_relocates_the_file(user, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(user / "elsewhere"))
    assert all(change.file.is_relative_to(user / "elsewhere") for change in wire(AGENT, home))
    assert sorted(user.iterdir()) == [home.root, user / "elsewhere"]


def test_setup_keeps_other_settings_and_their_order(settings, home):
    write(settings, THEIR_SETTINGS)
    wire(AGENT, home)
    wired = read(settings)
    assert wired.pop("permissions") == PERMISSIONS
    assert list(wired) == list(THEIR_SETTINGS)
    assert wired | {"hooks": None} == THEIR_SETTINGS | {"hooks": None}
    assert list(wired["hooks"])[:3] == list(THEIR_SETTINGS["hooks"])
    assert wired["hooks"]["Stop"] == [{"hooks": [THEIR_HOOK]}, {"hooks": [our_hook(home)]}]
    assert wired["hooks"]["PreToolUse"][:-1] == THEIR_SETTINGS["hooks"]["PreToolUse"]
    assert "sombre é 日本語".encode() in settings.read_bytes()


def test_a_second_setup_writes_nothing_even_after_the_user_added_hooks(settings, user, home):
    wire(AGENT, home)
    edited = read(settings)
    edited["hooks"]["Stop"].append({"hooks": [THEIR_HOOK]})
    edited["hooks"]["SessionEnd"][0]["hooks"].append(THEIR_HOOK)
    write(settings, edited)
    before = listing(user), settings.stat().st_ino, settings.stat().st_mtime_ns
    assert wire(AGENT, home) == []
    assert (listing(user), settings.stat().st_ino, settings.stat().st_mtime_ns) == before


def test_uninstall_without_setup_creates_nothing(user, home):
    assert not unwire(AGENT, home)
    assert list(user.iterdir()) == [home.root]


def test_uninstall_empties_a_file_that_setup_created(settings, home):
    wire(AGENT, home)
    unwire(AGENT, home)
    assert read(settings) == {}


@pytest.mark.parametrize(
    "original",
    [
        json.dumps(THEIR_SETTINGS).encode(),
        b"",
        b" \n",
        b"{}",
        b'{"hooks": {}}',
        b'{"hooks": {"Stop": [], "SessionEnd": [{"hooks": []}]}}',
        b'{\n  "allow": ["a", "b"],\n\n  "limit": 1e3, "name": "\\u00e9 \\ud83d"\n}\n',
        codecs.BOM_UTF8 + b'{\r\n\t"model": "opus"\r\n}\r\n',
    ],
)
def test_uninstall_after_setup_gives_back_the_original_bytes(settings, home, original, monkeypatch):
    settings.write_bytes(original)
    with monkeypatch.context() as earlier:
        earlier.setattr(sys, "executable", "/old/python")
        wire(AGENT, home)
    wire(AGENT, home)
    assert is_wired(AGENT, home)
    assert unwire(AGENT, home)
    assert settings.read_bytes() == original
    assert not unwire(AGENT, home)


@pytest.mark.parametrize("edit", [{"model": "opus"}, {"verbose": True}])
def test_uninstall_keeps_what_changed_since_setup(settings, home, edit):
    write(settings, THEIR_SETTINGS | {"verbose": 1})
    wire(AGENT, home)
    write(settings, read(settings) | edit)
    unwire(AGENT, home)
    assert json.dumps(read(settings)) == json.dumps(THEIR_SETTINGS | {"verbose": 1} | edit)


@pytest.mark.parametrize("damage", [b"{", b'{"hooks": 3}'])
def test_uninstall_needs_no_usable_backup(settings, home, damage):
    write(settings, THEIR_SETTINGS)
    original = settings.read_bytes()
    wire(AGENT, home)[0].backup.write_bytes(damage)
    unwire(AGENT, home)
    assert settings.read_bytes() == original


@pytest.mark.parametrize(
    ("indent", "newline", "ending", "encoding"),
    [("    ", "\n", "}\n", "utf-8"), ("\t", "\n", "}", "utf-8"), ("  ", "\r\n", "}\n", "utf-8-sig")],
)
def test_setup_writes_in_the_files_own_style(settings, home, indent, newline, ending, encoding):
    def styled(data):
        text = json.dumps(data, indent=indent, ensure_ascii=False).removesuffix("}") + ending
        return text.replace("\n", newline).encode(encoding)

    settings.write_bytes(styled(THEIR_SETTINGS))
    settings.chmod(0o640)
    wire(AGENT, home)
    assert settings.read_bytes() == styled(read(settings))
    assert mode(settings) == 0o640


@pytest.fixture
def earlier_hook(user, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(sys, "executable", str(user / "old" / "python"))
        earlier.setattr(wiring, "HOOK_SCRIPT", user / "old" / "producers" / "hook.py")
        return our_hook(Home(user / "old-home"))


def test_setup_replaces_the_hooks_of_an_earlier_installation(settings, home, earlier_hook):
    events = {
        "Stop": [{"hooks": [earlier_hook]}, {"hooks": [our_hook(home)]}],
        "Notification": [{"hooks": [earlier_hook]}],
        "PostToolUse": [{"matcher": "Bash", "hooks": [earlier_hook, THEIR_HOOK]}],
        "SubagentStop": [{"matcher": "Explore", "hooks": [our_hook(home)]}],
    }
    write(settings, {"hooks": events})
    assert not is_wired(AGENT, home)
    wire(AGENT, home)
    expected = {event: [{"hooks": [our_hook(home)]}] for event in EVENTS}
    expected["PostToolUse"].insert(0, {"matcher": "Bash", "hooks": [THEIR_HOOK]})
    assert read(settings) == {"hooks": expected, "permissions": PERMISSIONS}
    assert list(read(settings)["hooks"])[:3] == ["Stop", "PostToolUse", "SubagentStop"]


def test_uninstall_removes_only_ours_from_a_shared_group(settings, home, earlier_hook):
    lookalikes = [
        {"type": "command", "command": "python -I -S /other/producers/hook.py claude-code /x || true"},
        {"type": "command", "command": "afterword status # afterword"},
        {"type": "prompt", "prompt": "Is the work done?"},
        "malformed",
    ]
    write(settings, {"hooks": {"Stop": [{"matcher": "", "hooks": [earlier_hook, *lookalikes]}]}})
    unwire(AGENT, home)
    assert read(settings) == {"hooks": {"Stop": [{"matcher": "", "hooks": lookalikes}]}}


def test_a_missing_event_or_another_home_is_not_wired(settings, home):
    wire(AGENT, home)
    assert not is_wired(AGENT, Home(home.root / "other"))
    edited = read(settings)
    del edited["hooks"]["Stop"]
    write(settings, edited)
    assert not is_wired(AGENT, home)


def test_backups_are_private_lie_beside_the_file_and_are_never_overwritten(settings, home):
    write(settings, THEIR_SETTINGS)
    contents = {}
    for action in (wire, unwire) * 6:
        before = settings.read_bytes()
        contents[action(AGENT, home)[0].backup] = before
    assert len(contents) == 12
    assert {backup: backup.read_bytes() for backup in contents} == contents
    assert {mode(backup) for backup in contents} == {0o600}
    assert sorted(settings.parent.glob("settings*")) == sorted([settings, *contents])


@pytest.mark.parametrize("linked", ["file", "folder"])
def test_a_symlink_is_written_through_and_its_repository_gets_no_backup(user, home, dotfiles, linked):
    target = dotfiles / "claude" / "settings.json"
    link = user / ".claude" / "settings.json" if linked == "file" else user / ".claude"
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(target if linked == "file" else target.parent)
    before = listing(dotfiles), target.read_bytes()
    assert wire(AGENT, home)[0].backup.parent == link.parent
    assert set(read(target)["hooks"]) >= EVENTS
    unwire(AGENT, home)
    assert link.is_symlink()
    assert ([each for each in listing(dotfiles) if each.name != "skills"], target.read_bytes()) == before


def test_the_current_repository_is_untouched(dotfiles, home, monkeypatch):
    monkeypatch.chdir(dotfiles)
    before = listing(dotfiles)
    wire(AGENT, home)
    assert listing(dotfiles) == before


@pytest.mark.parametrize("action", [wire, unwire, is_wired])
@pytest.mark.parametrize(
    "content",
    [
        b'{"model": "opus",}',
        b'{"limit": NaN}',
        b'{"name": "\xe9"}',
        b"[]",
        b'{"hooks": []}',
        b'{"permissions": []}',
        b'{"permissions": {"allow": "all"}}',
        b'{"hooks": null}',
        b'{"hooks": {"Stop": {}}}',
        b'{"hooks": {"Stop": ["echo"]}}',
        b'{"hooks": {"Stop": [{"hooks": "echo"}]}}',
    ],
)
def test_a_malformed_file_is_refused_untouched(settings, home, action, content):
    settings.write_bytes(content)
    with pytest.raises(InvalidInput, match=r"settings\.json.*Correct it"):
        action(AGENT, home)
    assert settings.read_bytes() == content
    assert listing(settings.parent) == [settings]


def test_a_read_only_file_is_refused_untouched(settings, home):
    write(settings, THEIR_SETTINGS)
    settings.chmod(0o444)
    with pytest.raises(AfterwordError, match="Make it writable"):
        wire(AGENT, home)
    assert read(settings) == THEIR_SETTINGS
    assert listing(settings.parent) == [settings]


def test_an_unreadable_file_is_named(settings, home):
    settings.mkdir()
    with pytest.raises(AfterwordError, match=r"Cannot read .*settings\.json"):
        wire(AGENT, home)


def test_a_full_disk_leaves_the_file_whole_and_nothing_behind(settings, home, monkeypatch):
    def no_space(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    write(settings, THEIR_SETTINGS)
    monkeypatch.setattr(os, "fsync", no_space)
    with pytest.raises(AfterwordError, match="No space left"):
        wire(AGENT, home)
    assert read(settings) == THEIR_SETTINGS
    assert listing(settings.parent) == [settings]


@pytest.mark.parametrize("action", [hook_command, wire, unwire, is_wired])
def test_an_unknown_agent_is_refused_with_the_known_ones(action, home):
    with pytest.raises(InvalidInput, match=r"'clod'.*claude-code"):
        action("clod", home)


def test_the_command_names_this_interpreter_and_absolute_paths(user, monkeypatch):
    monkeypatch.chdir(user)
    words = shlex.split(hook_command(AGENT, Home(Path("data"))))
    assert words[-6:] == [sys.executable, "-I", "-S", str(wiring.HOOK_SCRIPT), AGENT, str(user / "data")]


@pytest.fixture
def installation(user, monkeypatch):
    """A stand-in whose hook prints its arguments."""
    python, script = user / "python", user / "hook.py"
    python.symlink_to(sys.executable)
    script.write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setattr(wiring, "HOOK_SCRIPT", script)
    return {"python": python, "script": script}


def written_command(home):
    return read(wire(AGENT, home)[0].file)["hooks"]["Stop"][0]["hooks"][0]["command"]


def test_the_written_command_passes_awkward_paths_intact(installation, home):
    code, output, _ = run_in_shell(written_command(home))
    assert (code, json.loads(output)) == (0, [AGENT, str(home.root)])


def test_a_payload_that_cursor_appends_as_a_here_document_is_the_hooks_input(installation, home):
    installation["script"].write_text("print(input())")
    payload = '{"prompt": "what does $(echo this) do?"}'
    assert run_in_shell(f"{written_command(home)} <<'END'\n{payload}\nEND") == (0, f"{payload}\n", "")


@pytest.mark.parametrize("deleted", ["python", "script"])
def test_the_written_command_exits_0_in_silence_once_the_installation_is_deleted(installation, home, deleted):
    command = written_command(home)
    installation[deleted].unlink()
    assert run_in_shell(command) == (0, "", "")
