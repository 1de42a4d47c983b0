"""The manual matches the product. `UPDATE_DOCS=1 ops/test tests/test_docs.py` regenerates it."""

import os
import re

import pytest

from afterword.client import AsyncClient, Client

from .support import reference
from .support.harness import CHECKOUT

PAGES = [*sorted(CHECKOUT.glob("*.md")), *sorted((CHECKOUT / "docs").rglob("*.md"))]
GENERATED = "<!-- Generated from here on. -->\n"
GENERATORS = {
    "api.md": reference.api_routes,
    "client.md": reference.client_methods,
    "commands.md": reference.commands,
    "mcp.md": reference.mcp_tools,
    "settings.md": reference.settings,
}


def links_in(page):
    """Yields the file that each link within the manual leads to, and its anchor."""
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)(?:#([^)]+))?\)", page.read_text()):
        yield (page.parent / target).resolve() if target else page, anchor


def anchors_in(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", GENERATORS)
def test_a_reference_page_matches_the_code(page):
    path = CHECKOUT / "docs" / "reference" / page
    expected = path.read_text().partition(GENERATED)[0] + GENERATED + GENERATORS[page]()
    if os.environ.get("UPDATE_DOCS"):
        path.write_text(expected)
    assert path.read_text() == expected


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(CHECKOUT).as_posix())
def test_links_lead_somewhere(page):
    for target, anchor in links_in(page):
        assert target.is_file()
        assert not anchor or anchor in anchors_in(target)


def test_the_readme_leads_to_every_page():
    readme = CHECKOUT / "README.md"
    linked = {target for target, _ in links_in(readme)}
    assert [page.name for page in PAGES if page != readme and page.resolve() not in linked] == []


def test_the_async_client_has_exactly_the_documented_methods():
    def methods(client):
        return {name for name in vars(client) if not name.startswith("_")}

    assert methods(AsyncClient) == methods(Client)
