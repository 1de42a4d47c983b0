from contextlib import closing

import pytest

from .endpoint import Endpoint


@pytest.fixture
def endpoint():
    with closing(Endpoint()) as server:
        yield server
