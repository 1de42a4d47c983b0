"""A wording of the person's turn is as personal as the turn's statement, and is forgotten with the turn."""

import pytest

from afterword.shared.memory.worded import add_worded
from afterword.shared.protocol.changes import Edit, Update
from afterword.shared.store.authors import sign_unsigned

RULE, WIDER = "Run the linter before a commit", "Run the linter and the okapi checker before a commit"


def typed(shop, text, *, author=None, days_ago=0):
    """Stores a turn, which has not been learned from yet."""
    session = shop.session(days_ago)
    session.prompt(text)
    shop.import_file(session.write(), "shop")
    if author:
        sign_unsigned(shop.db, author)
    return [each for each in shop.records() if each.session == session.id and each.type == "prompt"][-1]


def word(shop, turn, text, **options):
    return add_worded(shop.db, shop.stored(turn).project, turn, text, "worded", **options)


@pytest.mark.parametrize("purge", [False, True])
def test_forgetting_the_turn_takes_back_the_update_that_it_led_to(shop, purge):
    rule = shop.states(RULE, days_ago=3)
    turn = typed(shop, "also run the okapi checker before a commit")
    assert word(shop, turn, WIDER, updates=rule.id) == rule.id
    shop.forget(session=turn.session, purge=purge)
    assert [(each.text, each.origin) for each in shop.current()] == [(RULE, "stated")]
    assert not shop.holds("okapi")


def test_the_users_later_edit_outlives_that_turn(shop):
    rule = shop.states(RULE, days_ago=3)
    turn = typed(shop, "also run the okapi checker before a commit")
    word(shop, turn, WIDER, updates=rule.id)
    shop.write(Edit(id=rule.id, text="Run every check before a commit"))
    shop.forget(session=turn.session, purge=True)
    assert shop.rules() == ["Run every check before a commit"] and not shop.holds("okapi")


@pytest.mark.parametrize("origin", ["stated", "saved", "agent"])
def test_undoing_the_agents_rewording_gives_the_words_back_to_whose_they_were(shop, origin):
    rule = shop.states(RULE) if origin == "stated" else shop.remember(RULE, is_agent=origin == "agent")
    for _ in range(2 if origin == "saved" else 1):
        assert shop.write(Update(id=rule.id, text=WIDER), is_agent=True).origin == "agent"
        assert shop.write(Edit(id=rule.id, text=RULE)).origin == origin


@pytest.mark.parametrize(
    ("said", "wording", "at_once"),
    [
        ("I prefer tabs for indentation", "Use tabs for indentation", True),
        ("from now on keep your answers short", "Keep answers short", False),
    ],
)
def test_in_a_team_the_wording_of_a_preference_is_personal(shop, said, wording, at_once):
    word(shop, typed(shop, said, author="ana"), wording)
    if not at_once:
        shop.consolidate()
    assert [(each.text, each.personal) for each in shop.current()] == [(wording, True)]


def test_in_a_team_the_wording_of_a_rule_is_shared(shop):
    word(shop, typed(shop, "never deploy on fridays", author="ana"), "Never deploy on Fridays")
    shop.consolidate()
    assert [each.personal for each in shop.current()] == [False]


def test_in_a_team_an_exception_to_a_preference_is_personal(shop):
    typed(shop, "personally, never mock the db in tests", author="ana", days_ago=3)
    shop.consolidate()
    typed(shop, "from now on you can mock the db in unit tests", author="ana")
    shop.consolidate()
    [rule] = shop.current()
    assert "Exception" in rule.text and rule.personal
