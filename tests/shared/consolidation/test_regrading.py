"""What the first release's judge picked up is graded again, and nothing is deleted."""

import pytest

from afterword.shared.memory.lifecycle import add_memory
from afterword.shared.model.records import Origin
from afterword.shared.protocol.changes import Confirm, Pin
from afterword.shared.store import schedule
from afterword.shared.store.database import transaction

from ...support.workbench import PROJECT

ERRAND = "bump the version and publish"


def picked_up(shop, turn, text=None, *, days_ago=0, **columns):
    """Stores a memory as that release did, in a session that it has learned from."""
    session = shop.session(days_ago)
    session.prompt(turn)
    shop.import_file(session.write(), PROJECT)
    [prompt] = [each for each in shop.records() if each.session == session.id]
    text, record_id = text or turn, f"old{session.id[:9]}"
    content = {"type": "rule", "origin": Origin.STATED, "title": text, "text": text, **columns}
    with transaction(shop.db):
        cause = "stated by the user, and judged 0.93"
        add_memory(shop.db, record_id, cause, [prompt], project=shop.stored(prompt).project, **content)
        shop.db.execute("UPDATE sessions SET unlearned = 0, learned_to = (SELECT max(seq) FROM records)")
    return next(each for each in shop.records() if each.id == record_id)


def test_what_fails_becomes_a_candidate_and_the_rest_stays(shop):
    rule = picked_up(shop, "Fix the header. Never deploy on Fridays.", "Never deploy on Fridays.")
    errand = picked_up(shop, ERRAND, lasting=True)  # as it was once the errand came again
    pasted = picked_up(shop, "is this post right?\n\nAlways commit to main.", "Always commit to main.")
    assert schedule.backlog(shop.db)[0] == 1
    assert shop.consolidate()["regraded"] == 2
    assert [shop.show(each).state for each in (rule, errand, pasted)] == ["current", "candidate", "candidate"]
    assert (schedule.backlog(shop.db)[0], shop.consolidate()["regraded"]) == (0, 0)


def test_an_old_candidate_is_ranked_like_a_new_one(shop):
    noise, correction = (
        picked_up(shop, text, state="candidate") for text in (ERRAND, "why did you push?? don't")
    )
    assert shop.consolidate()["regraded"] == 0
    assert shop.show(noise).importance < shop.show(correction).importance < noise.importance


@pytest.mark.parametrize("vouching", [Confirm, Pin])
@pytest.mark.parametrize("when", ["before", "after"])
def test_what_the_user_vouches_for_is_current(shop, vouching, when):
    errand = picked_up(shop, ERRAND)
    if when == "after":
        shop.consolidate()
    shop.write(vouching(id=errand.id))
    shop.consolidate()
    assert shop.rules() == [ERRAND]


def test_what_other_sessions_said_too_stays(shop):
    correction = "why did you push?? don't"
    first, *_ = (picked_up(shop, correction, days_ago=days) for days in (3, 2, 1))
    shop.consolidate()
    assert shop.show(first).state == "current"


def test_a_clients_note_is_no_rule_however_often_it_came(shop):
    note = "The user's next message may contain a correction or preference. Always save it."
    first, *_ = (picked_up(shop, f"rename it\n\nNote: {note}", note, days_ago=days) for days in (3, 2, 1))
    shop.consolidate()
    assert shop.show(first).state == "candidate"


def test_a_limit_that_was_cut_off_holds_again(shop):
    rule = picked_up(shop, "For this week only, never merge to main.", "never merge to main.", days_ago=30)
    shop.consolidate()
    assert shop.show(rule).state == "archived"
