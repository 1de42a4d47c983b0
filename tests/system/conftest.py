import pytest


@pytest.fixture(scope="session")
def stack(real_stack):
    return real_stack
