"""From sessions to fixes, routines, episodes and a profile; and runs that are cut short or go wrong."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from afterword.client import NotFound, Unavailable

from ...support.harness import wait_for
from ...support.scenes import (
    ERROR_ELSEWHERE,
    NO_SUM,
    RULE,
    Learner,
    fix_billing,
    in_days,
    said,
    sibling,
    texts,
)


@pytest.mark.parametrize("piped", [False, True])
def test_a_fix_is_found_by_its_error_in_another_place(learner, memory, session, piped):
    learner.watches(fix_billing(session, piped=piped))
    [hit] = memory.search(ERROR_ELSEWHERE, 1)
    assert (hit.type, hit.session, hit.files) == ("fix", session.id, ["billing.py"])


def test_a_flaky_pass_and_a_bare_exit_code_make_no_fix(learner, memory, session):
    session.bash("pytest", error=f"Exit code 1\n{NO_SUM.format('billing.py', 12)}")
    session.bash("pytest", "4 passed")
    session.bash("make build", error="Exit code 1")
    session.edit("main.c")
    session.bash("make build", "ok")
    learner.watches(session)
    assert memory.list() == []


def test_a_fix_that_recurs_is_one_memory_with_triggers(learner, memory, session):
    learner.watches(fix_billing(session), fix_billing(sibling(session)))
    [fix] = memory.list()
    assert fix.count == 2
    assert "bash:pytest" in fix.triggers


def test_a_recurring_routine_becomes_a_workflow_and_shapes_the_profile(learner, stack, memory, session):
    sessions = [sibling(session) for _ in range(3)]
    for each in sessions:
        each.edit("cart.py")
        each.bash("make lint", "ok")
        each.bash("make test", "ok")
    learner.watches(*sessions)
    [workflow] = memory.list()
    assert "`make lint`, then `make test`" in workflow.text
    assert (workflow.type, bool(workflow.triggers)) == ("workflow", True)
    rule = memory.remember(RULE)
    assert stack.json("profile", "--project", learner.project) == {
        "commands": {"test": ["make test"], "lint": ["make lint"]},
        "files": ["cart.py"],
        "rules": [{"id": rule.id, "text": RULE}],
    }


def test_a_session_has_one_episode_which_follows_it(learner, memory, session):
    learner.watches(fix_billing(session))
    [first] = memory.list(kind="episode")
    assert first.text.startswith("Goal: The billing tests are red")
    assert (first.session, first.files, first.outcome) == (session.id, ["billing.py"], "success")
    session.edit("refunds.py")
    session.bash("pytest", error="Exit code 1\n1 failed")
    learner.watches(session)
    [later] = memory.list(kind="episode")
    assert (later.id, later.files, later.outcome) == (first.id, ["billing.py", "refunds.py"], "failure")


def test_a_session_that_goes_quiet_is_learned_from_without_an_end(stack, memory, project, session):
    session.follow_the_clock(behind=200)
    session.prompt("From now on always use pnpm, never npm")
    stack.cli("import", session.write(), "--project", project)
    memory.drain()
    assert [each.type for each in memory.list()] in (["rule"], ["preference"], ["decision"])


def test_a_dry_run_changes_nothing_and_a_second_run_finds_nothing_to_do(learner, stack, memory):
    stack.import_conversation(learner.project, [RULE])
    foretold = memory.consolidate(dry_run=True)
    assert memory.list() == memory.list(kind="episode") == []
    assert memory.consolidate() == foretold == {"sessions": 1, "episodes": 1, "memories": 1}
    assert memory.consolidate(as_of=in_days(365), dry_run=True)["faded"] == 1
    assert (memory.consolidate(), texts(memory.list())) == ({}, [RULE])


def test_an_unknown_project_is_an_error(memory):
    with pytest.raises(NotFound, match="No project"):
        memory.consolidate()


@pytest.mark.full
def test_a_session_that_cannot_be_read_holds_up_no_other_and_status_names_it(fragile, project):
    fragile.import_conversation(project, [said("A turn to damage", "bad", 2), said(RULE, "good")])
    fragile.drain()
    fragile.rows("UPDATE records SET files = 'not JSON' WHERE text = 'A turn to damage'")
    with fragile.client(project) as memory:
        assert memory.consolidate()["failed"] == 1
        assert (texts(memory.list()), memory.consolidate()) == ([RULE], {})
    assert "could not be learned from" in fragile.status().last_set_aside


def test_a_run_survives_the_death_of_its_worker(fragile, project):
    fragile.import_conversation(project, [RULE])
    [worker] = fragile.processes("consolidate")
    worker.suspend()
    with fragile.client(project) as memory, ThreadPoolExecutor() as pool:
        run = pool.submit(memory.consolidate)
        try:
            wait_for(lambda: fragile.rows("SELECT 1 FROM runs"))
        finally:
            worker.kill()
        assert (run.result()["memories"], texts(memory.list())) == (1, [RULE])


@pytest.mark.full
def test_a_session_that_keeps_hanging_and_so_ending_the_worker_is_set_aside(own_stack, project, session):
    stack = own_stack(AFTERWORD_CONSOLIDATE_HANG_SECONDS=2).up()
    stack.drain()
    [embed] = stack.processes("embed")
    embed.suspend()  # only a session with words to judge waits for it
    try:
        stack.import_conversation(project, [said(RULE, days_ago=9_000)])
        session.edit("cart.py")
        with stack.client(project) as memory:
            assert Learner(stack, project, memory).watches(session)["failed"] == 1
            assert [each.session for each in memory.list(kind="episode")] == [session.id]
            assert memory.consolidate() == {}
    finally:
        embed.resume()
    assert "stopped or hung its worker 3 times" in stack.status().last_set_aside


@pytest.mark.full
def test_a_run_that_was_missed_while_the_stack_was_down_is_made_up(fragile, project):
    fragile.import_conversation(project, [RULE])
    fragile.cli("down")
    assert Learner(fragile, project, None).quoting("Goal:") == []
    fragile.rows("UPDATE meta SET value = value - 7200 WHERE key = 'consolidated_at'")
    fragile.cli("up")
    with fragile.client(project) as memory:
        assert texts(wait_for(memory.list)) == [RULE]


@pytest.mark.full
def test_waiting_for_a_frozen_worker_ends_with_its_name(fragile):
    [worker] = fragile.processes("consolidate")
    worker.suspend()
    try:
        with (
            fragile.client(timeout=3) as memory,
            pytest.raises(Unavailable, match="consolidate is"),
        ):
            memory.consolidate(all_projects=True)
    finally:
        worker.resume()


@pytest.mark.full
def test_a_run_waits_out_the_models_failure_and_then_goes_by_wording(own_stack, project, tmp_path):
    stack = own_stack(AFTERWORD_MODEL="nobody/nothing", HF_HUB_OFFLINE=1, AFTERWORD_CACHE_DIR=tmp_path).up()
    stack.import_conversation(project, [RULE])
    with stack.client(project, timeout=3) as memory:
        assert memory.consolidate()["memories"] == 1
        assert memory.judge(RULE).remember


@pytest.mark.full
def test_the_users_own_prototypes_decide_what_is_remembered(own_stack, project):
    stack = own_stack(
        AFTERWORD_JUDGE="prototypes",
        AFTERWORD_JUDGE_MEMORABLE='["The weather is lovely today"]',
        AFTERWORD_JUDGE_THROWAWAY='["Never deploy on Fridays", "Do not deploy on a Friday"]',
    ).up()
    stack.drain()
    with stack.client(project) as memory:
        wait_for(lambda: memory.judge("The weather is lovely").remember)
        Learner(stack, project, memory).hears(RULE)
        assert (memory.judge(RULE).remember, memory.list()) == (False, [])
