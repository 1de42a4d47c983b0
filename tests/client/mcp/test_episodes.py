import pytest

from ...support.agent import ids_in


def finished(agent, goal="Make the checkout test stable"):
    episode = agent.make("episode", action="start", goal=goal)
    noted = agent.make("observe", text=f"Found out how to {goal.lower()}", outcome="success")
    agent.call("episode", action="close", outcome="success", summary="The clock was the cause")
    return episode, noted


def test_an_episode_covers_its_stretch_of_the_session(stack, agent, memory):
    agent.bash("make earlier", "ok")
    episode = agent.make("episode", action="start", goal="Make the checkout test stable")
    agent.send(agent.session.edit("checkout.py"))
    stack.settle()
    assert "still open" in agent.call("synthesis_context", episode=episode, fails=True)
    agent.call("episode", action="close", outcome="failure", summary="It still flakes")
    agent.bash("make later", "ok")
    stack.settle()
    closed = memory.show(episode)
    assert (closed.outcome, closed.files, closed.session) == ("failure", ["checkout.py"], agent.id)
    context = agent.call("synthesis_context")
    assert "It still flakes" in context and "a + b" in context and "make " not in context
    assert "not open" in agent.call("episode", action="close", id=episode, fails=True)
    assert episode not in memory.forget(memory.list(kind="observation")[0].id).ids


def test_reconciling_closes_what_ended_sessions_left_open(stack, new_agent, memory):
    earlier, running, now = new_agent(), new_agent(), new_agent()
    left, live, own = (a.make("episode", action="start", goal="Port it") for a in (earlier, running, now))
    earlier.event("SessionEnd", reason="other")
    stack.settle()
    assert ids_in(now.call("episode", action="reconcile")) == [live, left]
    assert now.call("episode", action="reconcile", outcome="interrupted").startswith(f"Closed {left}.")
    assert "No episode was left" in now.call("episode", action="reconcile", id=live, outcome="success")
    assert [memory.show(each).outcome for each in (left, live, own)] == ["interrupted", "success", None]


def test_a_whole_session_is_synthesised_once(stack, new_agent, memory):
    near = memory.remember("The checkout test depends on the system clock").id
    earlier = new_agent()
    earlier.prompt("Find out why the checkout test is flaky on the build server")
    earlier.bash("pytest checkout", "1 passed")
    earlier.end()
    [episode] = memory.list(kind="episode")
    agent = new_agent()
    context = agent.call("synthesis_context")
    assert context.startswith(f"Episode {episode.id}") and "pytest checkout" in context and near in context

    text = "Longer timeouts leave the checkout test flaky"
    lesson = agent.make("synthesize", episode=episode.id, decision="new", text=text, outcome="failure")
    shown = stack.json("show", lesson)
    assert shown["origin"] == "agent" and set(shown["sources"]) == {episode.id, *episode.sources}
    assert shown["history"][0]["cause"] == "synthesised by the agent"
    assert f"Avoid:\n- [{lesson}," in agent.call("lessons")
    assert "No finished episode" in agent.call("synthesis_context")
    assert lesson in memory.forget(session=earlier.id).ids


def test_a_lesson_outlives_the_episode_that_is_made_anew(stack, agent, memory):
    agent.prompt("Find out why the checkout test is flaky on the build server")
    agent.bash("cat notes.txt", "private")
    agent.end()
    [episode] = memory.list(kind="episode")
    lesson = agent.make("synthesize", episode=episode.id, decision="new", text="The build server runs in UTC")
    memory.forget(memory.list(kind="observation")[0].id)
    assert memory.show(lesson).sources == episode.sources


def test_the_agents_word_is_quoted_and_undoes_nothing_of_the_users(agent, memory):
    rule = memory.remember("Use npm")
    guard = memory.remember("Ask before a deploy", triggers=["bash:deploy"], guard=True)
    assert "only they can" in agent.call("forget", id=guard.id, fails=True)
    agent.call("remember", text="Use npm", triggers=["bash:npm"])
    agent.call("remember", text="We switched to pnpm, never use npm")
    assert (memory.show(rule.id).state, memory.show(rule.id).triggers) == ("current", [])
    assert 'agent said] "We switched to pnpm' in agent.call("lessons")


def test_a_merge_carries_over_sources_ratings_serves_and_triggers(stack, agent, memory):
    first, second, third = (finished(agent, goal) for goal in ("Fix refunds", "Fix taxes", "Fix carts"))
    kept, folded = (
        agent.make("synthesize", episode=episode, decision="new", text=text, triggers=[trigger])
        for (episode, _), text, trigger in (
            (first, "Refund amounts drift with floats", "path:refunds"),
            (second, "The tax module wants decimals", "path:taxes"),
        )
    )
    agent.call("show", id=folded)
    agent.call("rate", ratings=[{"id": folded, "rating": "cited", "evidence": "Used decimals"}])
    text = "Keep money in decimals"
    agent.call("synthesize", episode=third[0], decision="merge", ids=[kept, folded], text=text)
    shown = stack.json("show", kept)
    assert (shown["text"], shown["triggers"]) == (text, ["path:refunds", "path:taxes"])
    assert set(shown["sources"]) == {*first, *second, *third}
    assert (shown["serves"], [each["rating"] for each in shown["ratings"]]) == ({"mcp": 1}, ["cited"])
    assert memory.show(folded).replaced_by == kept
    assert [hit.id for hit in memory.search("decimals", kind="memory")] == [kept]


def test_the_users_memory_gains_evidence_and_keeps_its_words(agent, memory):
    users = memory.remember("Never mock the database").id
    episode, noted = finished(agent)
    agent.call("synthesize", episode=episode, decision="augment", ids=[users])
    assert (memory.show(users).origin, set(memory.show(users).sources)) == ("saved", {episode, noted})
    assert users not in memory.forget(noted, purge=False).ids


@pytest.mark.parametrize(
    ("decision", "ids", "text", "remedy"),
    [
        ("new", [], "", "takes `text`"),
        ("merge", ["agents"], "", "two or more"),
        ("merge", ["agents", "missing"], "Changed", "No record has the id"),
        ("merge", ["agents", "users"], "Changed", "the user's word"),
        ("augment", ["users"], "Changed", "the user's word"),
        ("augment", ["foreign"], "", "not to the episode's project"),
    ],
)
def test_a_refused_decision_changes_nothing(stack, agent, memory, decision, ids, text, remedy):
    with stack.client(f"{agent.project}x") as elsewhere:
        known = {
            "agents": agent.make("remember", text="The queue is called ibis"),
            "users": memory.remember("Never mock the database").id,
            "foreign": elsewhere.remember("Use tabs").id,
        }
    episode, before = finished(agent)[0], memory.list()
    named = [known.get(each, each) for each in ids]
    assert remedy in agent.call(
        "synthesize", episode=episode, decision=decision, ids=named, text=text, fails=True
    )
    assert memory.list() == before
    assert episode in agent.call("synthesis_context")
