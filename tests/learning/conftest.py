import pytest

from .scenes import Learner


@pytest.fixture(scope="session")
def _model_ready(stack):
    stack.drain()


@pytest.fixture
def learner(_model_ready, stack, project, memory):
    return Learner(stack, project, memory)
