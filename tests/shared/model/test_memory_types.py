from datetime import UTC, datetime

import pytest

from afterword.config.settings import Settings
from afterword.shared.model.events import Outcome
from afterword.shared.model.memory_types import TYPES, memory_type
from afterword.shared.model.records import Kind, Record
from afterword.shared.model.stance import is_standing_rule

ORDER, REMARK = "Never push to main.", "The staging database is in Frankfurt."


def test_every_type_has_a_setting_for_its_salience_and_a_place_of_its_own():
    rows = [*TYPES.values(), memory_type("brought by an import")]
    assert {f"salience_{row.salience}" for row in rows} <= set(Settings.model_fields)
    assert sorted(row.place for row in rows) == list(range(1, len(rows) + 1))


@pytest.mark.parametrize(
    ("type_", "text", "marks", "expected"),
    [
        ("rule", REMARK, {}, True),
        ("preference", REMARK, {}, True),
        ("note", ORDER, {}, True),
        ("decision", ORDER, {}, True),
        ("note", REMARK, {}, False),
        ("decision", REMARK, {}, False),
        ("lesson", ORDER, {"outcome": Outcome.FAILURE}, False),
        ("fix", ORDER, {}, False),
        ("rule", ORDER, {"triggers": ["bash:push"]}, False),
        ("fact", REMARK, {"pinned": True, "triggers": ["bash:push"]}, True),
    ],
)
def test_what_a_standing_rule_is(type_, text, marks, expected):
    common = {"id": "a", "kind": Kind.MEMORY, "title": "", "project": "shop", "time": datetime.now(UTC)}
    assert is_standing_rule(Record(type=type_, text=text, **common, **marks)) is expected
