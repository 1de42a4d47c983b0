import shutil
from contextlib import closing

import pytest
from playwright.sync_api import sync_playwright

from ..support.requirements import missing


@pytest.fixture(scope="session")
def stack(real_stack):
    return real_stack


@pytest.fixture(scope="module")
def browser():
    installed = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    if not (program := next(installed, None)):
        missing("Chromium is not installed")
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=program)) as chromium,
    ):
        yield chromium
