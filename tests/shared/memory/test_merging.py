"""Restating and reversing a memory that is pinned, expired or archived."""

import time

import pytest

from ...support.scenes import RULE, in_days, said, sibling, texts

NPM, PNPM = "Always use npm.", "We switched to pnpm, never use npm."
SHORT, BRIEF = "Keep answers short", "Keep your replies brief"


def found(memory, words):
    return [hit.id for hit in memory.search(words, kind="memory", mode="keyword")]


def expire(stack, record):
    stack.rows("UPDATE records SET expires_at = ? WHERE id = ?", time.time() - 86_400, record.id)


def test_a_folded_wording_finds_its_memory_until_it_is_forgotten(stack, memory):
    first = memory.remember(SHORT)
    assert memory.remember(BRIEF).id == first.id
    assert found(memory, "brief replies") == [first.id]
    [(folded,)] = stack.rows("SELECT id FROM records WHERE replaced_by = ?", first.id)
    memory.forget(folded)
    assert (found(memory, "brief replies"), found(memory, "short")) == ([], [first.id])


def test_a_reversed_wording_or_one_from_before_an_edit_finds_nothing(memory):
    memory.remember(SHORT)
    memory.edit(memory.remember(BRIEF).id, "I live in Lyon")
    assert found(memory, "brief") == []
    moved = memory.remember("I live in Paris")
    assert (found(memory, "Lyon"), found(memory, "live")) == ([], [moved.id])


def test_a_guard_that_is_folded_later_still_guards(memory):
    first = memory.remember(RULE)
    memory.edit(memory.remember("Ask first", triggers=["bash:deploy"], guard=True).id, RULE)
    memory.consolidate()
    assert [(each.id, each.guard, each.triggers) for each in memory.list()] == [
        (first.id, True, ["bash:deploy"])
    ]


def test_a_restated_pin_holds_and_outdates_what_contradicted_it(learner, memory):
    pinned = memory.pin(memory.remember(NPM).id)
    memory.remember(PNPM)
    again = memory.remember(NPM)
    assert (again.id, again.pinned, again.count) == (pinned.id, True, 2)
    assert (texts(memory.list()), learner.review()) == ([NPM], [])


def test_a_reversal_that_comes_back_from_the_archive_is_flagged_against_a_pin(learner, memory):
    memory.pin(memory.remember(NPM).id)
    memory.archive(memory.remember(PNPM).id)
    assert learner.review() == []
    memory.remember(PNPM)
    assert (len(memory.list()), [item["reason"] for item in learner.review()]) == (2, ["contradiction"])


@pytest.mark.parametrize("text", [NPM, PNPM], ids=["restated", "reversed"])
def test_what_is_saved_after_an_expiry_stands_alone(learner, stack, memory, text):
    expire(stack, old := memory.remember(NPM, expires=in_days(5)))
    new = memory.remember(text)
    memory.consolidate()
    assert [(each.id, each.expires) for each in memory.list()] == [(new.id, None)]
    assert (memory.show(old.id).state, learner.review()) == ("archived", [])


def test_history_from_before_an_expiry_does_not_bring_the_memory_back(learner, stack, memory):
    expire(stack, memory.remember(RULE, expires=in_days(5)))
    memory.consolidate()
    learner.hears(said(RULE, days_ago=3))
    assert memory.list() == []


def test_what_the_user_archived_comes_back_only_by_a_later_word(learner, memory):
    saved = memory.archive(memory.remember(RULE).id)
    learner.hears(said(RULE, "before", days_ago=3))
    assert memory.list() == []
    learner.hears(said(RULE, "after"))
    assert [each.id for each in memory.list()] == [saved.id]


def test_a_faded_finding_comes_back_when_the_agent_finds_it_again(learner, memory, session):
    def finds(each):
        each.prompt("Why is the export slow?")
        each.edit("export.py")
        each.reply(
            "The root cause was that `Pool.acquire` leaked a connection whenever the TLS handshake timed out."
        )
        learner.watches(each)

    finds(session)
    memory.consolidate(as_of=in_days(365))
    [faded] = memory.list(state="archived")
    finds(sibling(session))
    assert [each.id for each in memory.list()] == [faded.id]


def test_reversing_an_archived_memory_leaves_it_there_until_it_is_restated(memory):
    old = memory.archive(memory.remember(NPM).id)
    memory.remember(PNPM)
    assert (texts(memory.list()), memory.show(old.id).state) == ([PNPM], "archived")
    assert memory.remember(NPM).id == old.id
    assert texts(memory.list()) == [NPM]


@pytest.mark.parametrize(("how", "current"), [("faded", []), ("by the user", [NPM])])
def test_an_archived_reversal_outdates_older_history_unless_the_user_rejected_it(
    learner, memory, how, current
):
    learner.hears(said(PNPM, "later", days_ago=1))
    if how == "faded":
        memory.consolidate(as_of=in_days(365))
    else:
        memory.archive(memory.list()[0].id)
    learner.hears(said(NPM, "earlier", days_ago=9))
    assert texts(memory.list()) == current
