"""Every example in the manual is run, or where that needs what a test lacks, checked as far as it can be."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from urllib.parse import parse_qs, urlsplit

import pytest

from afterword.config.settings import load_settings
from afterword.shared.scrub import Scrubber

from .support.claude_session import ClaudeSession
from .support.commands import AFTERWORD
from .support.harness import CHECKOUT, Stack, write_conversation
from .support.repositories import repository
from .support.requirements import missing
from .system.team.hosts import services
from .test_docs import PAGES

# Run by the tests in tests/system, or they install or start other software.
RUN_ELSEWHERE = ("afterword demo", "ops/test", "rq ", "python -m benchmarks.", "pip ", "docker ", "printf ")
# These need a marker and a team, which tests/client/cli and tests/system/team give them.
RUN_ELSEWHERE += ("afterword projects accept", "afterword projects send")
RUN_ELSEWHERE += ("uv tool install ",)  # see tests/system/packaging
RUN_ELSEWHERE += ("afterword model ",)  # it downloads a large model; see tests/client/cli
RUN_ELSEWHERE += ("afterword refine",)  # it needs a model, which tests/client/cli gives it
RUN_ELSEWHERE += ("afterword blame src/jobs.py:",)  # it needs that line's history; see tests/client/history


def blocks(language):
    return [
        pytest.param(text, id=f"{page.stem}-{number}")
        for page in PAGES
        if page.name != "CONTRIBUTING.md"  # its commands work on the checkout
        for number, text in enumerate(
            re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)
        )
    ]


def commands(block):
    return block.replace("\\\n", "").replace("ops/run", "afterword").splitlines()


def lines_that_begin(start):
    return [line for each in blocks("sh") for line in commands(*each.values) if line.startswith(start)]


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    """Someone with a checkout called shop, and a past session in it."""
    stack = Stack(tmp_path_factory.mktemp("reader"), AFTERWORD_PROJECT="shop")
    write_conversation(stack.user / "old-sessions" / "chat.jsonl", ["Orders live in Postgres"])
    past = ClaudeSession(stack.user, stack.user / ".claude" / "projects" / "shop")
    past.prompt("Why did the refund test fail?")
    past.write()
    repository(stack.user / "code" / "shop")
    try:
        stack.up().drain()
        yield stack
    finally:
        stack.cli("ui", "--stop")
        stack.down()


@pytest.mark.parametrize(
    "block",
    [each for each in blocks("sh") if not all(c.startswith(RUN_ELSEWHERE) for c in commands(*each.values))],
)
def test_a_shell_example_runs(reader, block, project):
    with reader.client("shop") as memory:
        placeholders = {"ID": memory.remember(f"Parcel {project} weighs a kilo").id, "SESSION": project}
        memory.observe("Weighed it", session=project)
    env = reader.env | {"PATH": f"{AFTERWORD.parent}:{reader.env['PATH']}"}
    if "curl" in block:
        if not shutil.which("curl"):
            missing("curl is not installed")
        link = urlsplit(reader.json("ui")["url"])
        block, env = (
            block.replace("127.0.0.1:7424", link.netloc),
            env | {"TOKEN": parse_qs(link.query)["token"][0]},
        )
        block = block.replace("curl", "curl --fail --noproxy '*'")
    for command in commands(block):
        if not command.startswith(RUN_ELSEWHERE):
            filled = re.sub(r"\b(ID|SESSION)\b", lambda name: placeholders[name[0]], command)
            if filled.startswith("afterword ") and not re.search(r"[|<>$~*&;]", filled):
                done = reader.cli(*shlex.split(filled, comments=True)[1:], check=False)
            else:
                done = subprocess.run(
                    filled, shell=True, cwd=reader.user, env=env, input="", capture_output=True, text=True
                )
            assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"


@pytest.mark.parametrize("block", blocks("python"))
def test_a_python_example_runs(reader, block):
    done = subprocess.run([sys.executable, "-c", block], env=reader.env, capture_output=True, text=True)
    assert "We chose jose" in done.stdout, done.stderr


@pytest.mark.parametrize("block", blocks("toml"))
def test_a_settings_example_is_accepted(own_stack, block):
    home = own_stack().home
    home.create()
    home.settings_file.write_text(block)
    settings = load_settings(home)
    assert block.split()[0] in settings.model_fields_set
    assert (
        "1234" not in Scrubber(settings.scrub_patterns).text("door code 1234") or not settings.scrub_patterns
    )


@pytest.mark.parametrize("block", blocks("json"))
def test_a_json_example_is_taken_in(reader, block, tmp_path):
    if server := json.loads(block).get("mcpServers"):
        reader.cli(*server["afterword"]["args"])
    else:
        (tmp_path / "turn.jsonl").write_text(block)
        assert reader.json("import", tmp_path / "turn.jsonl")["stored"] == 1


def test_the_plain_workers_are_those_that_the_compose_file_runs():
    declared = services()
    assert sorted(map(shlex.split, lines_that_begin("rq "))) == [
        declared[name]["command"] for name in ("embed", "scrub")
    ]


def test_each_benchmark_that_is_named_exists(monkeypatch):
    monkeypatch.syspath_prepend(CHECKOUT)
    named = {line.split()[2] for line in lines_that_begin("python -m benchmarks.")}
    assert named and [name for name in named if not find_spec(name)] == []
