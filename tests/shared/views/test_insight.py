import pytest

from afterword.shared.model.errors import NotFound
from afterword.shared.model.location import named
from afterword.shared.protocol.changes import Observe, Remember
from afterword.shared.protocol.pages import BrowseMemories, Profile, ShowLife
from afterword.shared.protocol.search import Show

SHOP = named("shop")


def test_the_life_of_an_unknown_record_is_not_found(store):
    with pytest.raises(NotFound):
        store.write(ShowLife(id="nothing"))


def test_a_record_is_shown_with_those_around_it_only_if_they_are_asked_for(store):
    ids = [store.write(Observe(text=f"Step {n}"), location=SHOP, session="s").id for n in range(5)]
    assert store.write(Show(id=ids[2])).timeline == []
    assert [each.id for each in store.write(Show(id=ids[2], around=1)).timeline] == ids[1:4]


def test_a_profile_lists_only_standing_rules(store):
    rule = store.write(Remember(text="Never deploy on Fridays"), location=SHOP)
    store.write(Remember(text="The office is in Lyon"), location=SHOP)
    store.write(Remember(text="Always take the lock first", triggers=["bash:migrate"]), location=SHOP)
    assert [each.id for each in store.write(Profile(), location=SHOP).rules] == [rule.id]


@pytest.mark.parametrize("typed", ["отступы", "ТАБАМИ jose", "JOSÉ"])
def test_memories_are_filtered_by_words_whatever_their_case_and_accents(store, typed):
    wanted = store.write(Remember(text="Отступы делай табами, как просил José"), location=SHOP)
    store.write(Remember(text="The office is in Lyon"), location=SHOP)
    found = store.write(BrowseMemories(words=typed), location=SHOP)
    assert [each.record.id for each in found.rows] == [wanted.id]
