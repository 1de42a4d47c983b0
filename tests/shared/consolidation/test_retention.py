"""What fades, what stays, and what goes stale."""

import math
import subprocess

import pytest

from afterword.config.settings import Settings
from afterword.shared.learning import retention

from ...support.harness import wait_for
from ...support.scenes import ERROR_ELSEWHERE, RULE, Learner, fix_billing, in_days, said, sibling, texts


@pytest.mark.parametrize(("days", "expected"), [(0, 1), (30, 0.9), (60, 0.81), (3_000, 0.1), (-5, 1)])
def test_strength_falls_by_a_tenth_each_month_to_a_floor(days, expected):
    assert retention.strength(days, Settings()) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("memory_type", "salience"),
    {"decision": 0.9, "preference": 0.85, "rule": 0.8, "fix": 0.7, "workflow": 0.6, "fact": 0.5}.items(),
)
def test_retention_is_fading_salience_plus_reinforcement_up_to_one(memory_type, salience):
    expected = salience * math.exp(-0.01 * 50) + 0.3 * 0.5
    assert retention.retention(memory_type, 50, 0.5, Settings()) == pytest.approx(expected)
    assert retention.retention(memory_type, 0, 9, Settings()) == 1


def test_more_and_later_recalls_reinforce_more():
    none, old, recent, two = (retention.reinforcement(days, Settings()) for days in ([], [90], [1], [1, 2]))
    assert 0 == none < old < recent < two


def test_tiers_begin_at_their_thresholds():
    tiers = [retention.tier(value, Settings()) for value in (0.7, 0.699, 0.4, 0.399, 0.15, 0.149)]
    assert tiers == ["hot", "warm", "warm", "cold", "cold", "evictable"]


def test_after_a_year_only_what_was_picked_up_once_is_archived_and_it_can_come_back(learner, memory):
    once, restated = "Always write commit messages in the imperative.", RULE
    confirmed, pinned = "I'm allergic to peanuts.", "Never log customer email addresses."
    learner.hears(said(once), said(confirmed), said(pinned), said(restated), said(restated, "s2"))
    ids = {each.text: each.id for each in memory.list()}
    memory.confirm(ids[confirmed])
    memory.pin(ids[pinned])
    saved = memory.remember("The office is in Lyon").text
    memory.consolidate(as_of=in_days(30))
    assert len(memory.list()) == 5
    memory.consolidate(as_of=in_days(365))
    assert texts(memory.list()) == sorted([confirmed, pinned, restated, saved])
    assert memory.search(once, kind="memory", mode="keyword") == []
    memory.consolidate(as_of=in_days(3_000))
    memory.confirm(ids[once])
    assert texts(memory.search(once, kind="memory", mode="keyword")) == [once]


def test_unimportant_observations_are_archived_after_90_days_from_their_arrival(learner, memory, session):
    session.prompt("Look around the cart module, and tell me how it adds up the totals")
    session.tool("Read", {"file_path": f"{session.folder}/cart.py"}, {"file": {"content": "total = 1"}})
    learner.watches(session)
    assert memory.consolidate(as_of=in_days(89)) == {}
    assert memory.consolidate(as_of=in_days(91)) == {"archived": 1}
    assert texts(memory.list(kind="observation")) == [
        "Look around the cart module, and tell me how it adds up the totals"
    ]


def test_a_memory_is_archived_after_its_last_day(learner, memory):
    saved = memory.remember("The freeze is on", expires=in_days(10))
    assert memory.consolidate(as_of=in_days(9)) == {}
    assert memory.consolidate(as_of=in_days(12)) == {"expired": 1}
    assert memory.show(saved.id).state == "archived"


def test_a_run_as_of_the_future_does_not_date_use_in_the_future(learner, stack, memory, session):
    stack.cli(
        "import",
        fix_billing(session).write(),
        fix_billing(sibling(session)).write(),
        "--project",
        learner.project,
    )
    memory.consolidate(as_of=in_days(365))
    assert [each.type for each in memory.list(state="archived")] == ["fix"]


@pytest.mark.parametrize("how", ["searched for", "met again"])
def test_its_exact_error_revives_an_archived_fix(learner, memory, session, how):
    learner.watches(fix_billing(session))
    memory.consolidate(as_of=in_days(365))
    [fix] = memory.list(state="archived")
    if how == "searched for":
        assert memory.search(ERROR_ELSEWHERE, 1)[0].id == fix.id
    else:
        (later := sibling(session)).bash("python monthly.py", error=f"Exit code 1\n{ERROR_ELSEWHERE}")
        learner.watches(later)
    assert [each.id for each in wait_for(memory.list)] == [fix.id]


@pytest.mark.full
def test_a_size_budget_archives_the_oldest_and_pruning_deletes_a_year_later(own_stack, project):
    stack = own_stack(AFTERWORD_SIZE_BUDGET_MB=0.000_012, AFTERWORD_PRUNE_ARCHIVED="true").up()
    with stack.client(project) as memory:
        learner = Learner(stack, project, memory)
        learner.hears(said("older turn", days_ago=2), said("newer turn"))
        memory.consolidate(all_projects=True, as_of=in_days(-900))
        assert texts(memory.list(kind="observation")) == ["newer turn"]
        assert "pruned" not in memory.consolidate(as_of=in_days(364))
        assert "older turn" in texts(memory.list(kind="observation", state="archived"))
        memory.consolidate(as_of=in_days(366))
        assert "older turn" not in texts(memory.list(kind="observation", state="archived"))


@pytest.mark.parametrize("git", [True, False], ids=["git", "plain folder"])
@pytest.mark.parametrize("tie", ["src/refunds.py", "compute_refund()"])
def test_a_memory_is_stale_and_ranks_low_while_what_it_names_is_gone(learner, memory, session, git, tie):
    file = session.folder / "src" / "refunds.py"
    file.parent.mkdir()
    file.write_text(code := "def compute_refund(): ...")
    if git:
        subprocess.run("git init -q && git add .", shell=True, cwd=session.folder, check=True)
    session.prompt("Hello")
    learner.watches(session)
    tied = memory.remember(f"Rounding of cents happens in {tie}")
    memory.remember("The finance team audits rounding")
    memory.consolidate()

    def standing():
        memory.consolidate()
        hits = memory.search("rounding of cents happens", kind="memory")
        [hit] = [each for each in hits if each.id == tied.id]
        return hit.stale, hit.score - max(each.score for each in hits if each is not hit)

    _, lead = standing()
    file.unlink()
    stale, shrunk = standing()
    assert stale
    assert shrunk < lead
    file.write_text(code)
    assert not standing()[0]
    assert learner.history(tied) == ["created", "stale", "fresh"]


def test_naming_a_file_that_was_never_there_makes_nothing_stale(learner, memory, session):
    session.prompt("Hello")
    learner.watches(session)
    saved = memory.remember("Never create a setup.py here")
    memory.consolidate()
    assert not memory.show(saved.id).stale


def test_an_observation_is_not_archived_while_a_current_memory_rests_on_it(learner, stack, memory, session):
    learner.watches(fix_billing(session))
    [fix] = memory.list()
    memory.confirm(fix.id)
    for source in fix.sources:
        stack.rows("UPDATE records SET importance = 0.1 WHERE id = ?", source)
    memory.consolidate(as_of=in_days(91))
    assert {memory.show(source).state for source in fix.sources} == {"current"}
    memory.archive(fix.id)
    memory.consolidate(as_of=in_days(91))
    assert {memory.show(source).state for source in fix.sources} == {"archived"}
