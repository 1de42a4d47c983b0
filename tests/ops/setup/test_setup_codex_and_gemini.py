"""What `setup` writes for Codex CLI and Gemini CLI."""

import codecs
import json
import sys
import tomllib

import pytest

from afterword.config.home import Home
from afterword.ops.setup import wiring
from afterword.shared.model.errors import InvalidInput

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


@pytest.fixture
def config(user):
    (user / ".codex").mkdir()
    return user / ".codex" / "config.toml"


def server(config):
    return tomllib.loads(config.read_text(encoding="utf-8-sig"))["mcp_servers"]["afterword"]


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


@pytest.mark.parametrize(
    "original",
    [
        b'model = "a"',
        b'# mine\n[mcp_servers.other]\ncommand = "other"\nargs = [\n  ["a"]\n]\n\n# the end\n',
        b"",
        b'[[skills.config]]\npath = "a"\n\n[tui]\n\n[[skills.config]]\npath = "b"\n',
        b'note = """\n[mcp_servers.afterword]\n"""\n',
        codecs.BOM_UTF8 + b'[projects."/a"]\r\ntrust_level = "trusted"\r\n',
    ],
)
def test_codexs_mcp_server_comes_and_goes_and_the_rest_stays(config, home, original):
    config.write_bytes(original)
    wire("codex", home)
    assert (server(config)["command"], server(config)["env"]) == (
        sys.executable,
        {"AFTERWORD_HOME": str(home.root)},
    )
    assert config.read_bytes().startswith(original) and wire("codex", home) == []
    wire("codex", moved := Home(home.root / "moved"))
    assert b"\r" not in original or config.read_bytes().count(b"\n") == config.read_bytes().count(b"\r\n")
    unwire("codex", moved)
    assert config.read_bytes() == original


RELEASED_TABLE = """\
[mcp_servers.afterword] # managed by afterword setup
env_vars = ["AFTERWORD_PROJECT"]
default_tools_approval_mode = "approve"
tools = { forget = { approval_mode = "prompt" } }
command = "/old/python"
args = ["-E", "-P", "-m", "afterword.client.cli", "mcp"]
env = { AFTERWORD_HOME = "/old/home" }
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_table_of_the_first_release_is_repaired_in_its_place_and_removed(config, home, newline):
    def styled(text):
        return text.replace("\n", newline).encode()

    before, after = 'model = "a"\n', '\n# Mine\n[tui]\ntheme = "b"\n'
    table = RELEASED_TABLE.replace('"approve"\n', '"prompt"  # ask me\n# timeout = 5\n')
    config.write_bytes(styled(f"{before}\n{table}{after}"))
    assert f"MCP server outdated in {config}" in wiring.drift(wiring.here("codex", home), home)
    wire("codex", home)
    for old, new in (("/old/python", sys.executable), ("/old/home", str(home.root))):
        table = table.replace(f'"{old}"', json.dumps(new, ensure_ascii=False))
    assert config.read_bytes() == styled(f"{before}\n{table}{after}")
    unwire("codex", home)
    assert config.read_bytes() == styled(before + after)


def test_a_subtable_that_lies_apart_is_repaired_and_removed_too(config, home):
    table, theirs = RELEASED_TABLE.partition("env = {")[0], '[mcp_servers.other]\ncommand = "other"\n'
    config.write_text(f'{table}{theirs}\n[mcp_servers.afterword.env]\nAFTERWORD_HOME = "/old"\nMINE = "1"\n')
    wire("codex", home)
    assert server(config)["env"] == {"AFTERWORD_HOME": str(home.root), "MINE": "1"}
    unwire("codex", home)
    assert config.read_text() == theirs


def test_a_comment_between_the_table_and_its_subtable_outlasts_them(config, home):
    table = RELEASED_TABLE.partition("tools = ")[0]
    config.write_text(f"{table}# Ask before rating.\n[mcp_servers.afterword.tools.rate]\na = 1\n[tui]\n")
    unwire("codex", home)
    assert config.read_text() == "# Ask before rating.\n[tui]\n"


def test_a_table_that_follows_its_own_subtable_is_repaired(config, home):
    config.write_text("[mcp_servers.afterword.tools.rate]\na = 1\n" + RELEASED_TABLE.partition("tools = ")[0])
    wire("codex", home)
    assert server(config).items() >= wiring.commands("codex", home).mcp_server.items()


@pytest.mark.parametrize("ending", ["", "\n", "\n[mcp_servers.afterword.tools.rate]\na = 1\n\n[tui]\n"])
def test_keys_that_were_taken_out_of_the_table_are_put_back(config, home, ending):
    config.write_text(RELEASED_TABLE.partition("\ntools = ")[0] + ending)
    wire("codex", home)
    assert server(config).items() >= wiring.commands("codex", home).mcp_server.items()


def test_a_server_that_the_user_registered_is_neither_doubled_nor_removed(config, home):
    config.write_text(theirs := 'mcp_servers.afterword = { command = "uvx" }\n')
    wire("codex", home)
    assert config.read_text() == theirs
    unwire("codex", home)
    assert config.read_text() == theirs


def test_what_was_added_to_the_table_survives_a_move_and_goes_with_it(config, home, user):
    wire("codex", home)
    theirs = '# Mine\n[mcp_servers.other]\ncommand = "other"\n'
    ours = config.read_text().replace('"approve"', '"prompt"')
    config.write_text(f"{ours}[mcp_servers.afterword.extra]\nlevel = 2\n{theirs}")
    wire("codex", moved := Home(user / "moved"))
    assert server(config)["env"] == {"AFTERWORD_HOME": str(moved.root)}
    assert (server(config)["default_tools_approval_mode"], server(config)["extra"]) == (
        "prompt",
        {"level": 2},
    )
    unwire("codex", moved)
    assert config.read_text() == theirs


@pytest.mark.parametrize(
    "text", ["model = ", 'mcp_servers = { other = { command = "a" } }', "mcp_servers = 1"]
)
def test_a_config_that_would_not_be_valid_is_refused_before_anything_is_written(config, home, text):
    config.write_text(text)
    with pytest.raises(InvalidInput, match=r"config\.toml"):
        wire("codex", home)
    assert ([*config.parent.iterdir()], config.read_text()) == ([config], text)


@pytest.mark.parametrize(
    ("added", "said"),
    [
        ("", "type /hooks"),
        ('[hooks.state."hooks.json:stop:0:0"]\ntrusted_hash = "sha256:of-an-older-command"', "hooks until"),
        ("[features]\nhooks = false", "features.hooks"),
    ],
)
def test_setup_grants_no_trust_and_says_why_codex_will_not_run_the_hooks(config, home, added, said):
    config.write_text(added)
    wire("codex", home)
    assert config.read_text().count("trusted_hash") == added.count("trusted_hash")
    [notice] = wiring.notices(wiring.here("codex", home), home)
    assert said in notice
