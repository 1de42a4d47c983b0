"""Triggers, guards and pins pass to a new wording, and never by an agent's doing."""

import pytest

from afterword.client import InvalidInput
from afterword.shared.protocol.changes import Archive, Confirm, Edit, Forget, Pin

OLD, NEW = "Use port 8080 for the dev server", "Use port 9090 for the dev server"
NPM, PNPM = "Always use npm.", "We switched to pnpm, never use npm."
GUARD = {"triggers": ["bash:npm run dev"], "guard": True}


def marks(shop):
    return [(each.text, each.triggers, each.guard, each.pinned) for each in shop.current()]


def flagged_against_a_pin(shop):
    old = shop.write(Pin(id=shop.remember(NPM, **GUARD).id, pinned=True))
    shop.hears(PNPM, now=True)
    [new] = [each for each in shop.current() if each.id != old.id]
    assert (new.guard, new.pinned, shop.show(old).state) == (False, False, "current")
    return old, new


def test_a_saved_wording_takes_over_and_tells_what_it_replaced(shop):
    old = shop.write(Pin(id=shop.remember(OLD, **GUARD).id, pinned=True))
    new = shop.remember(NEW, triggers=["bash:vite"])
    assert marks(shop) == [(NEW, ["bash:npm run dev", "bash:vite"], True, True)]
    assert [(each.id, each.text, each.guard) for each in new.replaced] == [(old.id, OLD, True)]
    assert shop.remember(NEW).replaced == []


def test_a_learned_wording_takes_over(shop):
    shop.remember(NPM, **GUARD)
    shop.hears(PNPM, now=True)
    assert marks(shop) == [(PNPM, GUARD["triggers"], True, False)]


def test_a_wording_that_consolidation_weighs_later_takes_over(shop):
    shop.remember(OLD, **GUARD)
    shop.write(Edit(id=shop.remember("The office is in Lyon").id, text=NEW, metadata=None))
    assert shop.consolidate()["inherited"] == 1
    assert marks(shop) == [(NEW, GUARD["triggers"], True, False)]


@pytest.mark.parametrize("steps", [[Archive], [Confirm, Archive], [Archive, Confirm], [Forget]])
def test_settling_a_review_for_the_new_wording_passes_the_marks(shop, steps):
    old, new = flagged_against_a_pin(shop)
    for step in steps:
        shop.write(step(id=new.id if step is Confirm else old.id))
    assert marks(shop) == [(PNPM, GUARD["triggers"], True, True)]


def test_keeping_both_passes_nothing_even_later(shop):
    old, new = flagged_against_a_pin(shop)
    for step, record in ((Confirm, new), (Confirm, old), (Archive, old)):
        shop.write(step(id=record.id))
    assert marks(shop) == [(PNPM, [], False, False)]


@pytest.mark.parametrize("pinned", [False, True])
def test_an_agents_wording_takes_over_only_when_the_user_chooses_it(shop, pinned):
    old = shop.write(Pin(id=shop.remember(OLD, **GUARD).id, pinned=pinned))
    new = shop.remember(NEW, is_agent=True)
    shop.consolidate()
    assert marks(shop) == [(OLD, GUARD["triggers"], True, pinned), (NEW, [], False, False)]
    shop.write(Archive(id=old.id))
    assert marks(shop) == [(NEW, [], False, False)]
    assert [each.id for each in shop.write(Confirm(id=new.id)).replaced] == [old.id]
    assert marks(shop) == [(NEW, GUARD["triggers"], True, pinned)]


def test_an_agent_cannot_replace_a_guard_by_repeating_an_older_word_of_the_users(shop):
    shop.hears(PNPM, days_ago=400)
    shop.db.execute("UPDATE records SET state = 'candidate' WHERE kind = 'memory'")
    guard = shop.remember(NPM, **GUARD)
    shop.remember(PNPM, is_agent=True)
    shop.consolidate()
    assert [each.id for each in shop.current() if each.guard] == [guard.id]


def test_an_agents_triggers_do_not_widen_the_users_guard(shop):
    shop.remember(OLD, triggers=["tool:Bash"], is_agent=True)
    shop.remember(NEW, **GUARD)
    assert marks(shop) == [(NEW, GUARD["triggers"], True, False)]


def test_the_new_wording_is_as_safe_from_the_agent_as_the_old(shop):
    shop.remember(OLD, **GUARD)
    new = shop.remember(NEW)
    with pytest.raises(InvalidInput, match="only they can"):
        shop.forget(new.id, is_agent=True)
