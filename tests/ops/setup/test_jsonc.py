"""Settings with comments keep them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from afterword.ops.setup import edits, jsonc
from afterword.producers.agents.common.setup_items import MARK, Hooks, JsonEntry
from afterword.shared.model.errors import InvalidInput

COMMENTED = """\
// Mine
{
  "theme": "dark", // for the evening
  /* "proxy": "http://old", */
  "url": "http://host/*not a comment*/,]",
  "hooks": {
    "Stop": [
      {"hooks": [{"command": "theirs"}]} // rings a bell
    ]
  } // the last
}
"""
VALUES = st.recursive(
    st.none() | st.integers() | st.text('a"/*\\,]'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=8,
)
OBJECTS = st.dictionaries(st.sampled_from("abc"), VALUES)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "settings.json"


@pytest.fixture
def items(file):
    handlers = {event: {"command": f"hook # {MARK}"} for event in ("Start", "Stop")}
    server = JsonEntry(what="MCP server", file=file, at=("mcp", "afterword"), value={"command": "x"})
    return [Hooks(what="hooks", file=file, handlers=handlers), server]


@pytest.mark.parametrize(
    "original",
    [COMMENTED, COMMENTED.replace("\n", "\r\n"), '{\n\t"a": [1,],\n}', "// nothing yet", "{/* none */}"],
)
def test_setup_keeps_every_comment_and_uninstall_restores_the_file(file, items, original):
    file.write_bytes(original.encode())
    edits.adding(items, set()).apply()
    wired = file.read_bytes().decode()
    assert jsonc.comments(wired) == jsonc.comments(original) and wired.count(MARK) == 2
    assert not edits.adding(items, set()).changes
    edits.removing(items, set()).apply()
    assert file.read_bytes().decode() == original


def test_a_comment_added_after_setup_outlasts_uninstall(file, items):
    file.write_text(COMMENTED)
    edits.adding(items, set()).apply()
    file.write_text(file.read_text().replace("// Mine", "// Mine, and newer"))
    edits.removing(items, set()).apply()
    assert file.read_text() == COMMENTED.replace("// Mine", "// Mine, and newer")


def test_a_file_that_cannot_be_edited_safely_is_refused(file, items):
    file.write_text('{"mcp": {"afterword": {}}, /* twice */ "mcp": {"afterword": {"command": "x"}}}')
    with pytest.raises(InvalidInput, match="left as it is"):
        edits.removing(items, set())


@given(OBJECTS, OBJECTS, st.sampled_from(["\n", " // note\n", " /* note */ ", "\n// note\n", ""]))
def test_any_change_gives_the_data_and_keeps_the_comments(old, new, line_end):
    text = json.dumps(old, indent=1).replace("\n", line_end)
    after = jsonc.edited(text, new, "  ")
    assert json.loads(jsonc.as_plain_json(after)) == new
    assert jsonc.comments(after) == jsonc.comments(text)
