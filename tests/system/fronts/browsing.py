"""Finding things on a page as a person does."""

from playwright.sync_api import expect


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
