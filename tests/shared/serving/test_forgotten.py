"""A forgotten rule is never injected again."""

import pytest

RULE = "Never deploy the quibblefrotz service on Fridays."
ABOUT_IT = "Is it fine to deploy the quibblefrotz service on Fridays after fixing rounding in billing.py?"


def told(agent):
    return agent.start() + agent.prompt(ABOUT_IT)


@pytest.mark.parametrize(
    "purge", [False, pytest.param(True, marks=pytest.mark.full)], ids=["forget", "purge"]
)
def test_no_start_or_prompt_quotes_a_forgotten_rule(stack, project, memory, new_agent, purge):
    stack.drain()
    first = new_agent()
    first.prompt(f"Fix the rounding in billing.py. {RULE}")
    first.send(first.session.reply("The rounding is fixed. I will not do quibblefrotz deploys on Fridays."))
    first.end()
    [rule] = [each for each in memory.list() if each.text == RULE]
    assert "quibblefrotz" in new_agent().start()

    memory.forget(rule.id, purge=purge)
    stack.drain()
    assert "rounding" in (start := new_agent().start()) and "quibblefrotz" not in start
    assert not any("quibblefrotz" in hit.text for hit in memory.search(RULE))

    # The agent still has the rule in its context, and its session is not learned from again yet.
    first.start("resume")
    first.prompt("What must I know before I deploy the fix for rounding in billing.py?")
    first.send(first.session.reply(f"The fix for rounding in billing.py is ready. {RULE}"))
    stack.drain()
    asker = new_agent()
    later = asker.prompt("What must I know before I deploy the fix for rounding in billing.py?")
    assert "rounding" in later and "quibblefrotz" not in later

    stack.cli("import", first.session.write(), "--project", project)
    stack.cli("reindex")
    memory.consolidate()
    stack.drain()
    assert "quibblefrotz" not in told(new_agent())


def test_a_guard_stops_the_call_in_its_new_wording_and_in_the_old_once_that_is_forgotten(memory, new_agent):
    memory.remember("Use port 8080 for the dev server", triggers=["bash:npm run dev"], guard=True)
    new = memory.remember("Use port 9090 for the dev server")
    agent = new_agent()
    assert "9090" in agent.before("Bash", command="npm run dev") and agent.denied
    memory.forget(new.id)
    assert "8080" in agent.before("Bash", command="npm run dev") and agent.denied
