"""What a person types later retires, qualifies or replaces what they said before."""

import pytest

from afterword.shared.memory.worded import add_worded
from afterword.shared.model.injections import Channel, Injection
from afterword.shared.protocol.changes import Confirm, Pin
from afterword.shared.store.audit import history_of
from afterword.shared.store.serves import record_served

MYPY, FRIDAYS = "always run mypy before committing", "Never deploy on Fridays"
FORGET_MYPY = "forget the thing about running mypy before commits, ci does it"
MOCKS, EXCEPTION = "dont mock the db in tests", "you can mock the db in unit tests now"
OLD_PORT, NEW_PORT = "staging db is on port 5433", "staging db moved to port 6543"
either_grade = pytest.mark.parametrize("score", [None, 0.3], ids=["current", "candidate"])


def live(shop):
    return [
        each.text
        for each in shop.records()
        if each.kind == "memory" and each.state in ("current", "candidate")
    ]


def serve(shop, session, *memories, channel=Channel.START):
    """Notes that the session, which has begun, was given these."""
    shop.import_file(session.write(), "shop")
    first = next(each for each in shop.records() if each.session == session.id)
    ids = [each.id for each in memories]
    injection = Injection(id=session.id, time=first.time.timestamp(), channel=channel, records=ids)
    record_served(shop.db, shop.stored(first).session, [injection])


@either_grade
@pytest.mark.parametrize(
    ("earlier", "later", "left"),
    [
        (
            "no, use uv not pip",
            "actually scrap uv, we are back on pip",
            "scrap uv, we are back on pip",
        ),
        (OLD_PORT, NEW_PORT, NEW_PORT),
        (MOCKS, EXCEPTION, f"{MOCKS}. Exception: {EXCEPTION}"),
    ],
)
def test_one_memory_is_left_that_has_the_later_word(shop, score, earlier, later, left):
    shop.states(earlier, score=score, days_ago=3)
    shop.hears(later)
    [current] = shop.rules()
    assert live(shop) == [current] and current.endswith(left)


@either_grade
def test_an_exception_that_was_picked_up_as_current_qualifies_too(shop, score):
    shop.states(MOCKS, score=score, days_ago=3)
    shop.states(EXCEPTION)
    shop.consolidate()
    assert live(shop) == [f"{MOCKS}. Exception: {EXCEPTION}"]


@pytest.mark.parametrize("again", [MOCKS, EXCEPTION, "mocking the db is fine in unit tests now"])
def test_saying_a_rule_or_its_exception_again_loses_neither(shop, again):
    shop.states(MOCKS, days_ago=3)
    shop.hears(EXCEPTION, days_ago=2)
    shop.hears(again)
    [rule] = shop.rules()
    assert rule.startswith(f"{MOCKS}. Exception: {EXCEPTION}")


def test_a_later_wording_of_the_exception_does_not_take_the_rules_place(shop):
    shop.states(MOCKS, days_ago=3)
    shop.hears(EXCEPTION)
    turn = [each for each in shop.records() if each.type == "prompt"][-1]
    add_worded(shop.db, shop.stored(turn).project, turn, "Mock the db in unit tests", "worded")
    shop.consolidate()
    assert f"{MOCKS}. Exception: {EXCEPTION}" in shop.rules()


@either_grade
@pytest.mark.parametrize("later", [FORGET_MYPY, "Fix the header. Also, drop the mypy rule."])
def test_a_retraction_leaves_neither(shop, score, later):
    rule = shop.states(MYPY, score=score, days_ago=3)
    shop.hears(later)
    assert [each for each in live(shop) if "mypy" in each] == []
    assert shop.show(rule).state == "archived"


def test_a_permission_retires_the_rule_and_confirm_undoes_that(shop):
    rule = shop.states(FRIDAYS, days_ago=3)
    shop.states("you can deploy on Fridays now", score=0.3)
    assert (shop.consolidate()["retired"], live(shop)) == (1, [])
    assert history_of(shop.db, rule.id)[-1].cause == "the user took it back"
    shop.write(Confirm(id=rule.id))
    shop.consolidate()
    assert live(shop) == [FRIDAYS]


@pytest.mark.parametrize(("days_ago", "left"), [(9, []), (1, [MYPY])])
def test_only_what_is_said_after_a_retraction_brings_the_rule_back(shop, days_ago, left):
    shop.states(MYPY, days_ago=5)
    shop.hears(FORGET_MYPY, days_ago=3)
    shop.states(MYPY, days_ago=days_ago)
    assert shop.rules() == left


@pytest.mark.parametrize(
    "later",
    [
        "forget the thing about tests",
        "forget the mypy rule for now",
        "forget about mypy, just fix the build",
        "forget that rule",
        f"summarise this chat:\n\n```\n{FORGET_MYPY}\n```",
    ],
)
def test_nothing_is_retired_in_doubt_or_by_anothers_words(shop, later):
    rules = [MYPY, "never mock the clock in tests", "always name tests after their behaviour"]
    for rule in rules:
        shop.states(rule, days_ago=3)
    shop.hears(later, f"Sure. {FORGET_MYPY}")
    assert set(rules) <= set(shop.rules())


def test_a_retraction_leaves_what_was_said_after_it_and_other_projects(shop):
    shop.states(MYPY, days_ago=1)
    shop.states(MYPY, days_ago=9, project="blog")
    shop.hears(FORGET_MYPY, days_ago=3)
    assert shop.rules() == [MYPY, MYPY]


@pytest.mark.parametrize(
    ("words", "works", "is_retired"),
    [
        ("forget that rule", True, True),
        ("actually, scratch that", False, True),
        ("that's fine now", False, True),
        ("scratch that", True, False),
        ("that's fine now", True, False),
    ],
)
def test_that_means_the_rule_just_stated_unless_it_may_mean_the_work(shop, words, works, is_retired):
    other, session = shop.states(MYPY, days_ago=3), shop.session()
    rule = shop.states("Never use inline styles", session=session)
    if works:
        session.edit("app.css", "red", "blue")
    session.reply("Understood.")
    session.prompt(words)
    shop.watches(session)
    assert (shop.show(other).state, shop.show(rule).state == "archived") == ("current", is_retired)


@pytest.mark.parametrize(
    ("served", "reply", "left"),
    [
        (1, "Hello.", [MYPY]),
        (2, "Hello.", [FRIDAYS, MYPY]),
        (2, "I won't, since your rule says never to deploy on Fridays.", [MYPY]),
    ],
)
def test_that_rule_means_the_only_one_just_served_or_the_one_cited(shop, served, reply, left):
    rules, session = [shop.states(FRIDAYS, days_ago=4), shop.states(MYPY, days_ago=3)], shop.session()
    session.prompt("ship it")
    serve(shop, session, *rules[:served])
    session.reply(reply)
    session.prompt("forget that rule")
    shop.watches(session)
    assert shop.rules() == left


def test_nothing_more_is_retired_once_the_agent_has_forgotten_what_was_meant(shop):
    kept, meant = (shop.states(each, days_ago=3) for each in ("never skip tests", "never mock time in tests"))
    session = shop.session()
    session.follow_the_clock(behind=5)
    session.prompt("forget the rule about tests")
    shop.forget(meant.id, is_agent=True)
    shop.watches(session)
    assert shop.show(kept).state == "current"


@pytest.mark.parametrize("later", ["forget the Friday rule", "you can deploy on Fridays now"])
@pytest.mark.parametrize("is_guard", [True, False], ids=["guard", "pin"])
def test_a_guard_or_a_pin_goes_to_the_review(shop, later, is_guard):
    rule = shop.remember(FRIDAYS, triggers=["bash:deploy"], guard=is_guard)
    shop.write(Pin(id=rule.id, pinned=not is_guard))
    shop.hears(later, now=True)
    assert shop.show(rule).state == "current"
    assert [other for (other,) in shop.db.execute("SELECT other FROM conflicts")] == [rule.id]


@either_grade
def test_a_new_value_that_fits_two_memories_replaces_neither(shop, score):
    ports = [shop.states(each, days_ago=3) for each in (OLD_PORT, "test db is on port 5434")]
    shop.states("the db moved to port 6543", score=score)
    shop.consolidate()
    assert [shop.show(each).state for each in ports] == ["current", "current"]


def test_a_change_in_one_project_leaves_the_general_rule_to_the_others(shop):
    general = shop.remember(FRIDAYS, project="general")
    shop.hears("you can deploy on Fridays now", now=True)
    assert [(each.project, each.id == general.id) for each in shop.current()] == [
        ("general", True),
        ("shop", False),
    ]


@pytest.mark.parametrize("step", [Confirm, Pin])
def test_restoring_a_replaced_rule_leaves_one_of_them_current(shop, step):
    first, _, last = (shop.remember(f"Use {tool}") for tool in ("npm", "pnpm", "bun"))
    assert [each.id for each in shop.write(step(id=first.id)).replaced] == [last.id]
    shop.consolidate()
    assert shop.rules() == ["Use npm"]
    shop.write(Confirm(id=last.id))
    assert shop.rules() == ["Use bun"]


def test_forgetting_the_session_of_a_change_brings_the_earlier_word_back(shop):
    shop.states(MOCKS, days_ago=3)
    shop.forget(session=shop.hears(EXCEPTION).id)
    assert shop.rules() == [MOCKS]


def test_a_confirmed_candidate_replaces_what_it_contradicts(shop):
    shop.states("Use npm", days_ago=3)
    shop.write(Confirm(id=shop.states("Use pnpm", score=0.3).id))
    shop.consolidate()
    assert shop.rules() == ["Use pnpm"]
