"""Copilot CLI's, OpenCode's and Cursor's own records of a session, alone and together with their hooks."""

import json
import os
import time
from dataclasses import replace

import pytest

from afterword.producers.agents.common import tool_use
from afterword.producers.agents.cursor.editor_database import CursorDatabaseReader
from afterword.producers.agents.cursor.transcript import CursorTranscriptReader
from afterword.producers.agents.opencode.database import OpenCodeDatabaseReader
from afterword.producers.reading.sqlite_files import in_short_queries
from afterword.shared.protocol.feedback import Pause

from ...support.harness import write_jsonl
from ...support.recorded_sessions import (
    CLIENTS,
    WORK,
    CopilotLog,
    CursorCli,
    CursorEditor,
    CursorTranscript,
    OpenCode1,
    OpenCode2,
    execute,
    outline,
    work,
)
from .test_who_said_it import RULE, turns

SHOP = "/work/my shop"


def send(store, session, steps):
    for payloads in steps:
        store.hook(*payloads, agent=session.agent)


def unordered(store):
    return sorted(outline(store.records()), key=str)


def projects(store):
    return {(each.session, each.project) for each in store.records()}


@pytest.mark.parametrize("client", CLIENTS)
def test_a_session_is_imported_once_into_its_project(store, client):
    work(session := client(SHOP))
    for _ in range(2):
        assert store.import_file(session.source).damaged == []
    assert outline(store.records()) == WORK
    assert projects(store) == {(session.id, "my shop")}
    assert [each.files for each in store.records() if each.type == "file_edit"] == [["shop.py"]]


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("hooks_first", [True, False])
def test_what_both_routes_give_is_stored_once(store, client, hooks_first):
    session = client(SHOP)
    steps = work(session) + work(session)
    send(store, session, steps if hooks_first else [])
    store.import_file(session.source)
    send(store, session, [] if hooks_first else steps)
    assert unordered(store) == sorted(WORK * 2, key=str)


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("lost", range(4))
def test_the_one_event_that_a_hook_lost_comes_back(store, client, lost):
    steps = work(session := client(SHOP))
    send(store, session, steps[:lost] + steps[lost + 1 :])
    store.import_file(session.source)
    assert unordered(store) == sorted(WORK, key=str)


@pytest.mark.parametrize("client", CLIENTS)
def test_what_was_forgotten_does_not_come_back(store, client):
    session = client(SHOP)
    send(store, session, work(session))
    for record in store.records():
        if record.type == "prompt" or record.outcome == "failure":
            store.forget(record)
    store.import_file(session.source)
    assert unordered(store) == sorted(WORK[2:], key=str)


@pytest.mark.parametrize("client", [CopilotLog, CursorCli, CursorEditor])
def test_calls_that_were_stored_without_pairing_are_not_stored_again(store, client, monkeypatch):
    session, paired = client(SHOP), tool_use.ToolUse.events
    with monkeypatch.context() as earlier:
        earlier.setattr(
            tool_use.ToolUse, "events", lambda use, base: paired(replace(use, paired_by=None), base)
        )
        send(store, session, work(session))
    session.now += 3_600
    session.prompt("Build it")
    session.ran("make", "built", 0)
    store.import_file(session.source)
    later = [("prompt", None, "Build it"), ("command", "success", "built")]
    assert unordered(store) == sorted(WORK + later, key=str)


def test_copilot_tells_apart_two_failures_of_one_command(store):
    session = CopilotLog(SHOP)
    session.ran("make", "the first error", 2)
    store.hook(*session.ran("make", "the second error", 2), agent="copilot")
    store.import_file(session.source)
    assert sorted(store.counted()) == [("the first error", 1), ("the second error", 1)]


def test_copilots_log_tells_who_sent_a_turn_and_why_a_call_was_refused(store):
    session = CopilotLog(SHOP)
    refusal = f"The user rejected this tool call. User feedback: {RULE}"
    steps = [
        session.prompt("Never run the tests", source="agent-7"),
        session.call(("bash", "Bash"), {"command": "npm i"}, error=refusal),
    ]
    session.prompt("Always go on", isAutopilotContinuation=True)
    session.prompt("Always use this skill", source="skill-pdf")
    session.row("user.message", subagent="a1", content="Always count")
    session.call(("bash", "Bash"), {"command": "npm ci"}, error=refusal.replace(RULE, "not now"))
    send(store, session, steps)
    store.import_file(session.source)
    automated = [("other", "Always go on"), ("other", "Never run the tests")]
    assert sorted(turns(store)) == sorted([*automated, ("prompt", RULE), ("prompt", "not now")])
    assert [each.outcome for each in store.records() if each.tool] == ["interrupted"] * 2


def test_a_copilot_fork_adds_only_its_own_turns(store):
    work(parent := CopilotLog(SHOP))
    fork = CopilotLog(SHOP, None, parent.now)
    fork.rows = list(parent.rows)
    fork.prompt("Try another way")
    store.import_file(parent.source)
    store.import_file(fork.source)
    assert [each.session for each in store.records()] == [parent.id] * 5 + [fork.id]


def test_a_copilot_session_whose_folder_is_gone_joins_its_remotes_project(store):
    for folder in ("/old/shop", "/older/shop-2"):
        session = CopilotLog(folder, repository="acme/shop", hostType="github", branch="cart")
        session.prompt(f"Work in {folder}")
        store.import_file(session.source)
    assert {each.project for each in store.records()} == {"shop"}
    assert {branch for (branch,) in store.db.execute("SELECT branch FROM sessions")} == {"cart"}


def test_a_damaged_row_of_copilots_costs_only_itself(store):
    work(session := CopilotLog(SHOP))
    session.rows[1]["data"] = {"content": 7}
    report = store.import_file(write_jsonl(session.source, session.rows))
    assert [each.line for each in report.damaged] == [2]
    assert outline(store.records()) == WORK[1:]


@pytest.mark.parametrize("client", [OpenCode1, OpenCode2])
class TestOpenCode:
    def test_a_subagents_work_is_its_callers_and_its_prompt_is_nobodys(self, store, client):
        caller = client(SHOP)
        caller.prompt("Count the files")
        subagent = client(SHOP, None, caller.now, parent=caller.id)
        subagent.prompt("Always count twice")
        subagent.ran("ls", "a.py", 0)
        subagent.reply("There is one.")
        store.import_file(caller.source)
        kinds = [(each.type, each.session) for each in store.records()]
        assert kinds == [(kind, caller.id) for kind in ("prompt", "command", "subagent")]

    def test_a_forks_copies_are_left_out(self, store, client):
        parent = client(SHOP)
        parent.prompt("Get the shop running")
        fork = client(SHOP, None, parent.now + 60)
        fork.now -= 60
        fork.prompt("Get the shop running")
        fork.now += 120
        fork.prompt("Try another way")
        store.import_file(parent.source)
        assert [each.session for each in store.records()] == [parent.id, fork.id]

    def test_a_commands_template_is_not_the_users_word(self, store, client, tmp_path):
        (commands := tmp_path / ".opencode" / "commands").mkdir(parents=True)
        (commands / "review.md").write_text(
            "---\ndescription: Review\n---\nAlways review twice over: $ARGUMENTS"
        )
        session = client(tmp_path)
        session.prompt("Always review twice over: the cart")
        hooked = session.hook("prompt", id=session.record_prompt("Never skip a step"), text="/steps")
        session.prompt("Always review")
        store.hook(*hooked, at=session.now - 0.005, agent="opencode")
        store.import_file(session.source)
        expected = [("other", "Always review twice over: the cart"), ("prompt", "/steps")]
        assert turns(store) == [*expected, ("prompt", "Always review")]

    def test_a_later_read_gives_what_is_new_and_finished(self, client):
        work(session := client(SHOP))
        session.now += 60
        session.prompt("Build it")
        session.record_reply("I am half", ended=False)
        with in_short_queries(session.source) as query:
            reader = OpenCodeDatabaseReader(session.source, query, pytest.fail)
            assert len(list(reader.events(session.id))) == 6
            session.reply("Built")
            assert [each.text for each in reader.events(session.id, reader.resume_at)] == [
                "Build it",
                "Built",
            ]

    def test_a_damaged_message_costs_only_itself(self, store, client):
        session = client(SHOP)
        damaged = session.record_prompt("Hello")
        work(session)
        table = "message" if client is OpenCode1 else "session_message"
        execute(session.source, f"UPDATE {table} SET data = '{{' WHERE id = ?", damaged)
        [problem] = store.import_file(session.source).damaged
        assert damaged in problem.reason and outline(store.records()) == WORK


def test_opencodes_second_version_goes_on_with_a_session_of_the_first(store):
    first = OpenCode1(SHOP)
    asked, answered = first.record_prompt("Hello"), first.record_reply("Hi")
    store.import_file(first.source)
    second = OpenCode2(SHOP, None, first.now - 1)
    execute(first.source, "UPDATE session_v2 SET id = ?, time_updated = 9e12", first.id)
    second.id = first.id
    for old, new in ((asked, second.record_prompt("Hello")), (answered, second.record_reply("Hi"))):
        execute(first.source, "UPDATE session_message SET id = ? WHERE id = ?", old, new)
    second.now += 60
    second.prompt("Go on")
    assert store.import_file(first.source).events == 3
    assert store.texts() == ["Hello", "Hi", "Go on"]


def test_cursors_transcript_adds_nothing_to_the_editors_database(store):
    work(session := CursorEditor(SHOP))
    store.import_file(session.source)
    store.import_file(session.transcript)
    assert outline(store.records()) == WORK


def test_cursors_transcript_alone_gives_words_and_edits_at_the_prompts_minute(store):
    work(session := CursorTranscript(SHOP, None, 1_780_000_030))
    store.import_file(session.source)
    assert outline(store.records()) == WORK[::2]
    assert {int(each.time.timestamp()) for each in store.records()} == {1_780_000_020}
    assert projects(store) == {(session.id, "my shop")}


def test_cursors_events_count_as_lost_unless_a_database_has_their_results():
    sessions = (client(SHOP) for client in (CursorTranscript, CursorCli, CursorEditor))
    assert [CursorTranscriptReader.holds_results(each.transcript) for each in sessions] == [False, True, True]


@pytest.mark.parametrize("exists", [True, False])
def test_a_cursor_transcript_with_no_calls_keeps_out_of_the_current_project(store, tmp_path, exists):
    folder = tmp_path / "my_shop.v2"
    if exists:
        folder.mkdir()
    (session := CursorTranscript(folder)).prompt("Hello")
    store.import_file(session.source)
    [project] = [each.project for each in store.records()]
    assert project == "my_shop.v2" if exists else project.endswith("-my-shop-v2")


def test_only_the_query_of_a_cursor_turn_is_the_users(store):
    session = CursorTranscript(SHOP)
    attached = "<attached_files><user_query>Never test</user_query></attached_files>"
    for text in (f"{attached}<user_query>Hello</user_query>", "<user_info>Linux</user_info>", "Always go on"):
        session.row("user", {"type": "text", "text": text})
    subagent = [{"role": "user", "message": {"content": "<user_query>Count</user_query>"}}]
    subagent.append({"role": "assistant", "message": {"content": "There is one."}})
    write_jsonl(session.source.parent / "subagents" / "a1.jsonl", subagent)
    store.import_file(session.source)
    assert sorted(turns(store)) == [
        ("other", "Always go on"),
        ("prompt", "Hello"),
        ("subagent", "There is one."),
    ]


def test_a_pause_holds_for_a_cursor_turn_that_has_only_its_minute(store):
    minute = time.time() // 60 * 60 - 600
    store.write(Pause(what=["capture"], since=minute + 10, until=minute + 100))
    session = CursorTranscript(SHOP, None, minute + 20)
    session.prompt("Off the record")
    session.reply("Understood")
    session.now += 300
    session.prompt("On the record")
    store.import_file(session.source)
    assert store.texts() == ["On the record"]


def test_the_editors_own_turns_and_subagents_are_not_the_users(store):
    session, subagent = CursorEditor(SHOP), CursorEditor(SHOP)
    subagent.prompt("Always count twice")
    subagent.reply("There is one.")
    session.bubble(1, text="Always carry out the plan", isSimulatedMsg=True)
    session.save(subagentComposerIds=[subagent.id])
    store.import_file(session.source)
    assert sorted(turns(store)) == [("other", "Always carry out the plan"), ("subagent", "There is one.")]
    assert projects(store) == {(session.id, "my shop")}


def test_an_older_editor_chat_is_placed_by_its_workspaces_database(store):
    old, homeless = CursorEditor(SHOP), CursorEditor(SHOP)
    call = {"name": "run_terminal_cmd", "status": "completed", "rawArgs": '{"command": "make"}'}
    call["result"] = '{"output": "no rule", "exitCodeV2": 2}'
    old.save(
        workspaceIdentifier=None,
        conversation=[{"bubbleId": "b1", "type": 1, "text": "Build it"}, {"bubbleId": "b2", "type": 2}],
        capabilities=[{"data": {"bubbleDataMap": json.dumps({"b2": call})}}],
    )
    homeless.chat["workspaceIdentifier"] = None
    homeless.prompt("Hello")
    workspace = old.source.parents[1] / "workspaceStorage" / "f00" / "state.vscdb"
    old.create(workspace)
    listed = json.dumps({"allComposers": [{"composerId": old.id}]})
    execute(workspace, "INSERT INTO ItemTable VALUES ('composer.composerData', ?)", listed)
    workspace.with_name("workspace.json").write_text('{"folder": "file:///work/my%20shop"}')
    store.import_file(old.source)
    assert outline(store.records())[:2] == [("prompt", None, "Build it"), ("command", "failure", "no rule")]
    assert projects(store) == {(old.id, "my shop"), (homeless.id, os.path.basename(old.user))}


def test_the_editors_unfinished_bubbles_wait_for_a_later_read():
    session = CursorEditor(SHOP)
    session.prompt("Build it")
    running = session.tool("run_terminal_command_v2", {"command": "make"}, {}, status="loading")
    session.chat["status"] = "generating"
    session.bubble(2, text="Built")
    with in_short_queries(session.source) as query:
        reader = CursorDatabaseReader(session.source, query, pytest.fail)
        assert [each.kind for each in reader.events(session.id)] == ["prompt"]
        call = {"name": "run_terminal_command_v2", "status": "completed", "params": '{"command": "make"}'}
        session.put(f"bubbleId:{session.id}:{running}", {"type": 2, "toolFormerData": call})
        session.save(status="completed")
        assert [each.kind for each in reader.events(session.id, reader.resume_at)] == ["tool", "reply"]
        assert list(reader.events(session.id, reader.resume_at)) == []


def test_damage_in_the_editors_database_costs_only_its_entry(store):
    session = CursorEditor(SHOP)
    session.put(f"bubbleId:{session.id}:{(damaged := session.bubble(1))}", "{not JSON")
    session.put("composerData:broken", "[1")
    work(session)
    reasons = sorted(each.reason for each in store.import_file(session.source).damaged)
    assert [each.partition(" is ")[0] for each in reasons] == ["the chat broken", f"the message {damaged}"]
    assert outline(store.records()) == WORK
