import pytest

from .scenes import Learner
from .workbench import Workbench


@pytest.fixture(scope="session")
def _model_ready(stack):
    stack.drain()


@pytest.fixture
def learner(_model_ready, stack, project, memory):
    return Learner(stack, project, memory)


@pytest.fixture
def shop(tmp_path):
    """A store with one project, and no stack."""
    made = Workbench(tmp_path)
    yield made
    made.db.close()
