"""The manual matches the product. `UPDATE_DOCS=1 ops/test tests/test_docs.py` regenerates it."""

import json
import os
import re

import pytest

from afterword.client import AsyncClient, Client
from afterword.config.settings import Settings

from .support.harness import CHECKOUT
from .upgrades.surface import every_command

PAGES = [*sorted(CHECKOUT.glob("*.md")), *sorted((CHECKOUT / "docs").glob("*.md"))]
GENERATED = "<!-- Generated from here on. -->\n"


def settings_table():
    def default(field):
        return (
            ""
            if field.default_factory or field.default in (None, "", [])
            else f"`{json.dumps(field.default)}`"
        )

    rows = (
        f"| `{name}` | {default(field)} | {field.description} |\n"
        for name, field in Settings.model_fields.items()
    )
    return "\n| Setting | Default | Meaning |\n|---|---|---|\n" + "".join(rows)


def argument_in_usage(argument):
    return (argument.metavar if argument.required else f"[{argument.metavar}]") + (
        "..." if argument.nargs == -1 else ""
    )


def command_reference():
    sections = []
    for name, command in every_command().items():
        arguments = [argument_in_usage(each) for each in command.params if each.param_type_name == "argument"]
        options = [each for each in command.params if each.param_type_name == "option"]
        rows = "".join(f"| `{each.opts[0]}` | {each.help} |\n" for each in options if each.opts != ["--json"])
        usage = " ".join([name, *arguments, *["[--json]"] * any(each.opts == ["--json"] for each in options)])
        sections.append(
            f"\n## `{usage}`\n\n{command.help}\n" + (rows and f"\n| Option | Meaning |\n|---|---|\n{rows}")
        )
    return "".join(sections)


@pytest.mark.parametrize(
    ("page", "generate"), [("configuration.md", settings_table), ("cli.md", command_reference)]
)
def test_a_reference_page_matches_the_code(page, generate):
    path = CHECKOUT / "docs" / page
    expected = path.read_text().partition(GENERATED)[0] + GENERATED + generate()
    if os.environ.get("UPDATE_DOCS"):
        path.write_text(expected)
    assert path.read_text() == expected


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)(?:#([^)]+))?\)", page.read_text()):
        headings = re.findall(r"^#+ (.+)", (page.parent / target).read_text(errors="replace"), re.MULTILINE)
        assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_both_clients_have_exactly_the_documented_methods():
    table = (CHECKOUT / "docs" / "client.md").read_text().partition("| Method |")[2]
    documented = {"close", *re.findall(r"`(\w+)\(", table)}
    for client in (Client, AsyncClient):
        assert {name for name in vars(client) if not name.startswith("_")} == documented
