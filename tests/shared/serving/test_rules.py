from datetime import UTC, datetime

import pytest

from afterword.shared.model.records import Kind, Record
from afterword.shared.model.stance import is_standing_rule, stance_of
from afterword.shared.model.usefulness import Tally, fill_slots, wilson_lower_bound


def note(text):
    return Record(
        id="a", kind=Kind.MEMORY, type="note", title="", text=text, project="p", time=datetime.now(UTC)
    )


@pytest.mark.parametrize(
    ("useful", "total", "bound"), [(0, 0, 0), (0, 5, 0), (1, 1, 0.2065), (5, 10, 0.2366), (90, 100, 0.8256)]
)
def test_the_wilson_bound(useful, total, bound):
    assert wilson_lower_bound(useful, total) == pytest.approx(bound, abs=1e-4)


def test_a_share_outranks_a_raw_count_and_relevance_still_counts():
    often_served, mostly_useful = Tally(total=200, useful=40), Tally(total=10, useful=9)
    assert fill_slots([(1, often_served), (1, mostly_useful)], 1) == [(1, False)]
    assert fill_slots([(0.9, often_served), (0.3, mostly_useful)], 1) == [(0, False)]


def test_misleading_once_sinks_a_proven_memory_below_an_unrated_one():
    assert Tally(total=21, useful=20, misled=1).weight < Tally().weight


@pytest.mark.parametrize(
    ("text", "stance"),
    [
        ("Use pnpm in this repo", "do"),
        ("Commit messages must be in English", "do"),
        ("User prefers dark mode", "do"),
        ("Don't edit generated files", "avoid"),
        ("You should not mock the database", "avoid"),
        ("Staging runs on port 8443", "context"),
        ("Use of the cache grew last year", "context"),
    ],
)
def test_a_saved_note_is_a_standing_rule_if_it_is_worded_as_one(text, stance):
    assert stance_of(note(text)) == stance
    assert is_standing_rule(note(text)) == (stance != "context")
