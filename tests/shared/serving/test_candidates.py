"""A candidate is quoted as data when a prompt or a call bears on it, and is otherwise out of sight."""

import time
from contextlib import closing

from afterword.shared.store.database import open_database, transaction
from afterword.shared.store.records import get_stored, move_record
from afterword.shared.store.vectors import current_model, statement_vectors, switch_model

from ...support.agent import Agent, ids_in
from ...support.stated import state

LOCKS = "the lock files have to be gone before the worker restarts"
ABOUT_LOCKS = "Are the lock files there when the worker restarts?"


def test_a_candidate_is_quoted_with_its_date_and_the_request_that_it_was_part_of(stack, memory, new_agent):
    first = new_agent()
    locks = state(stack, first, LOCKS, score=0.4, turn=f"Fix the crash in the archiver, {LOCKS}")
    assert locks not in first.prompt(ABOUT_LOCKS)
    agent = new_agent()
    assert locks not in agent.start() + agent.prompt("Make the footer taller")
    lines = agent.prompt(ABOUT_LOCKS).splitlines()
    quoted = f'"{LOCKS}" (while asking "Fix the crash in the archiver")'
    assert lines[2:4] == ["Context:", f"- [{locks}, {time.strftime('%F')}, user said, unconfirmed] {quoted}"]
    assert locks not in agent.prompt(ABOUT_LOCKS)
    assert locks not in [hit.id for mode in ("hybrid", "vector") for hit in memory.search(LOCKS, mode=mode)]


def test_a_call_brings_one_candidate_that_warns_of_it(stack, new_agent):
    first = new_agent()
    first.bash("node build.js", "done")
    node = state(stack, first, "why did you run node?", score=0.5)
    state(stack, new_agent(), "don't run node here", score=0.2)
    state(stack, new_agent(), "commit it, and don't wait for me", score=0.6)
    push = state(stack, new_agent(), "why did you push?? don't", score=0.3)
    agent = new_agent()
    assert agent.before("Bash", command="git commit -m x") == ""
    text = agent.before("Bash", command="node serve.js")
    assert ids_in(text) == [node] and '(after the agent ran "node build.js")' in text and "Avoid:" not in text
    assert agent.before("Bash", command="node serve.js") == ""
    assert ids_in(agent.before("Bash", command="git push")) == [push]
    assert new_agent().before("Bash", agent="sub", command="node serve.js") == ""


def test_a_current_memory_goes_before_a_candidate(stack, memory, new_agent):
    state(stack, new_agent(), "never push without the linter", score=0.5)
    rule = memory.remember("Ask me before pushing")
    assert ids_in(new_agent().before("Bash", command="git push")) == [rule.id]


def test_a_prompt_that_repeats_a_request_brings_nothing(stack, project, new_agent):
    errand = state(stack, new_agent(), "bump the version and publish the package", score=0.5)
    for prompt in ("bump the version and publish the package", "bump the version please"):
        assert errand not in new_agent().prompt(prompt)
    why = stack.cli("why", "publish the package, and bump the version", "--project", project)
    assert "adds nothing to the prompt" in why.stdout


def test_a_candidate_that_expired_or_was_declined_is_neither_quoted_nor_reviewed(stack, project, new_agent):
    locks = state(stack, new_agent(), LOCKS, score=0.4)
    assert locks in stack.json("why", ABOUT_LOCKS, "--project", project)["text"]
    for change in ("importance = 0", "importance = 0.4, expires_at = 1"):
        stack.rows(f"UPDATE records SET {change} WHERE id = ?", locks)
        assert locks not in new_agent().prompt(ABOUT_LOCKS)
        assert stack.json("review", "--project", project) == []


def test_the_review_offers_the_best_few(stack, project, new_agent):
    topics = ("tabs", "docs", "logo", "cache", "fonts", "icons", "menus")
    ids = [
        state(stack, new_agent(), f"mind the {each}", score=0.3 + n / 100) for n, each in enumerate(topics)
    ]
    state(stack, new_agent(), "mind the tabs", score=0.3)
    stack.rows("UPDATE records SET state = 'candidate' WHERE id = ?", ids[0])  # twice may have promoted it
    review = stack.json("review", "--project", project)
    assert [each["memory"]["id"] for each in review] == [ids[0], *ids[:2:-1]]
    assert {each["reason"] for each in review} == {"borderline"}
    assert len(stack.json("list", "--state", "candidate", "--project", project)) == len(ids)


def test_a_candidate_keeps_its_vector_through_a_change_of_model_and_a_move(own_home, tmp_path):
    stack = own_home()
    locks = state(stack, Agent(stack, "shop", tmp_path), LOCKS, score=0.4)
    with closing(open_database(stack.home.database)) as db:

        def has_vector():
            return locks in statement_vectors(db, get_stored(db, locks).project, current_model(db))

        assert has_vector()
        with transaction(db):
            switch_model(db, current_model(db))
        assert not has_vector()
        stack.drain()
        assert has_vector()
        with transaction(db):
            move_record(db, get_stored(db, locks), 0)
        assert has_vector()
