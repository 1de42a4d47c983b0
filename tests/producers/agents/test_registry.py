"""What holds for every agent's package, and for the registry."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from afterword.config.settings import current_home
from afterword.config.wired import read_wired
from afterword.ops.setup import wiring
from afterword.producers.agents.registry import AGENTS, hook_call_in
from afterword.shared.model.hook_calls import HookPoint, HookReply

from ...support.harness import CHECKOUT
from ...test_layers import imports_of

FOLDER = CHECKOUT / "producers" / "agents"
PACKAGES = {name: type(agent).__module__.split(".")[-2] for name, agent in AGENTS.items()}


def test_every_package_is_in_the_registry():
    assert {file.parent.name for file in FOLDER.glob("*/agent.py")} == set(PACKAGES.values())


def test_no_agent_and_nothing_common_imports_another_agent():
    crossing = [
        (file.name, name)
        for file in FOLDER.glob("*/*.py")
        for name in imports_of(file)
        for other in {*PACKAGES.values(), "registry"} - {file.parent.name}
        if f"{name}.".startswith(f"afterword.producers.agents.{other}.")
    ]
    assert crossing == []


def test_the_registry_loads_no_setup_and_no_reader():
    code = "import sys, afterword.producers.agents.registry; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    ours = {name.rpartition(".")[2] for name in loaded.stdout.split() if name.startswith("afterword.")}
    assert "agent" in ours and not ours & {"setup", "setup_items", "transcript", "notes", "reading"}


@pytest.mark.parametrize("name", AGENTS)
def test_the_probe_is_a_sessions_start_that_can_be_answered(name):
    _, payload = AGENTS[name].setup().probe("s1", "/shop")
    entry = {"agent": name, "delivery": "d", "time": "1", "project": "", "folder": ""}
    entry["payload"] = json.dumps(payload)
    agent, hook_call = hook_call_in({key: value.encode() for key, value in entry.items()})
    assert (agent.name, hook_call.point, hook_call.session, hook_call.folder) == (
        name,
        HookPoint.START,
        "s1",
        "/shop",
    )
    [line] = agent.render(hook_call, HookReply("Two\nlines")).splitlines()
    assert "Two" in line and "lines" in line


@pytest.mark.parametrize("name", AGENTS)
def test_an_upgrade_of_any_file_in_the_package_leads_to_a_repair(name):
    wiring.wire([wiring.here(name, home := current_home())], home)
    [target] = read_wired(home)
    assert {Path(file) for file, _, _ in target.watched} >= set((FOLDER / PACKAGES[name]).glob("*.*"))
