"""The agent is told what its writes replace and bring back, and cannot reach a guard through its prompt."""

OLD, NEW = "Use port 8080 for the dev server", "Use port 9090 for the dev server"


def test_the_agent_is_told_what_was_replaced_and_what_is_back(agent, memory):
    old = agent.make("remember", text=OLD, triggers=["bash:npm run dev"])
    assert f'It replaces:\n- [{old}] "{OLD}"' in agent.call("remember", text=NEW)
    [new] = memory.list()
    assert new.triggers == ["bash:npm run dev"]
    assert f'Current again:\n- [{old}] "{OLD}"' in agent.call("forget", id=new.id)


def test_forgetting_the_prompt_of_a_pinned_rule_is_refused(stack, project, agent, memory):
    stack.import_conversation(project, ["Never deploy on Fridays."])
    memory.consolidate()
    rule = memory.pin(memory.list()[0].id)
    assert "only they can" in agent.call("forget", id=rule.sources[0], fails=True)
    assert memory.show(rule.sources[0]).text == memory.show(rule.id).text
