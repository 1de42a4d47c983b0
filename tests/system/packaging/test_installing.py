"""The manual's lines to install, with the real installers. Afterword comes only from what they build."""

import json
import os
import re
import shlex
import shutil
import sys
import time
import urllib.parse
import urllib.request
from pathlib import Path

import pytest

from ...support.harness import CHECKOUT, MODEL_SECONDS, wait_for
from ..e2e.claude_client import claude_command, install_plugin, last_result, run_claude, told
from ..e2e.scripted_model import call
from .conftest import run
from .indexes import PYTORCHS_INDEX, installers, make_indexes

pytestmark = pytest.mark.full

RULE = "From now on always use pnpm, never npm."
MANUAL = (CHECKOUT / "docs" / "reference" / "installing.md").read_text()
LINES = dict(re.findall(r"^\| ([^|]+) \| `((?:uv tool|pipx) install [^`]+)`", MANUAL, re.MULTILINE))
WITH_UV, WITH_PIPX = "A git URL, with uv", "A git URL, with pipx"
WHEEL, FOR_A_GPU = "A wheel", "A git URL, for an NVIDIA GPU"


@pytest.fixture(scope="module")
def served(source, tmp_path_factory):
    """A folder with the two indexes, and with a repository that names the one for PyTorch's."""
    folder = tmp_path_factory.mktemp("served")
    make_indexes(folder / "pypi", folder / "pytorch")
    copy = shutil.copytree(source, folder / "afterword.git", ignore=shutil.ignore_patterns("build"))
    project = copy / "pyproject.toml"
    project.write_text(project.read_text().replace(PYTORCHS_INDEX, (folder / "pytorch").as_uri()))
    run("git", "init", cwd=copy)
    commit(copy)
    return folder


def commit(repository):
    run("git", "add", "--all", cwd=repository)
    author = ("-c", "user.name=Ada", "-c", "user.email=ada@example.com")
    run("git", *author, "commit", "--allow-empty", "--message", "All", cwd=repository)


class Newcomer:
    """A user who has the installers, and no Afterword yet."""

    def __init__(self, stack, served, wheel):
        self.stack, self.command = stack, stack.user / ".local" / "bin" / "afterword"
        self.stand_ins = {
            "git+URL": f"git+{(served / 'afterword.git').as_uri()}",
            "afterword-*.whl": str(wheel),
            PYTORCHS_INDEX: (served / "pytorch").as_uri(),
        }
        self.sources = {"UV_DEFAULT_INDEX": (served / "pypi").as_uri(), "UV_PYTHON": sys._base_executable}
        self.sources |= {"PIP_INDEX_URL": (served / "pypi").as_uri(), "PIP_CONFIG_FILE": os.devnull}
        self.env = {name: each for name, each in stack.env.items() if not name.startswith(("PIP", "UV_"))}
        self.env |= self.sources | {"PIPX_DEFAULT_BACKEND": "pip"}  # the other one is uv again
        self.env["PATH"] = f"{self.command.parent}:{installers() / 'bin'}:{self.env['PATH']}"

    def types(self, line):
        for name, stand_in in self.stand_ins.items():
            line = line.replace(name, stand_in)
        return run(*shlex.split(line), cwd=self.stack.user, env=self.env, input="", timeout=MODEL_SECONDS)

    @property
    def packages(self):
        return next(self.command.resolve().parents[1].glob("lib/*/site-packages"))

    @property
    def has_cpu_torch(self):
        [torch] = self.packages.glob("torch-*.dist-info")
        return "+cpu" in torch.name

    def hook(self, payload, project):
        settings = json.loads((self.stack.user / ".claude" / "settings.json").read_text())
        return self.stack.hook(payload, project, command=settings["hooks"]["Stop"][0]["hooks"][0]["command"])

    def start(self, project):
        """What a new session is told."""
        payload = {"hook_event_name": "SessionStart", "session_id": os.urandom(8).hex(), "source": "startup"}
        return json.dumps(self.hook(payload | {"cwd": str(self.stack.user)}, project))


@pytest.fixture
def newcomer(own_stack, served, wheel, tmp_path):
    (user := tmp_path / "Zoé Neil").mkdir()
    return Newcomer(own_stack(user), served, wheel)


def test_the_readme_begins_with_the_line_that_is_tested():
    assert (CHECKOUT / "README.md").read_text().partition("```sh\n")[2].startswith(LINES[WITH_UV])


@pytest.mark.parametrize("way", [WITH_UV, WITH_PIPX, WHEEL])
def test_one_line_and_setup_lead_to_a_recalled_memory(newcomer, session, project, way):
    newcomer.types(LINES[way])
    assert newcomer.has_cpu_torch
    newcomer.types("afterword setup --agent claude-code")
    newcomer.hook(session.prompt(RULE), project)  # it starts the stack
    newcomer.hook(session.reply("Understood."), project)
    wait_for(lambda: "always use pnpm" in newcomer.start(project))
    assert json.loads(newcomer.types("afterword doctor --json"))["healthy"]
    assert json.loads(newcomer.stack.home.launch_record.read_text())["release"]["folder"] == str(
        newcomer.packages / "afterword"
    )


@pytest.mark.parametrize(
    ("way", "again"),
    [
        (WITH_UV, "uv tool upgrade afterword"),
        (FOR_A_GPU, "uv tool upgrade afterword"),
        (WITH_PIPX, "pipx reinstall afterword"),
    ],
)
def test_an_upgrade_takes_a_new_commit_and_keeps_the_build_of_torch(newcomer, served, way, again):
    newcomer.types(LINES[way])
    (added := served / "afterword.git" / "ops" / f"added_{os.urandom(4).hex()}.py").touch()
    commit(added.parents[1])
    newcomer.types(again)
    assert (newcomer.packages / "afterword" / "ops" / added.name).exists()
    assert newcomer.has_cpu_torch is (way != FOR_A_GPU)


def test_the_plugin_and_its_command_lead_to_a_recalled_memory(newcomer, served):
    stack = newcomer.stack
    (shop := stack.user / "shop").mkdir()
    # The client takes no git URL that names a folder.
    newcomer.types(f"git config --global url.{served.as_uri()}/.insteadOf https://git.example.test/")
    install_plugin(stack.user, "https://git.example.test/afterword.git")
    kept = ("AFTERWORD_", "HF_HOME")  # the model is there already, since the client has no network
    env = newcomer.sources | {name: value for name, value in stack.env.items() if name.startswith(kept)}
    newcomer.command.parent.mkdir(parents=True)
    (newcomer.command.parent / "uv").symlink_to(installers() / "bin" / "uv")

    [asked] = run_claude(stack.user, shop, "/afterword:install", ["Looking."], env=env).requests
    [script] = set(re.findall(r"\\n(/[^\n]*?/ops/plugin/install\.sh)", told(asked)))
    script = json.loads(f'"{script}"')
    install = call("Bash", command=shlex.join(["/bin/sh", script]), timeout=600_000)
    _, reported = run_claude(stack.user, shop, "Go on", [install, "Installed."], env=env).requests
    assert "a probe was answered and stored" in last_result(reported)["content"]
    assert newcomer.has_cpu_torch

    run_claude(stack.user, shop, RULE, ["Understood."], env=env)
    newcomer.types("afterword drain")
    turns = [call("mcp__plugin_afterword_afterword__search", query="pnpm"), "We use pnpm."]
    begun, searched = run_claude(stack.user, shop, "Which package manager?", turns, env=env).requests
    assert "always use pnpm" in told(begun)
    assert "that your context already holds" in json.dumps(last_result(searched))

    (added := Path(script).parents[1] / "added.py").touch()  # as if the plugin had been updated
    newcomer.types(shlex.join(["/bin/sh", script]))
    assert (newcomer.packages / "afterword" / "ops" / added.name).exists()

    newcomer.types("afterword setup --agent claude-code")
    claude_command(stack.user, "plugin", "uninstall", "afterword")
    shutil.rmtree(stack.user / ".claude" / "plugins")
    assert "always use pnpm" in newcomer.start("shop")


def test_the_plugin_uses_an_installation_that_is_there(newcomer, served):
    newcomer.types(LINES[WITH_UV])
    install_plugin(newcomer.stack.user, served / "afterword.git")
    said = newcomer.types(f"/bin/sh {served}/afterword.git/ops/plugin/install.sh")
    assert f"Using {newcomer.command}" in said and "set up for its plugin" in said
    assert not (newcomer.stack.user / ".local" / "lib").exists()


def test_the_demo_and_the_web_ui_need_no_checkout(newcomer):
    newcomer.types(LINES[WHEEL])
    shown = newcomer.types("afterword demo")
    assert "Fixed by:" in shown and "left out" not in shown
    newcomer.types("afterword setup --agent opencode")
    try:
        browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with browser.open(newcomer.types("afterword ui").strip()) as page:
            assert b"/static/app.css" in page.read()
        for file in (CHECKOUT / "client" / "web" / "static").iterdir():
            with browser.open(urllib.parse.urljoin(page.url, f"/static/{file.name}")) as served:
                assert served.read() == file.read_bytes()
    finally:
        newcomer.types("afterword ui --stop")


def upgrade_in_place(package):
    for file in package.rglob("*.py"):
        file.touch()  # as an installer does


def move_as_to_another_python(package):
    (elsewhere := package.parents[2] / "another" / "site-packages").mkdir(parents=True)
    (package.parent / "moved.pth").write_text(str(elsewhere))
    package.rename(elsewhere / package.name)


@pytest.mark.parametrize("change", [upgrade_in_place, move_as_to_another_python])
def test_after_an_upgrade_hooks_alone_restart_the_workers(newcomer, session, project, change):
    for line in (LINES[WHEEL], "afterword setup --agent claude-code", "afterword up"):
        newcomer.types(line)
    stack, sent = newcomer.stack, []
    old = set(stack.processes())

    def was_replaced():
        sent.append(f"Prompt number {len(sent)}")
        newcomer.hook(session.prompt(sent[-1]), project)
        time.sleep(1)
        return stack.processes("query") and not old & set(stack.processes())

    change(newcomer.packages / "afterword")
    wait_for(was_replaced, 120)
    assert stack.texts(project) == sent
    settings = stack.user / ".claude" / "settings.json"
    wait_for(lambda: ("/another/" in settings.read_text()) is (change is move_as_to_another_python))
