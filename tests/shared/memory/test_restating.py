"""What a restatement does to the state of the memory that it restates."""

import pytest

TEXT = "commit and push the branch"


@pytest.mark.parametrize(
    ("first", "second", "state"),
    [(0.2, 0.4, "candidate"), (0.2, None, "current"), (None, 0.2, "current")],
)
def test_only_a_current_statement_makes_the_merged_memory_current(shop, first, second, state):
    kept = shop.states(TEXT, score=first, days_ago=2)
    again = shop.states(TEXT, score=second, days_ago=1)
    assert (shop.show(kept).state, shop.show(kept).count, again.replaced_by) == (state, 2, kept.id)


def test_merged_candidates_have_the_better_score_and_still_fade(shop):
    kept = shop.states(TEXT, score=0.2, days_ago=2)
    shop.states(TEXT, score=0.4, days_ago=1)
    assert (shop.show(kept).importance, shop.stored(kept).lasting) == (0.4, False)
