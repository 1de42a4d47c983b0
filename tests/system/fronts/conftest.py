import pytest

from ...support.browsing import tab_on
from ...support.site import site_of


@pytest.fixture(scope="module")
def site(stack):
    yield site_of(stack)
    stack.cli("ui", "--stop")


@pytest.fixture
def page(site, browser):
    with tab_on(site, browser) as tab:
        yield tab
