import pytest

from ..harness import Stack
from .homes import QuietHome


@pytest.fixture(scope="session")
def _second_home(tmp_path_factory):
    second = Stack(tmp_path_factory.mktemp("second"))
    yield second
    second.down()


@pytest.fixture
def elsewhere(_second_home):
    """Another machine, or a teammate. Tests share it, as they share `stack`."""
    return _second_home.up()


@pytest.fixture
def quiet(tmp_path):
    return QuietHome(tmp_path / "home")
