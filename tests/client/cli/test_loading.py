"""A command loads only what it needs, and the help lists every command."""

import re
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from afterword.client.cli import app
from afterword.client.cli.commands import COMMANDS

LISTING = """
import atexit, sys
from afterword.client.cli import main
atexit.register(lambda: print("LOADED", *sys.modules))
main()
"""
PATIENT = "from afterword.client.transport import direct; direct.PATIENCE_SECONDS = 30"  # on a busy machine
NOT_FOR_A_SEARCH = (
    *("redis", "psutil", "filelock", "afterword.ops.stack", "afterword.client.client"),
    *("numpy", "onnxruntime", "httpx2", "rq", "structlog", "markdown_it", "tomlkit", "mcp", "fastapi"),
    *("afterword.shared.learning", "afterword.shared.memory", "afterword.shared.portable"),
    *("afterword.shared.search", "afterword.shared.serving", "afterword.shared.store.records"),
    *("afterword.producers.agents.registry", "afterword.producers.importing"),
    *("afterword.ops.health", "afterword.ops.setup", "afterword.workers", "afterword.client.cli.memory"),
)


def run(*arguments, env=None, first=""):
    """Returns what the command printed, and the modules that it loaded."""
    done = subprocess.run(
        [sys.executable, "-c", first + LISTING, *arguments], env=env, capture_output=True, text=True
    )
    printed, _, modules = done.stdout.rpartition("LOADED")
    assert done.returncode == 0, done.stderr
    return printed, set(modules.split())


def test_a_search_loads_nothing_of_the_store_the_learning_or_the_agents(real_stack, project):
    real_stack.cli("remember", "The otters ship on Tuesdays", "--project", project)
    real_stack.drain()
    printed, loaded = run("search", "otters", "--project", project, env=real_stack.env, first=PATIENT)
    assert "The otters ship" in printed and "afterword.shared.protocol.search" in loaded
    assert loaded.intersection(NOT_FOR_A_SEARCH) == set()


def test_the_help_gives_every_command_a_whole_sentence_and_loads_none():
    printed, loaded = run("--help")
    listed = re.findall(r"(?m)^  ([a-z-]+)  +[A-Z].*[^.]\.$", printed.partition("Every day:")[2])
    assert listed == list(COMMANDS) and listed[0] == "search"
    assert loaded.isdisjoint({"redis", "pydantic_settings", "rich", "afterword.shared.protocol"})


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_its_own_help(name):
    result = CliRunner().invoke(app, [name, "--help"], prog_name="afterword")
    assert result.exit_code == 0 and result.output.startswith(f"Usage: afterword {name} ")


def test_a_mistyped_command_is_met_with_the_nearest():
    assert "Did you mean 'search'?" in CliRunner().invoke(app, ["serach"]).output
