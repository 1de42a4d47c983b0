import shutil
from contextlib import closing

import pytest
from playwright.sync_api import expect, sync_playwright

from ...support.requirements import missing
from ...support.site import site_of

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def site(stack):
    yield site_of(stack)
    stack.cli("ui", "--stop")


@pytest.fixture(scope="module")
def browser():
    if not (
        program := next(
            filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
        )
    ):
        missing("Chromium is not installed")
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=program)) as chromium,
    ):
        yield chromium


@pytest.fixture
def page(stack, site, browser):
    """A tab that followed a link. A script error or a request to another host fails the test."""
    faults = []
    with closing(browser.new_context(base_url=site.base)) as context:
        tab = context.new_page()
        tab.on("pageerror", faults.append)
        tab.on("request", lambda request: request.url.startswith(site.base) or faults.append(request.url))
        tab.goto(site.link)
        yield tab
    assert faults == []
