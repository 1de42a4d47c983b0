"""The public surface stays. `UPDATE_SURFACE=1 ops/test tests/upgrades/test_surface.py` pins additions."""

import os
from pathlib import Path

import pytest

from . import surface

PINNED = Path(__file__).with_name("pinned")


def compare(file, lines, *, update):
    """An update only ever adds lines, and adds none while a pinned one is missing."""
    pinned, present = set(file.read_text().splitlines() if file.exists() else ()), set(lines)
    assert sorted(pinned - present) == [], "this was promised, and is gone or has changed"
    if update:
        file.write_text("".join(f"{line}\n" for line in sorted(present)))
    else:
        assert sorted(present - pinned) == [], f"if this is meant to be public for good: {__doc__}"


@pytest.mark.parametrize("part", ["python", "cli", "mcp", "http", "settings", "agents"])
def test_the_surface_is_as_pinned(part):
    compare(PINNED / f"{part}.txt", getattr(surface, part)(), update=os.environ.get("UPDATE_SURFACE"))


def test_the_fields_of_json_reports_are_as_pinned(stack, project, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stack.drain()
    compare(PINNED / "cli_json.txt", surface.cli_json(project), update=os.environ.get("UPDATE_SURFACE"))


def test_an_addition_must_be_recorded_and_a_removal_cannot_be(tmp_path):
    file = tmp_path / "pinned.txt"
    file.write_text("old\n")
    with pytest.raises(AssertionError, match="meant to be public"):
        compare(file, ["old", "new"], update=False)
    compare(file, ["old", "new"], update=True)
    with pytest.raises(AssertionError, match="was promised"):
        compare(file, ["new", "newer"], update=True)
    assert file.read_text() == "new\nold\n"
