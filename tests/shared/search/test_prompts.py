"""The words by which a project's sessions are filtered."""

import pytest

from afterword.shared.model.records import State
from afterword.shared.protocol.projects import Move
from afterword.shared.search.prompts import Prompts
from afterword.shared.store.records import reword_record, set_state
from afterword.shared.store.sessions import get_session

from ...support.workbench import PROJECT


@pytest.fixture
def holding(shop):
    """Gives the sessions with a word in a prompt, from one copy that follows the store."""
    shop.hears("Good morning")
    prompts = Prompts(shop.stored(shop.records()[0]).project)

    def find(word):
        prompts.refresh(shop.db)
        return [get_session(shop.db, each).name for each in prompts.sessions_holding(word)]

    return find


def prompt_of(shop, session):
    return next(each for each in shop.records() if each.session == session.id and each.type == "prompt")


@pytest.mark.parametrize("typed", ["BASK", "sket", "отступ", "ОТСТУПЫ", "jose", "STRASSE", "50%", "购物"])
def test_any_part_of_a_word_is_found_whatever_its_case_and_accents(shop, holding, typed):
    session = shop.hears("Rename the basket. Отступы, José, Straße, 50%, 修改购物车")
    assert holding(typed) == [session.id]


def test_replies_and_other_projects_are_left_out(shop, holding):
    shop.hears("Rename it", "I renamed the basket.")
    (elsewhere := shop.session()).prompt("Empty the basket")
    shop.watches(elsewhere, project="blog")
    assert holding("basket") == []


def test_a_prompt_is_found_as_it_is_worded_now_even_if_archived_until_it_is_forgotten(shop, holding):
    assert holding("basket") == []
    prompt = prompt_of(shop, session := shop.hears("Rename the basket"))
    assert holding("basket") == [session.id]
    reword_record(shop.db, prompt.id, urgent=True, text="Rename the trolley")
    assert (holding("basket"), holding("trolley")) == ([], [session.id])
    set_state(shop.db, prompt.id, State.ARCHIVED, 0)
    assert holding("trolley") == [session.id]
    shop.forget(prompt.id)
    assert holding("trolley") == []


def test_a_session_that_is_moved_into_the_project_is_found(shop, holding):
    (elsewhere := shop.session()).prompt("Empty the basket")
    shop.watches(elsewhere, project="blog")
    shop.hears("Good evening")
    assert holding("basket") == []
    shop.write(Move(ids=[elsewhere.id], into=PROJECT))
    assert holding("basket") == [elsewhere.id]
