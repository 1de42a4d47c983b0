"""A memory expires with the limit in its words."""

import time

import pytest

from afterword.shared.protocol.changes import Confirm, Edit, Update

FOR_NOW = "Never merge to main for now"


def days_left(record):
    return record.expires and round((record.expires.timestamp() - time.time()) / 86_400)


def test_a_limit_counts_from_when_it_was_said(shop):
    assert days_left(shop.states(FOR_NOW, days_ago=4)) == 10


@pytest.mark.parametrize("score", [None, 0.3])
def test_what_expired_before_it_was_imported_is_archived_at_once(shop, score):
    assert shop.states("Never merge this week", score=score, days_ago=30).state == "archived"


def test_a_temporary_rule_does_not_replace_a_lasting_one(shop):
    lasting, temporary = shop.states("Use pnpm", days_ago=1), shop.states("Use npm for now")
    assert [each.id for each in shop.current()] == [lasting.id, temporary.id]
    assert shop.show(lasting).expires is None


def test_a_rule_that_is_said_again_without_its_limit_lasts(shop):
    shop.states(FOR_NOW, days_ago=4)
    shop.states("Never merge to main")
    assert [(each.text, each.expires) for each in shop.current()] == [("Never merge to main", None)]


def test_a_limit_that_is_said_again_counts_from_then(shop):
    first = shop.states(FOR_NOW, days_ago=10)
    shop.states(FOR_NOW, days_ago=1)
    assert days_left(shop.show(first)) == 13


def test_the_agents_note_expires_by_its_words_and_the_users_only_when_told_to(shop):
    assert days_left(shop.remember(FOR_NOW, is_agent=True)) == 14
    assert shop.remember("The demo is tomorrow").expires is None


def test_confirming_a_candidate_keeps_its_limit(shop):
    assert days_left(shop.write(Confirm(id=shop.states(FOR_NOW, score=0.3).id))) == 14


def test_the_limit_follows_new_words(shop):
    rule = shop.states(FOR_NOW, days_ago=4)
    assert days_left(shop.write(Edit(id=rule.id, text="Never merge to trunk for now"))) == 10
    assert days_left(shop.write(Edit(id=rule.id, text="Never merge to trunk"))) is None
    assert days_left(shop.write(Update(id=rule.id, text="Never merge to trunk in this session"))) == 1


def test_an_edit_keeps_the_date_that_the_user_gave(shop):
    saved = shop.remember(FOR_NOW, expires_at=time.time() + 3 * 86_400)
    assert days_left(shop.write(Edit(id=saved.id, text="Never merge to trunk"))) == 3
