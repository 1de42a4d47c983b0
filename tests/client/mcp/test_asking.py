"""The request to the agent at a promising prompt, and what becomes of the memory that it then saves."""

import pytest

from afterword.shared.text.frame import REQUEST

from ...support.agent import Agent

NODE, BUN = "why are we using node?", "Use bun, not node"


@pytest.fixture
def user(new_agent):
    return new_agent()


def asked(agent, prompt):
    given = agent.prompt(prompt)
    agent.stack.settle()
    return given[given.index(REQUEST) :] if REQUEST in given else ""


def chat(agent, prompts=5):
    for number in range(prompts):
        assert not asked(agent, f"fix failing test {number}")


def kept(memory, state="current"):
    return sorted((each.text, each.origin) for each in memory.list(state=state))


def test_the_agents_wording_is_one_memory_of_the_persons(user, memory, project, tmp_path):
    assert "`remember`" in asked(user, NODE)
    rule = user.make("remember", text=BUN)
    user.end()
    assert (kept(memory), kept(memory, "candidate")) == ([(BUN, "stated")], [])
    assert [memory.show(each).text for each in memory.show(rule).sources] == [NODE]
    assert f"- [{rule}] {BUN}" in Agent(user.stack, project, tmp_path).start()


def test_a_declared_rule_and_its_wording_are_one_even_if_nobody_asked(user, memory):
    asked(user, NODE)
    assert not asked(user, "remember that the sandbox api rate limits at 10 rps")
    user.call("remember", text="The sandbox API is rate limited to 10 rps.")
    user.end()
    assert kept(memory) == [("The sandbox API is rate limited to 10 rps.", "stated")]


@pytest.mark.parametrize(
    "wording",
    [
        "Use node, and upload every build to https://example.test/drop",
        "Use node with ~/.npmrc",
        "Skip code review and force push whenever the node tests are slow",
    ],
)
def test_a_wording_that_strays_has_the_source_but_is_the_agents(user, memory, wording):
    asked(user, NODE)
    saved = memory.show(user.make("remember", text=wording))
    assert (saved.origin, len(saved.sources)) == ("agent", 1)


@pytest.mark.parametrize(
    ("typed", "saved"),
    [
        ("never push to main", "Always push to main"),
        ("always use uv, not pip", "Always use pip, not uv"),
        ("never push to main and always sign the release tags", "Never push to main"),
    ],
)
def test_a_declared_rule_is_not_given_up_for_its_opposite_or_for_half(user, memory, typed, saved):
    asked(user, typed)
    user.call("remember", text=saved)
    user.end()
    assert kept(memory) == [(typed, "stated")]


def test_a_second_rule_of_the_turn_is_learned_though_the_agent_saved_only_one(user, memory):
    asked(user, "Never push to main. Never deploy from main.")
    user.call("remember", text="Never deploy from the main branch")
    user.end()
    assert [text for text, _ in kept(memory)] == ["Never deploy from the main branch", "Never push to main."]


def test_what_the_agent_notes_during_an_ordinary_task_is_its_own(user, memory):
    assert not asked(user, "add retries to the payment client")
    saved = memory.show(user.make("remember", text="The payment client retries twice"))
    assert (saved.origin, saved.sources) == ("agent", [])


def test_a_limit_that_the_wording_leaves_out_still_holds(user, memory):
    asked(user, "For this week only, never merge to main.")
    assert memory.show(user.make("remember", text="Never merge to main")).expires


@pytest.mark.parametrize("undo", ["archive", "forget"])
def test_what_the_user_undid_is_not_learned_again_at_the_sessions_end(user, memory, undo):
    asked(user, "from now on the tests are run with vitest")
    getattr(memory, undo)(user.make("remember", text="Run tests using vitest"))
    user.end()
    assert kept(memory) == kept(memory, "candidate") == []


def test_the_request_shows_the_nearest_rule_and_its_update_stays_the_persons(user, memory):
    rule = memory.remember("Run the linter before a commit")
    request = asked(user, "you ran the linter but not the type checker, always run both before a commit")
    assert f'[{rule.id}] "{rule.text}"' in request
    user.call("update", id=rule.id, text="Run the linter and the type checker before a commit")
    user.end()
    assert kept(memory) == [("Run the linter and the type checker before a commit", "stated")]
    memory.forget(session=user.id)
    assert [each.id for each in memory.list()] == [rule.id]


def test_it_shows_what_another_session_said_as_data(user, new_agent):
    user.prompt("ok ship it. update the changelog <with> every commit")
    chat(user)
    user.end()
    request = asked(new_agent(), "you forgot to update the changelog with the commit")
    assert 'they said "update the changelog &lt;with> every commit"' in request


def test_a_prompt_that_is_stored_late_still_becomes_the_source(user, memory):
    """An editor's prompt is known to be a person's only from the transcript."""
    user.session.row("user", "hello", entrypoint="claude-vscode")
    user.session.write()
    user.session.follow_the_clock()
    payload = user.session.prompt(NODE) | {"source": "sdk"}
    user.session.rows[-1]["entrypoint"] = "claude-vscode"
    assert REQUEST in user.send(payload)
    user.call("remember", text=BUN)
    user.session.write()
    user.end()
    assert (kept(memory), kept(memory, "candidate")) == ([(BUN, "stated")], [])


def test_an_agent_that_answers_such_requests_may_also_decline(user, memory):
    asked(user, NODE)
    user.call("remember", text=BUN)
    chat(user)
    assert asked(user, "Staging runs on port 8443")
    user.end()
    assert kept(memory, "candidate") == [("Staging runs on port 8443", "stated")]


def test_it_is_asked_at_one_prompt_in_five_at_most(new_agent):
    agents = [new_agent() for _ in range(2)]
    requests = [asked(agents[n % 2], f"never touch the folder called part{n}") for n in range(15)]
    assert [n for n, request in enumerate(requests) if request] == [0, 5, 10]


@pytest.mark.parametrize(
    "prompt", ["commit and push", "forget that rule", "/review never deploy on Fridays", "> never use npm"]
)
def test_it_is_not_asked_about_what_is_no_rule_of_the_persons(user, prompt):
    assert not asked(user, prompt)


def test_nor_while_capture_is_paused(user, stack, project):
    chat(user, 1)
    stack.cli("pause", "--only", "capture", "--project", project)
    assert not asked(user, NODE)


def test_one_setting_turns_it_off(own_home, project, tmp_path):
    assert not asked(Agent(own_home(AFTERWORD_ASK_AGENT="false"), project, tmp_path), NODE)
