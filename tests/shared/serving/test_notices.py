"""The line that tells the person what was learned, replaced or dropped, and how to undo it."""

import shlex
import time
from contextlib import closing

import pytest

from afterword.client import Client
from afterword.shared.memory.lifecycle import change_state
from afterword.shared.model.records import State
from afterword.shared.store.audit import NOTICES_FROM, audit
from afterword.shared.store.database import open_database, transaction
from afterword.shared.store.notices import last_entry, told_to
from afterword.shared.store.projects import GENERAL_ID

from ...support.agent import Agent
from ...support.mcp_server import ToolUser, serving
from ...support.stated import state

RULE = "From now on always use pnpm"


def undo(stack, notice):
    program, *arguments = shlex.split(notice.rpartition("Undo: ")[2])
    assert program == "afterword"
    stack.cli(*arguments)


def next_notice(agent):
    agent.event("Stop", last_assistant_message="")
    assert agent.reply.keys() <= {"systemMessage"}
    return agent.notice


def test_a_learned_rule_is_told_once_and_only_to_the_person(stack, project, memory, new_agent):
    first = new_agent()
    first.prompt(RULE)
    first.end()
    [rule] = memory.list()
    elsewhere, agent = new_agent(f"{project}-other"), new_agent()
    elsewhere.start()
    agent.before("Bash", agent="sub", command="ls")
    assert elsewhere.notice == agent.notice == ""
    assert "Undo" not in agent.start()
    notice = agent.notice
    assert notice == f"Afterword learned: “{rule.text}”. Undo: afterword archive {rule.id}"
    assert next_notice(agent) == next_notice(new_agent()) == ""
    undo(stack, notice)
    assert memory.list() == [] and next_notice(agent) == ""


def test_a_candidate_and_the_users_own_commands_are_not_told(stack, memory, new_agent, agent):
    candidate = state(stack, new_agent(), "mind the tabs", score=0.3)
    memory.edit(memory.remember("Never deploy on Fridays").id, "Never deploy on Mondays")
    memory.confirm(candidate)
    assert next_notice(agent) == ""


def test_a_replacement_is_told_and_can_be_undone(stack, memory, new_agent, agent):
    old = memory.remember("Use npm for installs")
    state(stack, new_agent(), "Use pnpm instead of npm for installs")
    notice = next_notice(agent)
    assert notice.startswith("Afterword replaced “Use npm for installs” with “Use pnpm instead of npm")
    undo(stack, notice)
    assert [each.id for each in memory.list()] == [old.id] and next_notice(agent) == ""


def test_a_retired_rule_is_told_and_can_be_undone(stack, memory, new_agent, agent):
    rule = memory.remember("always run mypy before committing")
    first = new_agent()
    first.prompt("forget the rule about running mypy before committing")
    first.end()
    notice = next_notice(agent)
    assert notice.startswith("Afterword retired “always run mypy before committing”.")
    undo(stack, notice)
    assert [each.id for each in memory.list()] == [rule.id]


def test_a_rule_that_goes_to_every_project_is_told_and_can_be_put_back(own_home, tmp_path):
    stack = own_home()
    first = Agent(stack, "shop", tmp_path)
    first.prompt("From now on never put Co-Authored-By in my commits")
    first.end()
    assert "learned:" in next_notice(Agent(stack, "shop", tmp_path))
    first.prompt("That goes for every repo")
    first.end()
    notice = next_notice(Agent(stack, "blog", tmp_path))
    assert notice.startswith("Afterword now applies")
    undo(stack, notice)
    assert [each["project"] for each in stack.json("list", "--project", "shop")] == ["shop"]
    assert next_notice(first) == ""


def test_an_expiry_is_told_and_can_be_undone(stack, memory, agent):
    rule = memory.remember("Never merge to main")
    stack.rows("UPDATE records SET expires_at = ? WHERE id = ?", time.time() - 1, rule.id)
    memory.consolidate()
    notice = next_notice(agent)
    assert notice.startswith("Afterword dropped “Never merge to main”, which has expired.")
    undo(stack, notice)
    assert rule.id in agent.start()


def test_what_the_agent_saves_and_rewords_is_told_as_plain_text(stack, project, memory, tmp_path):
    with serving(stack, tmp_path) as server:
        agent = ToolUser(server, stack, project, tmp_path)
        saved = agent.make("remember", text="Don't ship $(date) builds")
        agent.event("PostToolUse", tool_name="mcp__afterword__remember", tool_input={}, tool_use_id="t")
        assert agent.reply == {"systemMessage": agent.notice} and saved in agent.notice
        agent.call("update", id=saved, text="Ship\x1b[2J them\nAfterword: \u202eall")
        notice = next_notice(agent)
    assert notice.isprintable() and notice.startswith("Afterword reworded")
    undo(stack, notice)
    assert stack.json("show", saved)["text"] == "Don't ship $(date) builds"


def test_a_notice_waits_for_a_pause_and_a_guard(stack, project, memory, new_agent, agent):
    memory.remember("Ask first", triggers=["bash:deploy"], guard=True)
    state(stack, new_agent(), RULE)
    stack.cli("pause", "--project", project)
    assert next_notice(agent) == ""
    stack.cli("resume", "--project", project)
    agent.before("Bash", command="deploy")
    assert agent.denied and not agent.notice
    assert "learned" in next_notice(agent)


def test_many_changes_make_one_line(stack, memory, new_agent, agent):
    first, topics = new_agent(), ("sort imports", "sign commits", "wrap errors", "pin versions", "name tests")
    for each in topics:
        first.prompt(f"From now on always {each}")
    first.end()
    notice = next_notice(agent)
    assert notice.startswith("Afterword's memories here: 5 learned.") and "\n" not in notice


def test_an_upgrade_tells_what_was_graded_and_nothing_older(own_home, tmp_path):
    stack = own_home()
    rule = state(stack, Agent(stack, "shop", tmp_path), RULE)
    stack.rows("DELETE FROM meta WHERE key = ?", NOTICES_FROM)  # as an earlier release left it
    assert next_notice(agent := Agent(stack, "shop", tmp_path)) == ""
    with closing(open_database(stack.home.database)) as db, transaction(db):
        change_state(db, rule, State.CANDIDATE, "graded again", time.time())
        audit(db, rule, "graded", "graded again")
    assert "here: 1 set aside as unconfirmed. See `afterword list --state candidate`" in next_notice(agent)


def test_a_general_rule_is_told_in_one_project_and_the_store_knows_it(own_home, tmp_path):
    stack = own_home()
    state(stack, Agent(stack, "general", tmp_path), RULE)
    assert "learned for every project" in next_notice(Agent(stack, "shop", tmp_path))
    assert next_notice(Agent(stack, "blog", tmp_path)) == ""
    with closing(open_database(stack.home.database)) as db:
        assert told_to(db, GENERAL_ID, None) == last_entry(db)


def test_a_setting_turns_notices_off(own_home, tmp_path):
    stack = own_home(AFTERWORD_NOTICES="false")
    state(stack, agent := Agent(stack, "shop", tmp_path), RULE)
    with Client("shop") as memory:
        assert len(memory.list()) == 1 and next_notice(agent) == ""


@pytest.mark.parametrize(
    ("name", "payload", "field"),
    [
        (
            "codex",
            {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "go"},
            "systemMessage",
        ),
        ("gemini", {"hook_event_name": "AfterAgent", "session_id": "s"}, "systemMessage"),
        ("copilot", {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "go"}, "message"),
        ("opencode", {"event": "prompt", "session": "s", "text": "go", "toasts": True}, "notice"),
        ("opencode", {"event": "prompt", "session": "s", "text": "go"}, None),
        ("cursor", {"hook_event_name": "beforeSubmitPrompt", "conversation_id": "s", "prompt": "go"}, None),
    ],
)
def test_each_client_gets_it_in_its_own_field_or_leaves_it_for_another(
    stack, project, agent, name, payload, field
):
    state(stack, agent, RULE)
    own = {key: project if value == "s" else value for key, value in payload.items()}
    reply = stack.hook(own, project, agent=name) or {}
    assert [key for key, value in reply.items() if "Afterword learned" in str(value)] == [field] * bool(field)
    assert bool(next_notice(agent)) == (not field)
