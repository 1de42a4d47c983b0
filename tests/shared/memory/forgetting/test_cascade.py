"""What a forget takes, spares and brings back."""

import time
from functools import partial

import pytest

from afterword.client import InvalidInput
from afterword.shared.model.location import named
from afterword.shared.protocol.changes import Forget, Pin, SetTriggers
from afterword.shared.protocol.projects import Move

from ....support.scenes import RULE, fix_billing

PORTS = [f"Use port {port} for the dev server" for port in (8080, 9090, 7070)]
BOTH = pytest.mark.parametrize("purge", [False, True], ids=["forget", "purge"])


def texts(briefs):
    return sorted(each.text for each in briefs)


@BOTH
def test_forgetting_a_mistake_brings_back_the_rule_with_its_guard(shop, purge):
    rule = shop.remember(RULE, triggers=["bash:deploy"], guard=True)
    shop.remember("Do not deploy on Fridays.")
    mistake = shop.remember("Always deploy on Fridays.")
    shop.remember("We always deploy on Fridays.")
    done = shop.forget(mistake.id, purge=purge)
    shop.consolidate()
    assert shop.current() == [shop.show(rule)] and shop.show(rule).guard
    assert (done.ids[0], done.counts, texts(done.restored)) == (mistake.id, {"memory": 2}, [RULE])
    assert shop.quoting("always") == []


def test_a_chain_unwinds_one_step_at_a_time(shop):
    saved = [shop.remember(text) for text in PORTS]
    shop.forget(saved[2].id)
    assert shop.rules() == [PORTS[1]]
    shop.forget(saved[1].id)
    assert shop.rules() == [PORTS[0]]


def test_forgetting_the_middle_of_a_chain_leaves_the_ends(shop):
    saved = [shop.remember(text) for text in PORTS]
    assert (shop.forget(saved[1].id).restored, shop.rules()) == ([], [PORTS[2]])
    shop.forget(saved[2].id)
    assert shop.rules() == [PORTS[0]]


def test_a_rule_does_not_come_back_as_its_own_earlier_wording(shop):
    saved = [shop.remember(text) for text in (PORTS[0], PORTS[1], PORTS[0])]
    shop.forget(saved[1].id)
    shop.forget(saved[2].id)
    assert shop.records() == []


def test_a_learned_rule_comes_back_and_its_prompt_is_untouched(shop):
    shop.hears("Always use npm.", days_ago=2)
    shop.hears("We switched to pnpm, never use npm.")
    shop.forget(shop.current()[0].id)
    shop.consolidate()
    assert (shop.rules(), shop.quoting("pnpm")) == (["Always use npm."], [])
    assert "prompt" in shop.quoting("Always use npm")


def test_what_expired_meanwhile_does_not_come_back(shop):
    old = shop.remember(PORTS[0], expires_at=time.time() + 60)
    mistake = shop.remember(PORTS[1])
    shop.db.execute("UPDATE records SET expires_at = 1 WHERE id = ?", (old.id,))
    assert (shop.forget(mistake.id).restored, shop.show(old).state) == ([], "archived")


@pytest.mark.parametrize("mark", [Pin, partial(SetTriggers, triggers=["bash:x"], guard=True)])
@pytest.mark.parametrize(
    ("marked", "forgotten"),
    [("rule", "prompt"), ("rule", "rule"), ("fix", "file_edit"), ("session", "reply"), ("prompt", "rule")],
)
def test_an_agents_forget_that_reaches_a_pin_or_a_guard_is_refused(shop, mark, marked, forgotten):
    if marked in ("session", "prompt"):
        mark = Pin
    if marked == "fix":
        shop.watches(fix_billing(shop.session()))
    else:
        shop.hears(RULE, "Understood.")
    shop.write(mark(id=shop.one(marked).id))
    before = shop.records()
    with pytest.raises(InvalidInput, match="only they can"):
        shop.forget(shop.one(forgotten).id, is_agent=True)
    assert shop.records() == before


def test_an_agents_forget_that_reaches_another_project_is_refused(shop):
    shop.hears(RULE, "Understood.")
    shop.remember(PORTS[0], project="blog")
    shop.write(Move(ids=[shop.one("rule").id], into="blog"))
    with pytest.raises(InvalidInput, match="belongs to another project"):
        shop.write(Forget(id=shop.one("prompt").id), location=named("shop"), is_agent=True)


def test_an_agent_forgets_a_general_memory_that_another_project_quotes(shop):
    rule = shop.remember(RULE, project="general")
    shop.remember(PORTS[0], project="blog")
    shop.hears("What is our rule?", RULE)
    done = shop.write(Forget(id=rule.id), location=named("blog"), is_agent=True)
    assert shop.one("reply").id in done.cut


@pytest.mark.parametrize("what", [{"project": "shop"}, {"id": "x", "purge": True}])
def test_an_agent_forgets_one_record_and_never_purges(shop, what):
    shop.remember(RULE)
    with pytest.raises(InvalidInput, match="Only the user"):
        shop.forget(is_agent=True, **what)


def anns_preference(shop):
    session = shop.session()
    session.prompt("I prefer tabs over spaces in all my code.")
    shop.import_file(session.write(), "shop")
    shop.db.execute("UPDATE sessions SET author = 'ann'")
    shop.consolidate()
    [preference] = shop.current()
    assert preference.personal
    return session, preference


def test_a_forget_leaves_another_authors_personal_memory_unseen(shop):
    session, preference = anns_preference(shop)
    done = shop.forget(session=session.id, author="bob")
    assert [each.id for each in shop.current()] == [preference.id]
    assert preference.id not in repr(done)


@pytest.mark.parametrize("dry_run", [False, True])
def test_a_purge_counts_another_authors_personal_memory_without_showing_it(shop, dry_run):
    _, preference = anns_preference(shop)
    done = shop.forget(shop.one("prompt").id, purge=True, dry_run=dry_run, author="bob")
    assert (done.others_personal, done.memories, shop.holds("tabs")) == (1, [], dry_run)
    assert preference.id not in repr(done)


def fix_in(shop, file, days_ago):
    session = shop.session(days_ago)
    session.prompt("Can you make the tests pass?")
    error = f"{file}:12: TypeError: unsupported operand type(s) for +: 'float' and 'decimal.Decimal'"
    session.bash("pytest", error=f"Exit code 1\n{error}\n1 failed, 3 passed in 0.3s")
    session.edit(file, "total = sum(prices)", "total = sum(map(Decimal, prices))")
    session.bash("pytest", "4 passed in 0.3s")
    shop.watches(session)
    return session


@BOTH
@pytest.mark.parametrize("at", [0, 2], ids=["first", "later"])
def test_a_fix_that_worked_in_other_sessions_stays_in_their_words(shop, purge, at):
    files = ["quokka.py", "billing.py", "wombat.py", "totals.py"]
    sessions = [fix_in(shop, file, 9 - day) for day, file in enumerate(files)]
    fix = shop.one("fix")
    done = shop.forget(session=sessions[at].id, purge=purge)
    shop.consolidate()
    assert (shop.one("fix").id, done.memories, shop.quoting(files[at])) == (fix.id, [], [])
    assert [each.id for each in done.spared] == ([] if at else [fix.id])
    shop.forget(session=sessions[at].id, purge=True)
    assert (shop.one("fix").id, shop.holds(files[at])) == (fix.id, False)
    for session in sessions:
        shop.forget(session=session.id)
    assert shop.records() == []


@BOTH
def test_a_routine_stays_while_other_sessions_ran_it(shop, purge):
    sessions = [shop.session(days) for days in (4, 3, 2, 1)]
    for session in sessions:
        session.prompt("Check everything before the release")
        session.bash("ruff check .", "All checks passed!")
        session.bash("pytest", "4 passed")
    shop.watches(*sessions)
    routine = shop.one("workflow")
    shop.forget(session=routine.session, purge=purge)
    assert (shop.one("workflow").id, shop.one("workflow").count) == (routine.id, 3)
    shop.forget(project="shop")
    assert shop.records() == []


@BOTH
def test_a_rule_that_another_session_restated_stays_with_its_guard(shop, purge):
    first = shop.hears(RULE, days_ago=2)
    shop.hears("Do not deploy on Fridays, ever.")
    shop.write(SetTriggers(id=shop.one("rule").id, triggers=["bash:deploy"], guard=True))
    done = shop.forget(session=first.id, purge=purge)
    assert [(each.text, each.guard) for each in shop.current()] == [("Do not deploy on Fridays, ever.", True)]
    assert (texts(done.spared), shop.holds("Never deploy")) == (shop.rules(), False)


@BOTH
def test_a_rule_that_the_user_also_saved_outlives_its_session(shop, purge):
    session = shop.hears(RULE)
    shop.remember(RULE)
    assert (texts(shop.forget(session=session.id, purge=purge).spared), shop.rules()) == ([RULE], [RULE])


@BOTH
def test_a_rule_that_the_user_pinned_outlives_its_session_but_not_a_purge_of_it(shop, purge):
    session = shop.hears(RULE)
    shop.write(Pin(id=shop.one("rule").id, pinned=True))
    shop.forget(session=session.id, purge=purge)
    assert shop.holds("Fridays") != purge
    shop.forget(session=session.id, purge=True)
    assert not shop.holds("Fridays")


@BOTH
@pytest.mark.parametrize("whole", ["id", "session", "project"])
def test_a_dry_run_changes_nothing_and_tells_what_the_forget_then_does(shop, purge, whole):
    shop.remember("Always deploy on Fridays.")
    session = shop.hears(RULE, now=True)
    what = {whole: {"id": shop.one("rule").id, "session": session.id, "project": "shop"}[whole]}
    before = list(shop.db.iterdump())
    would = shop.forget(dry_run=True, purge=purge, **what)
    assert (list(shop.db.iterdump()), would.dry_run) == (before, True)
    assert RULE in texts(would.memories)
    stored = {each.id for each in shop.records()}
    done = shop.forget(purge=purge, **what)
    assert set(done.ids) == set(would.ids) == stored - {each.id for each in shop.records()}
    assert (done.counts, done.restored, done.cut) == (would.counts, would.restored, would.cut)
    assert (RULE in repr(done)) != purge
