"""Pauses, and the settings that switch channels on or off."""

import pytest

from ...support.agent import Agent, ids_in

OPTIONS = {"RATING_SWEEP": 1, "LESSON_REMINDERS": 1, "INJECT_DIGEST": 1, "INJECT_AGAIN_AFTER_TURNS": 2}


@pytest.fixture
def opted_in(own_home):
    return own_home(**{f"AFTERWORD_{name}": value for name, value in (OPTIONS | {"INJECT_GUARD": 0}).items()})


def test_what_happens_during_a_pause_is_neither_captured_nor_imported(real_stack, project, tmp_path):
    stack, agent = real_stack, Agent(real_stack, project, tmp_path)
    with stack.client(project) as memory:
        memory.remember("Mind the gap", triggers=["bash:make"])
    stack.cli("pause", "--project", project, "--for", "2h")
    assert f"everything in {project}, until 20" in stack.cli("status", check=False).stdout
    agent.session.follow_the_clock()
    agent.prompt("A private errand")
    assert agent.before("Bash", command="make") == ""
    stack.cli("resume", "--project", project)
    agent.session.follow_the_clock()
    agent.prompt("Back to work")
    assert agent.before("Bash", command="make")
    stack.cli("import", agent.session.write(), "--project", project)
    assert stack.texts(project) == ["Back to work"]


def test_one_channel_is_paused_in_one_project(stack, memory, project, new_agent):
    memory.remember("Always use pnpm")
    memory.remember("Mind the gap", triggers=["bash:make"])
    stack.cli("pause", "--project", project, "--only", "start")
    stack.cli("pause", "--project", f"{project}-other")
    agent = new_agent()
    assert agent.start() == "" and "pnpm" not in agent.before("Bash", command="make")
    agent.prompt("Still captured")
    assert stack.texts(project) == ["Still captured"]
    assert "2h" in stack.cli("pause", "--for", "soon", check=False).stderr


def test_no_turn_is_spent_by_default(memory, agent):
    memory.remember("Always use pnpm")
    agent.start()
    agent.stack.drain()
    assert agent.bash("git commit -m x") == agent.event("Stop") == agent.event("PreCompact") == ""


def test_the_sweep_asks_once_for_ratings_and_a_commit_brings_one_reminder(opted_in, project, new_agent):
    with opted_in.client(project) as memory:
        rule = memory.remember("Always use pnpm")
    agent = new_agent(on=opted_in)
    assert agent.event("Stop") == ""
    agent.start()
    opted_in.settle()
    assert "save it" in agent.bash("git commit -m one") and agent.bash("git commit -m two") == ""
    assert rule.id in agent.event("Stop") and agent.reply["decision"] == "block"
    assert agent.event("Stop", stop_hook_active=True) == agent.event("Stop") == ""


def test_a_digest_a_repeat_after_turns_and_a_channel_that_is_off(opted_in, project, new_agent):
    with opted_in.client(project) as memory:
        saved = memory.remember("The build is slow", triggers=["bash:make"], guard=True)
    agent = new_agent(on=opted_in)
    assert ids_in(agent.start()) == [saved.id]
    for turn in ("first", "second"):
        assert agent.before("Bash", command="make") == ""
        agent.prompt(turn)
        opted_in.settle()
    assert ids_in(agent.before("Bash", command="make")) == [saved.id] and not agent.denied
