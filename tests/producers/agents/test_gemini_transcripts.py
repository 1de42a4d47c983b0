import hashlib
import json

import pytest

from afterword.producers.agents.gemini.tools import tool_calls
from afterword.shared.model.errors import InvalidInput
from afterword.shared.text.frame import framed

from ...support.gemini_session import HEADER, call, message
from ...support.harness import write_jsonl

EDIT = call("replace", {"file_path": "/work/shop/src/a.py", "old_string": "x", "new_string": "y"}, "Done")


@pytest.fixture
def chat(tmp_path):
    return tmp_path / "tmp" / "slug" / "chats" / "session-2026-05-01T10-00-5a1e2d3c.jsonl"


def test_a_whole_file_chat_and_its_continuation_in_lines_are_stored_once(store, chat):
    messages = [message(1, "user", "Hello"), message(2, "info", "Update!"), message(3, "gemini", "Hi")]
    write_jsonl(chat, [HEADER, *messages, message(4, "user", [{"text": "More"}])])
    chat.with_suffix(".json").write_text(json.dumps(HEADER | {"messages": messages}, indent=2))
    (chat.parents[1] / "logs.json").write_text("[]")
    report = store.import_file(chat.parents[2])
    assert (report.files, report.damaged, report.skipped) == (2, [], [])
    assert store.texts() == ["Hello", "Hi", "More"]


def test_later_rows_complete_earlier_ones_and_take_nothing_back(store, chat):
    read = call("read_file", {"file_path": "a.py"}, "x = 1")
    rows = [HEADER, message(1, "gemini", "", read | {"status": "executing", "result": None})]
    store.import_file(write_jsonl(chat, rows))
    masked = {"$patch": {"id": "m1", "toolCalls": [call("read_file", {}, "[masked]")]}}
    store.import_file(
        write_jsonl(chat, [*rows, message(1, "gemini", "Look", read), masked, {"$rewindTo": "m1"}])
    )
    assert store.texts() == ["Look", "read_file a.py\nx = 1"]


def test_what_the_client_adds_is_left_out(store, chat):
    rows = [
        {"$set": {"messages": [message(1, "user", "<session_context>Tree</session_context>")]}},
        message(2, "user", [{"text": "Fix @a.py"}, {"text": "--- Content from referenced files ---\nx"}]),
        message(3, "user", [{"text": "Go on"}, {"text": "<hook_context>A memory</hook_context>"}]),
        message(4, "user", "/model"),
        message(
            5, "gemini", "", call("mcp_afterword_search", {}, "A memory"), call("update_topic", {}, "ok")
        ),
    ]
    store.import_file(write_jsonl(chat, [HEADER, *rows]))
    assert store.texts() == ["Fix @a.py", "Go on"]


@pytest.mark.parametrize(
    ("answer", "outcome", "output"),
    [
        ("Output: (empty)\nProcess Group PGID: 4", "success", ""),
        (
            "<untrusted_context>\nOutput: boom\nExit Code: 2\n</untrusted_context>",
            "failure",
            "Exit code 2\nboom",
        ),
        (
            "Command: make\nDirectory: (root)\nOutput: Exit Code: 9\nError: (none)\nExit Code: 0\nSignal: 0",
            "success",
            "Exit Code: 9",
        ),
        ("Command was cancelled by user.", "interrupted", "Command was cancelled by user."),
    ],
)
def test_a_command_loses_its_envelope_and_keeps_its_status(answer, outcome, output):
    [made] = tool_calls("run_shell_command", {"command": "make"}, answer)
    assert (made.common, made.subject, made.outcome, made.output) == ("Bash", "make", outcome, output)


@pytest.mark.parametrize("clue", ["marker", "registry", "hash"])
def test_the_project_is_found(store, chat, clue):
    digest = hashlib.sha256(b"/work/shop" if clue == "hash" else b"").hexdigest()
    write_jsonl(chat, [HEADER | {"projectHash": digest}, message(1, "gemini", "", EDIT)])
    if clue == "marker":
        (chat.parents[1] / ".project_root").write_text("/work/shop")
    if clue == "registry":
        (chat.parents[3] / "projects.json").write_text(json.dumps({"projects": {"/work/shop": "slug"}}))
    store.import_file(chat)
    assert [(record.project, record.text) for record in store.records()] == [
        ("shop", "replace src/a.py\n-x\n+y")
    ]


def test_a_subagents_chat_joins_its_parents_session(store, chat):
    header = HEADER | {"sessionId": "child", "kind": "subagent"}
    rows = [header, message(2, "user", "Explore"), message(3, "gemini", "Found it")]
    write_jsonl(chat.parent / HEADER["sessionId"] / "child.jsonl", rows)
    store.import_file(write_jsonl(chat, [HEADER, message(1, "user", "Hello")]))
    assert [(r.session, r.type) for r in store.records()] == [
        (HEADER["sessionId"], t) for t in ("prompt", "subagent")
    ]


def test_a_damaged_whole_file_chat_is_refused_with_the_line_at_fault(store, tmp_path):
    (tmp_path / "chat.json").write_text('{\n  "sessionId": "s",\n  "messages": [,]\n}')
    with pytest.raises(InvalidInput, match=r"not valid JSON \(Expecting value, line 3\)"):
        store.import_file(tmp_path / "chat.json")


def test_a_summary_without_its_tags_is_not_taken_for_the_users_words(store, chat):
    thanks = message(3, "gemini", [{"text": "Got it. Thanks for the additional context!"}])
    store.import_file(
        write_jsonl(
            chat, [HEADER, message(1, "user", "Hello"), message(2, "user", "Always use tabs"), thanks]
        )
    )
    assert [each.type for each in store.records()] == ["prompt", "other"]


def test_a_call_that_a_hook_stopped_is_no_failure_and_a_guards_is_left_out():
    def stopped(reason):
        return tool_calls("run_shell_command", {}, f"Tool execution blocked: {reason}", failed=True)

    assert [each.outcome for each in stopped("Not here")] == ["interrupted"]
    assert stopped(framed(["Run the tests first"])) == []
