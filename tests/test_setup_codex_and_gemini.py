"""What `setup` writes for Codex CLI and Gemini CLI."""

import pytest

from afterword.config.home import Home
from afterword.ops import wiring

from .test_wiring import read, unwire, wire

GEMINI_SETTINGS = b'{\n  // mine\n  "ui": {"theme": "Dracula"}\n}\n'


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch, user_home):
    (folder := tmp_path / 'Zoé O\'Neil "100%"').mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("PATH", "")
    return folder


@pytest.fixture
def home(user):
    return Home(user / "afterword")


@pytest.fixture
def gemini_settings(user):
    (user / ".gemini").mkdir()
    (settings := user / ".gemini" / "settings.json").write_bytes(GEMINI_SETTINGS)
    return settings


def timeouts(file):
    return {event: group["hooks"][0]["timeout"] for event, [group] in read(file)["hooks"].items()}


def test_an_agent_is_found_by_its_own_files(user):
    (user / ".gemini" / "antigravity").mkdir(parents=True)
    assert not {"codex", "gemini"} & {*wiring.installed_agents()}
    (user / ".codex").mkdir()
    (user / ".gemini" / "settings.json").touch()
    assert wiring.installed_agents() == ["codex", "gemini"]


def test_timeouts_are_in_each_agents_unit_and_folders_follow_its_variable(user, home, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(user / "c"))
    monkeypatch.setenv("GEMINI_CLI_HOME", str(user / "g"))
    wire("codex", home)
    wire("gemini", home)
    seconds = timeouts(user / "c" / "hooks.json")
    assert (seconds.pop("SessionEnd"), {*seconds.values()}) == (3, {5})
    assert {*timeouts(user / "g" / ".gemini" / "settings.json").values()} == {5000}


def test_geminis_comments_stay_and_uninstall_restores_its_settings(gemini_settings, home):
    wire("gemini", home)
    assert "// mine" in gemini_settings.read_text() and "mcpServers" in gemini_settings.read_text()
    assert wire("gemini", home) == []
    unwire("gemini", home)
    assert gemini_settings.read_bytes() == GEMINI_SETTINGS
    left = [path.name for path in gemini_settings.parent.rglob("*") if path.is_file()]
    assert [name for name in left if "backup" not in name] == ["settings.json"]


@pytest.mark.parametrize("switch", ['"enabled": false', '"disabled": ["afterword"]'])
def test_hooks_that_gemini_has_switched_off_are_reported(gemini_settings, home, switch):
    gemini_settings.write_text(f'{{"hooksConfig": {{{switch}}}}}')
    wire("gemini", home)
    [obstacle] = wiring.obstacles(wiring.here("gemini", home), home)
    assert "hooksConfig" in obstacle
