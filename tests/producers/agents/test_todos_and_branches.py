"""Each agent's to-do list is stored in one form, and a transcript tells its session's branch."""

import pytest

from afterword.producers.agents.codex.tools import Result
from afterword.producers.agents.codex.tools import tool_calls as codex_calls
from afterword.producers.agents.gemini.tools import tool_calls as gemini_calls
from afterword.shared.model.hook_calls import DETACHED
from afterword.shared.store.sessions import sessions_called
from afterword.shared.text.todos import list_after

from ...support.codex_session import CodexSession


def entries(key):
    return [{key: "Write the rows", "status": "completed"}, {key: "Quote the\nmemos", "status": "pending"}]


def open_todos(store):
    texts = (each.text for each in sorted(store.records(), key=lambda each: each.time))
    return [each.words for each in list_after(texts) if each.is_open]


@pytest.mark.parametrize(
    "calls",
    [
        codex_calls("update_plan", {"plan": entries("step")}, Result("Plan updated")),
        gemini_calls("write_todos", {"todos": entries("description")}, "ok"),
    ],
    ids=["codex", "gemini"],
)
def test_an_agents_list_has_each_to_do_with_its_state(calls):
    told = [(call.common, call.arguments, call.output) for call in calls]
    assert told == [("TodoWrite", "- [x] Write the rows\n- [ ] Quote the memos", "")]


def test_copilots_checklist(store):
    checklist = {"todos": "- [x] Write the rows\r\n- [ ] Quote the memos\r\n"}
    call = {"hook_event_name": "PostToolUse", "tool_name": "update_todo", "tool_input": checklist}
    store.hook(call | {"session_id": "s", "cwd": "/shop", "timestamp": "1"}, agent="copilot")
    assert open_todos(store) == ["Quote the memos"]


@pytest.mark.parametrize(
    ("query", "left"),
    [
        ("SELECT * FROM todos", ["Write the rows", "Quote (the) memos; it's due"]),
        ("update todos set status = 'done' where id = 'rows';", ["Quote (the) memos; it's due"]),
        (
            "UPDATE todos SET status='in_progress', title='Quote' WHERE id IN ('memos')",
            ["Write the rows", "Quote"],
        ),
        ("-- no need\nDELETE FROM todos WHERE id = 'memos'", ["Write the rows"]),
        ("UPDATE todos SET status = 'done' WHERE id LIKE 'r%'", []),
        ("DELETE FROM todos; INSERT INTO todos (id, title) VALUES ('a', 'Begin again')", ["Begin again"]),
    ],
)
def test_copilots_table_of_to_dos(store, query, left):
    insert = """INSERT INTO todos (id, title, description) VALUES
        ('rows', 'Write the rows', NULL), ('memos', 'Quote (the) memos; it''s due', 'With "", always');
        INSERT INTO todo_deps (todo_id, depends_on) VALUES ('memos', 'rows')"""
    call = {"hook_event_name": "PostToolUse", "tool_name": "sql", "session_id": "s", "cwd": "/shop"}
    for at, each in enumerate((insert, query), 1):
        store.hook(call | {"tool_input": {"query": each}, "timestamp": str(at)}, at=at, agent="copilot")
    assert open_todos(store) == left


def test_cursor_merges_a_change_into_its_list(store):
    call = {"hook_event_name": "postToolUse", "conversation_id": "s", "tool_name": "TodoWrite"}
    todos = [{"id": "rows", "content": "Write the rows"}, {"id": "memos", "content": "Quote the memos"}]
    change = {"merge": True, "todos": [{"id": "rows", "status": "completed"}]}
    for at, given in enumerate(({"merge": False, "todos": todos}, change), 1):
        store.hook(call | {"tool_use_id": str(at), "tool_input": given}, at=at, agent="cursor")
    assert open_todos(store) == ["Quote the memos"]


@pytest.mark.parametrize("todos", [None, 3, "nothing", [3, {"content": None}], {"a": 1}])
def test_a_list_of_another_shape_has_no_to_dos(store, session, todos):
    store.hook(session.tool("TodoWrite", {"todos": todos}))
    assert store.texts() == ["To-do list"]


def test_claude_codes_transcript_gives_the_last_branch(store, session):
    session.row("user", "Add the export", gitBranch="main")
    session.row("assistant", "It is added.", gitBranch="export")
    store.import_file(session.write())
    assert sessions_called(store.db, None, session.id)[0].branch == "export"


@pytest.mark.parametrize(
    ("header", "command", "output", "branch"),
    [
        ({"branch": "main"}, "ls", "Switched to branch 'export'", "main"),
        ({"commit_hash": "0" * 40}, "ls", "", DETACHED),
        ({"branch": "main"}, "git switch -c export", "Switched to a new branch 'export'", "export"),
        ({"branch": "main"}, "git commit -m a", "[export 1a2b3c4] a", "export"),
        ({"branch": "main"}, "cd ../other && git switch export", "Switched to branch 'export'", "main"),
    ],
)
def test_a_rollout_gives_its_first_branch_and_those_it_switches_to(
    store, tmp_path, header, command, output, branch
):
    codex = CodexSession(tmp_path, git=header)
    codex.prompt("Add the export")
    codex.run(command, output)
    codex.reply("It is added.")
    store.import_file(codex.write())
    assert sessions_called(store.db, None, codex.id)[0].branch == branch
