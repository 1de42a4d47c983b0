import os
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import psutil
import pytest

pytest.register_assert_rewrite(f"{__package__}.harness")

from .claude_session import ClaudeSession  # noqa: E402
from .harness import Stack, environment_of, prepare_model  # noqa: E402


def pytest_sessionstart(session):
    """Or parallel stacks would queue for the model, and lose its compilation when a short test ends."""
    if session.config.getoption("numprocesses", None) and not session.config.option.collectonly:
        prepare_model()


@pytest.fixture(scope="session", autouse=True)
def _users(tmp_path_factory):
    """The folder of every test's home. Fixtures that outlast a test get a throwaway user too."""
    folder = tmp_path_factory.mktemp("users")
    with patch.dict(os.environ, environment_of(folder / "nobody"), clear=True):
        yield folder


@pytest.fixture(autouse=True)
def user_home(request, _users):
    """Each test runs as a new user, or as the shared stack's if it asks for `stack`."""
    shared = "stack" in request.fixturenames
    user = request.getfixturevalue("stack").user if shared else _new_user(_users)
    with patch.dict(os.environ, environment_of(user), clear=True):
        yield user


@pytest.fixture(scope="session")
def stack(_users):
    """A running stack that tests share. Each keeps to its own `project`, and leaves `general` empty."""
    shared = Stack(_new_user(_users))
    try:
        yield shared.up()
    finally:
        shared.down()


@pytest.fixture
def own_stack(_users):
    """Makes a stack to stop or damage: `own_stack(AFTERWORD_MODEL=...).up()`.

    It is not started yet. The test's own environment becomes that user's.
    """
    made = []

    def make(user=None, **env):
        made.append(Stack(user or _new_user(_users), **env))
        os.environ.update(made[-1].env)
        return made[-1]

    yield make
    for each in made:
        each.down()


@pytest.fixture(scope="module")
def _fragile_stack(tmp_path_factory):
    stack = Stack(tmp_path_factory.mktemp("fragile"))
    yield stack
    stack.down()


@pytest.fixture
def fragile(_fragile_stack, monkeypatch):
    """One stack for the tests that damage it, made whole before each."""
    for name, value in _fragile_stack.env.items():
        monkeypatch.setenv(name, value)
    _fragile_stack.up().drain()
    yield _fragile_stack
    for process in _fragile_stack.processes():
        with suppress(psutil.NoSuchProcess):
            process.resume()


@pytest.fixture
def project():
    return f"p{uuid.uuid4().hex[:10]}"


@pytest.fixture
def memory(stack, project):
    """A client of the test's project on the shared stack."""
    with stack.client(project) as client:
        yield client


@pytest.fixture
def session(tmp_path, project):
    """A Claude Code session in a folder named after the test's project."""
    (tmp_path / project).mkdir()
    return ClaudeSession(tmp_path / project, tmp_path / "transcripts")


def _new_user(folder):
    return Path(tempfile.mkdtemp(prefix="", dir=folder)).resolve()
