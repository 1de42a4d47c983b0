"""Hooks wait for nobody."""

import threading
from concurrent.futures import ThreadPoolExecutor

from ...support.harness import wait_for


def test_a_guard_stops_its_call_while_a_search_and_a_prompt_are_stuck_on_a_slow_endpoint(
    own_stack, endpoint, project, new_agent
):
    stack = own_stack(AFTERWORD_EMBEDDING_URL=endpoint.url, AFTERWORD_MODEL="m").up()
    stuck, released = [], threading.Event()

    def hold_questions(texts):
        if "heron" in texts[0]:
            stuck.append(texts[0])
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
