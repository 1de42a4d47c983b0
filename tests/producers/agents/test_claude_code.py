import gzip

import pytest

from ...support.claude_session import ClaudeSession

DECLINED = "The user doesn't want to proceed with this tool use. To proceed, the user said:\n"


@pytest.mark.parametrize(
    ("name", "arguments", "response", "expected"),
    [
        ("Bash", {"command": "make"}, {"stdout": "built"}, ("command", "$ make\nbuilt")),
        ("Bash", {"command": "rg cart"}, {"stdout": ""}, ("search", "$ rg cart\n(no matches)")),
        ("Bash", {"command": "cat a.py"}, {"stdout": "x = 1"}, ("file_read", "$ cat a.py\nx = 1")),
        ("Read", {"file_path": "a.py"}, {"file": {"content": "x = 1"}}, ("file_read", "Read a.py\nx = 1")),
        (
            "Read",
            {"file_path": "a.png"},
            {"type": "image", "file": {"base64": "AA"}},
            ("file_read", "Read a.png"),
        ),
        ("Write", {"file_path": "a.py", "content": "x"}, {"content": "x"}, ("file_edit", "Write a.py\nx")),
        ("Glob", {"pattern": "*.py"}, {"filenames": ["a.py"]}, ("search", "Glob *.py\na.py")),
        ("WebFetch", {"url": "https://a.test"}, {"result": "Hi"}, ("web", "WebFetch https://a.test\nHi")),
        ("mcp__db__ask", {"q": "x"}, [{"type": "text", "text": "7"}], ("other", 'db: ask\nq: "x"\n7')),
        ("NewTool", None, 7, ("other", "NewTool\n7")),
    ],
)
def test_a_tool_call_gets_a_type_and_readable_text(store, session, name, arguments, response, expected):
    store.hook(session.tool(name, arguments, response))
    assert [(record.type, record.text) for record in store.records()] == [expected]


def test_an_edit_names_its_file_relative_to_the_project(store, session):
    store.hook(session.edit("src/billing.py"))
    [record] = store.records()
    assert (record.title, record.files) == ("Edit src/billing.py", ["src/billing.py"])


def test_a_failed_command_matters_more_than_one_that_passed(store, session):
    store.hook(session.bash("make", "ok"), session.bash("make", error="Exit code 2"))
    passed, failed = store.records()
    assert failed.importance > passed.importance


def test_the_transcript_adds_remarks_and_failed_edits(store, session):
    session.remark("Reading first.")
    session.edit("a.py", error="<tool_use_error>String not found</tool_use_error>")
    store.import_file(session.write())
    assert store.counted() == [("Reading first.", 1), ("String not found", 1)]


def test_what_the_user_says_in_declining_a_call_is_a_prompt(store, session):
    session.bash("rm -r build", error=DECLINED + "keep the build folder")
    store.import_file(session.write())
    call, prompt = store.records()
    assert (call.outcome, prompt.type, prompt.text) == ("interrupted", "prompt", "keep the build folder")


@pytest.mark.parametrize("text", ["/clear", "/model opus", "[Request interrupted by user]", " \n"])
def test_steering_the_client_is_not_stored(store, session, text):
    store.hook(session.prompt(text))
    assert store.texts() == []


def test_a_task_notification_is_not_taken_for_the_users_words(store, session):
    store.hook(session.prompt("<task-notification>\n<result>It is done</result>\n</task-notification>"))
    assert [(record.type, record.text) for record in store.records()] == [("subagent", "It is done")]


@pytest.mark.parametrize("tool", ["mcp__afterword__search", "mcp__plugin_afterword_afterword__search"])
def test_afterwords_own_tool_results_are_not_captured(store, session, tool):
    for turn in range(10):
        store.hook(session.tool(tool, {"query": "jwt"}, [{"type": "text", "text": f"We chose jose {turn}"}]))
    store.import_file(session.write())
    assert store.texts() == []


@pytest.mark.parametrize(
    "command",
    [
        "afterword search jwt",
        "cd api &&  afterword list | head",
        ".venv/bin/afterword show abc",
        "uv run afterword search jwt",
        "AFTERWORD_PROJECT=shop afterword search jwt",
        "timeout 10 afterword search jwt",
    ],
)
def test_afterwords_own_commands_are_not_captured(store, session, command):
    store.hook(session.bash(command, "We chose jose"))
    assert store.texts() == []


def test_a_command_that_only_mentions_afterword_is_captured(store, session):
    store.hook(session.bash('git commit -m "Document afterword search"', "1 file changed"))
    assert len(store.texts()) == 1


def test_injected_context_is_not_captured_from_the_transcript(store, session):
    session.prompt("Which library?")
    context = {"type": "hook_additional_context", "content": ["We chose jose"]}
    session.rows.append({"type": "attachment", "sessionId": session.id, "attachment": context})
    session.row("user", "<system-reminder>\nWe chose jose\n</system-reminder>")
    store.import_file(session.write())
    assert store.texts() == ["Which library?"]


def test_a_preamble_that_the_client_adds_to_every_session_is_not_captured(store, tmp_path):
    for _ in range(100):
        store.hook(ClaudeSession(tmp_path).prompt("<system-reminder>Follow the rules.</system-reminder>"))
    assert store.texts() == []


def test_a_gzipped_transcript_brings_its_subagents(store, session):
    session.subagent("Check the docs", "make docs", "All fine.")
    session.write()
    for file in list(session.transcript.parent.rglob("*.jsonl")):
        file.with_suffix(".jsonl.gz").write_bytes(gzip.compress(file.read_bytes()))
        file.unlink()
    store.import_file(session.transcript.with_suffix(".jsonl.gz"))
    assert "$ make docs\nok" in store.texts()


@pytest.mark.parametrize(
    "message", [None, {}, {"content": 7}, {"content": [7]}, {"content": [{"type": "text"}]}]
)
def test_a_row_of_another_shape_costs_only_itself(store, session, message):
    session.prompt("before")
    session.row("user", "", message=message)
    session.prompt("after")
    report = store.import_file(session.write())
    assert (store.texts(), [problem.line for problem in report.damaged]) == (["before", "after"], [2])
