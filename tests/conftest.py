import os
import tempfile
import uuid
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from unittest.mock import patch

import psutil
import pytest

from afterword.config.home import Home

from .support.agent import Agent
from .support.claude_session import ClaudeSession
from .support.endpoint import Endpoint
from .support.harness import Stack, environment_of, prepare_model
from .support.homes import QuietHome
from .support.in_process import InProcessStack, in_process_transports
from .support.old_store import OldStore
from .support.scenes import Learner
from .support.store import Store
from .support.workbench import Workbench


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
    shared = [name for name in ("stack", "real_stack") if name in request.fixturenames]
    user = request.getfixturevalue(shared[0]).user if shared else _new_user(_users)
    with patch.dict(os.environ, environment_of(user), clear=True):
        yield user


@pytest.fixture(scope="session")
def stack(in_process_stack):
    """A stack that tests share. Each keeps to its own `project`, and leaves `general` empty.

    It runs in the test's process. Tests of what crosses processes override it with `real_stack`.
    """
    return in_process_stack


@pytest.fixture(scope="session")
def in_process_stack(_users):
    with in_process_transports():
        yield from _running(InProcessStack(_new_user(_users)))


@pytest.fixture(scope="session")
def real_stack(_users):
    yield from _running(Stack(_new_user(_users)))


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


@pytest.fixture
def own_home(in_process_stack, _users):
    """Makes and starts an in-process stack for one test alone: `own_home(AFTERWORD_INJECT_DIGEST=1)`."""
    with ExitStack() as made:

        def make(**env):
            made.callback((stack := InProcessStack(_new_user(_users), **env)).down)
            os.environ.update(stack.env)
            return stack.up()

        yield make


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


@pytest.fixture
def store(tmp_path):
    made = Store(tmp_path / "afterword.db")
    yield made
    made.db.close()


@pytest.fixture
def new_agent(stack, project, tmp_path):
    return lambda name=project, on=stack: Agent(on, name, tmp_path)


@pytest.fixture
def agent(new_agent):
    return new_agent()


@pytest.fixture
def learner(stack, project, memory):
    return Learner(stack, project, memory)


@pytest.fixture
def shop(tmp_path):
    """A store with one project, and no stack."""
    made = Workbench(tmp_path)
    yield made
    made.db.close()


@pytest.fixture(scope="session")
def elsewhere(in_process_stack, _users):
    """Another machine, or a teammate. Tests share it, as they share `stack`."""
    yield from _running(InProcessStack(_new_user(_users)))


@pytest.fixture
def quiet(tmp_path):
    return QuietHome(tmp_path / "home")


@pytest.fixture
def old(tmp_path, session):
    """A store from before the rules got stricter, and no stack."""
    made = OldStore(Home(tmp_path / "home"), session)
    yield made
    made.db.close()


@pytest.fixture
def endpoint():
    with closing(Endpoint()) as server:
        yield server


def _running(stack):
    try:
        yield stack.up()
    finally:
        stack.down()


def _new_user(folder):
    return Path(tempfile.mkdtemp(prefix="", dir=folder)).resolve()
