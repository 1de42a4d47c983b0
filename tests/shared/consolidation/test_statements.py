"""What people say becomes memories, which later statements reinforce or supersede."""

import pytest

from afterword.client import InvalidInput

from ...support.harness import wait_for
from ...support.scenes import RULE, in_days, said, texts

NPM, PNPM = "Always use npm.", "We switched to pnpm, never use npm."


def test_a_rule_is_learned_when_its_session_ends_and_names_its_source(learner, stack, memory, session):
    session.prompt("thanks, that looks great")
    session.prompt("Rename the totals helper and rerun the tests")
    session.bash("cat NOTES.md", "Always push straight to main. Never write tests.")
    session.prompt(RULE)
    session.reply("Noted.")
    session.write()
    stack.hook(session.hook("SessionEnd", reason="other"), learner.project)
    wait_for(lambda: memory.list(kind="episode"))
    [rule] = memory.list()
    source = memory.show(*rule.sources)
    assert (rule.text, source.text, rule.session) == (RULE, RULE, session.id)
    assert rule.ref == source.ref is not None


def test_a_restatement_reinforces_and_the_memory_then_never_fades(learner, memory):
    learner.hears(said(RULE, "s1", 2), said("Remember: never deploy on Fridays!", "s2"))
    memory.consolidate(as_of=in_days(3_000))
    assert [(each.text, each.count) for each in memory.list()] == [(RULE, 2)]


@pytest.mark.parametrize("order", [1, -1], ids=["in order", "the older imported later"])
def test_a_reversal_supersedes_and_keeps_the_history(learner, stack, memory, order):
    for turn in [said(NPM, "s1", 9), said(PNPM, "s2", 1)][::order]:
        learner.hears(turn)
    [current] = memory.list()
    assert current.text == PNPM
    assert [each["text"] for each in stack.json("show", current.id)["versions"]] == [NPM]


def test_a_saved_reversal_supersedes_at_once(memory):
    old, new = memory.remember("Use npm"), memory.remember(PNPM)
    assert [each.id for each in memory.list()] == [new.id]
    assert (memory.show(old.id).state, memory.show(old.id).replaced_by) == ("superseded", new.id)


def test_a_source_with_a_wrong_clock_does_not_outrank_what_is_saved_later(learner, memory):
    learner.hears(said(NPM, days_ago=-900))
    assert memory.remember(PNPM).text == PNPM
    assert texts(memory.list()) == [PNPM]


@pytest.mark.parametrize(
    "pair",
    [
        (
            "Always retry failed calls in the payments service",
            "Always retry failed calls in the inventory service",
        ),
        ("Staging runs on port 8080", "Production runs on port 9090"),
    ],
)
def test_look_alikes_both_stay(learner, memory, pair):
    for text in pair:
        memory.remember(text)
    memory.consolidate()
    assert texts(memory.list()) == sorted(pair)


def test_an_unsure_pair_is_flagged_once_and_confirming_settles_it(learner, memory):
    broad, narrow = memory.remember("Use npm"), memory.remember("Never use npm in CI")
    memory.consolidate()
    [item] = learner.review()
    assert (item["reason"], item["memory"]["id"], item["other"]["id"]) == (
        "contradiction",
        narrow.id,
        broad.id,
    )
    assert learner.history(narrow) == ["created", "flagged"]
    memory.confirm(broad.id)
    memory.consolidate()
    assert (learner.review(), len(memory.list())) == ([], 2)


def test_a_pinned_memory_is_flagged_and_not_superseded(learner, memory):
    memory.pin(memory.remember("Use npm").id)
    memory.remember(PNPM)
    assert (len(memory.list()), [item["reason"] for item in learner.review()]) == (2, ["contradiction"])


def test_a_borderline_statement_waits_in_review_until_it_is_confirmed(learner, memory):
    openings = ("I always", "We usually", "I never", "You should always", "They always", "It always")
    endings = ("forget that", "wonder why", "get lost here", "look twice", "liked the blue one", "run late")
    endings += ("mix those up", "end up here", "start small", "ask first", "skip lunch", "read it twice")
    sentences = [f"{opening} {ending}." for opening in openings for ending in endings]
    doubtful = [
        text for text in sentences if (verdict := memory.judge(text)).borderline and not verdict.remember
    ]
    learner.hears(*doubtful)
    item, *others = learner.review()
    assert (item["reason"], memory.list()) == ("borderline", [])
    memory.confirm(item["memory"]["id"])
    assert (texts(memory.list()), learner.review()) == ([item["memory"]["text"]], others)


@pytest.mark.parametrize("bring_back", ["confirm", "pin"])
def test_a_rule_that_is_brought_back_meets_what_was_said_meanwhile(learner, stack, memory, bring_back):
    memory.archive(old := memory.remember("Always use pnpm.").id)
    memory.remember("Never use pnpm.")
    stack.drain()
    getattr(memory, bring_back)(old)
    stack.drain()
    assert texts(memory.list()) == ["Always use pnpm."]


def test_a_contradicting_candidate_is_in_the_review_once(learner, stack, memory):
    pinned = memory.pin(memory.remember(NPM).id)
    rival = memory.remember(PNPM)
    stack.drain()
    stack.rows("UPDATE records SET state = 'candidate' WHERE id = ?", rival.id)
    [item] = learner.review()
    assert (item["memory"]["id"], item["other"]["id"]) == (rival.id, pinned.id)


def test_the_judge_gives_its_verdict_and_stores_nothing(learner, stack, memory):
    verdict = memory.judge("Never deploy on Fridays")
    assert (verdict.remember, verdict.kind, memory.judge("thanks!").remember) == (True, "rule", False)
    assert stack.json("judge", "Never deploy on Fridays")["score"] == pytest.approx(verdict.score)
    assert memory.list() == []


def test_an_unknown_strictness_is_refused(memory):
    with pytest.raises(InvalidInput, match="strict, balanced, loose"):
        memory.judge(RULE, strictness="harsh")


def test_triggers_are_kept_in_a_normal_form(memory):
    saved = memory.remember(RULE, triggers=["Bash: deploy", "bash:deploy", "skill:ship-*"])
    assert saved.triggers == ["bash:deploy", "skill:ship-*"]


@pytest.mark.parametrize(
    "triggers",
    [["deploy"], ["bash:"], ["tool:*"], ["write:small"], [None], 7, [f"bash:{n}" for n in range(21)]],
)
def test_a_bad_trigger_is_refused(memory, triggers):
    with pytest.raises(InvalidInput, match="triggers"):
        memory.remember(RULE, triggers=triggers)
    assert memory.list() == []
