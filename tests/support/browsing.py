"""Opening a tab in Chromium, and finding things on a page as a person does."""

from contextlib import closing, contextmanager

from playwright.sync_api import expect

expect.set_options(timeout=30_000)


@contextmanager
def tab_on(site, browser):
    """A tab that followed the site's link. A script error or a request to another host fails the test."""
    faults = []
    with closing(browser.new_context(base_url=site.base)) as context:
        tab = context.new_page()
        tab.on("pageerror", faults.append)
        tab.on("request", lambda request: request.url.startswith(site.base) or faults.append(request.url))
        tab.goto(site.link)
        yield tab
    assert faults == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def told(page, words):
    """Waits until the page has said this, and is ready for the next act."""
    expect(page.get_by_role("status")).to_contain_text(words)
    expect(page.locator("body")).not_to_have_attribute("aria-busy", "true")


def leads(page):
    return page.locator("[data-row] .lead")


def open_drawer(page, name):
    page.locator("summary", has_text=name).click()
