"""Afterword comes only from the build. Its dependencies are lent by the tests' own environment."""

import json
import sys
import time
import urllib.parse
import urllib.request
from importlib.metadata import distribution

import pytest

from ...support.harness import CHECKOUT, MODEL_SECONDS, wait_for
from .conftest import run

pytestmark = pytest.mark.full


@pytest.fixture(params=["wheel", "git"])
def package(request, source):
    if request.param == "wheel":
        return request.getfixturevalue("wheel")
    run("git", "init", cwd=source)
    run("git", "add", "--all", cwd=source)
    run("git", "-c", "user.name=Ada", "-c", "user.email=ada@example.com", "commit", "-m", "All", cwd=source)
    return f"git+{source.as_uri()}"


@pytest.fixture
def venv(package, tmp_path):
    folder = tmp_path / "my venv"
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    [packages] = folder.glob("lib/*/site-packages")
    # Python does not read the .pth files of a folder that is added so, and so does not find the checkout.
    (packages / "lent.pth").write_text(str(distribution("redis").locate_file("")))
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed")
    run(folder / "bin" / "python", "-m", "pip", "install", *offline, package, cwd=tmp_path)
    return folder


def test_an_installation_works_without_the_checkout(venv, own_stack):
    stack = own_stack()

    def afterword(*arguments):
        command = (venv / "bin" / "afterword", *arguments)
        return run(*command, cwd=stack.user, env=stack.env, input="", timeout=MODEL_SECONDS)

    places = run(
        venv / "bin" / "python", "-c", "import afterword; print(*afterword.__path__)", cwd=stack.user
    )
    assert places.strip() == str(next(venv.glob("lib/*/site-packages/afterword")))

    shown = afterword("demo")
    assert "Fixed by:" in shown and "left out" not in shown

    afterword("setup", "--agent", "claude-code", "--agent", "opencode")
    hooks = (stack.user / ".claude" / "settings.json").read_text()
    assert str(venv) in hooks and str(CHECKOUT / "producers") not in hooks
    assert json.loads(afterword("doctor", "--json"))["healthy"]

    try:
        browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with browser.open(afterword("ui").strip()) as page:
            assert b"/static/app.css" in page.read()
        for file in (CHECKOUT / "client" / "web" / "static").iterdir():
            with browser.open(urllib.parse.urljoin(page.url, f"/static/{file.name}")) as served:
                assert served.read() == file.read_bytes()
    finally:
        afterword("ui", "--stop")


@pytest.mark.parametrize("package", ["wheel"], indirect=True)
def test_after_an_upgrade_in_place_hooks_alone_restart_the_workers(venv, own_stack, session, project):
    stack = own_stack()
    for command in (["setup", "--agent", "claude-code"], ["up"]):
        run(venv / "bin" / "afterword", *command, cwd=stack.user, env=stack.env, input="")
    settings = json.loads((stack.user / ".claude" / "settings.json").read_text())
    hook, old, sent = settings["hooks"]["Stop"][0]["hooks"][0]["command"], set(stack.processes()), []

    def was_replaced():
        sent.append(f"Prompt number {len(sent)}")
        stack.hook(session.prompt(sent[-1]), project, command=hook)
        time.sleep(1)
        return stack.processes("query") and not old & set(stack.processes())

    for file in venv.glob("lib/*/site-packages/afterword/**/*.py"):
        file.touch()  # as an installer does
    wait_for(was_replaced, 120)
    assert stack.texts(project) == sent
