import pytest

from ...support.histories import Checkout


@pytest.fixture
def checkout(stack, project, tmp_path):
    return Checkout(stack, project, tmp_path / project)
