"""Hooks wait for nobody, and one that gets no answer in time loses nothing."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ...support.agent import ids_in
from ...support.harness import wait_for


def test_a_guard_stops_its_call_while_a_search_and_a_prompt_are_stuck_on_a_slow_endpoint(
    own_stack, endpoint, project, new_agent
):
    stack = own_stack(AFTERWORD_EMBEDDING_URL=endpoint.url, AFTERWORD_MODEL="m").up()
    stuck, released = set(), threading.Event()  # the embed pool sends the prompt a second time

    def hold_questions(texts):
        if "heron" in texts[0]:
            stuck.add(texts[0])
            released.wait()
        return 200

    with stack.client(project) as memory, ThreadPoolExecutor() as threads:
        guard = memory.remember("Never force-push to main", triggers=["bash:push --force"], guard=True)
        stack.drain()
        agent, typist = new_agent(on=stack), new_agent(on=stack)
        endpoint.status_for = hold_questions
        search = threads.submit(memory.search, "where does the heron nest")
        threads.submit(typist.prompt, "Tell me why the heron never nests on main")
        try:
            wait_for(lambda: len(stuck) == 2)
            reason = agent.before("Bash", command="git push --force origin main")
        finally:
            released.set()
        search.result()
    assert agent.denied and guard.text in reason


@pytest.mark.full
def test_an_opening_that_met_no_stack_comes_with_the_first_answered_hook(fragile, project, new_agent):
    with fragile.client(project) as memory:
        rule = memory.remember("Always use pnpm")
    agent, compacted, resumed = (new_agent(on=fragile) for _ in range(3))
    assert compacted.start() and resumed.start()
    fragile.settle()
    fragile.down()
    assert agent.start() == compacted.start("compact") == resumed.start("resume") == ""
    fragile.up()
    assert [ids_in(each.prompt("ok")) for each in (agent, compacted, resumed)] == [[rule.id], [rule.id], []]
    assert agent.prompt("ok") == ""


def test_a_reply_that_missed_its_deadline_was_not_served(stack, project, new_agent):
    with stack.client(project) as memory:
        rule = memory.remember("Always use pnpm")
        agent, [worker] = new_agent(), stack.processes("query")
        worker.suspend()
        try:
            assert agent.start() == ""
        finally:
            worker.resume()
        memory.drain()
    assert stack.json("show", rule.id)["serves"] == {}
    assert ids_in(agent.bash("ls")) == [rule.id]
