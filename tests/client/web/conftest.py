import http.client
import json
import shutil
from contextlib import closing
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from ...support.requirements import missing

expect.set_options(timeout=30_000)


class Site:
    """A stack's web UI, started as a user starts it."""

    def __init__(self, stack):
        self.stack, self.link = stack, stack.json("ui")["url"]
        parts = urlsplit(self.link)
        self.host, self.base = parts.netloc, f"http://{parts.netloc}"
        [self.token] = parse_qs(parts.query)["token"]

    def call(self, method, path, body=None, **headers):
        """The status and the body. A header that is None is left out."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"} | headers
        with closing(http.client.HTTPConnection(self.host, timeout=60)) as line:
            given = {name: value for name, value in headers.items() if value is not None}
            line.request(method, path, body and json.dumps(body), given)
            answer = line.getresponse()
            text = answer.read().decode()
        return answer.status, json.loads(text) if "json" in answer.getheader("Content-Type") else text


@pytest.fixture(scope="session")
def stack(real_stack):
    return real_stack


@pytest.fixture(scope="module")
def site(stack):
    yield Site(stack)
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
