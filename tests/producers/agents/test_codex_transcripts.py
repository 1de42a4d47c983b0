import json

import pytest

from afterword.producers.reading.unpacking import zstd
from afterword.shared.text.frame import framed

from ...support.codex_session import CodexSession
from ...support.harness import write_jsonl

PATCH = """*** Begin Patch
*** Update File: /work/shop/cart.py
@@ def total():
 rate = 2
-return 0
+return rate
*** Add File: notes.md
+Totals use the rate.
*** Delete File: old.py
*** End Patch"""
RUNNING = "running with session ID 7"
SCRIPT_FAILED = "Script failed\nWall time 0.1 seconds\nOutput:\n\nScript error:\n"


@pytest.fixture
def codex(tmp_path):
    return CodexSession(tmp_path / "sessions")


def imported(store, *sessions):
    for session in sessions:
        report = store.import_file(session.write())
        assert (report.damaged, report.skipped) == ([], [])
    return store.records()


def test_only_the_dialogue_and_the_work_are_kept(store, codex):
    codex.message("developer", "Sandbox rules")
    codex.message("user", "# AGENTS.md instructions for /work/shop\n\nUse tabs")
    codex.prompt("# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nFix it")
    codex.row("response_item", type="reasoning", summary=[{"text": "Hmm"}])
    codex.call("get_goal", {}, "No goal")
    codex.call("search", {"query": "cart"}, "A memory", namespace="mcp__afterword__")
    codex.run("afterword search cart", "A memory")
    codex.reply("Fixed")
    assert [record.text for record in imported(store, codex, codex)] == ["Fix it", "Fixed"]


@pytest.mark.parametrize(
    ("name", "arguments", "answer"),
    [
        ("shell", {"command": ["bash", "-lc", "make"]}, '{"output": "boom", "metadata": {"exit_code": 2}}'),
        ("shell_command", {"command": "make"}, "Exit code: 2\nWall time: 1 seconds\nOutput:\nboom"),
        (
            "exec_command",
            {"cmd": "make"},
            "Command: /bin/zsh -lc make\nChunk ID: 1\nProcess exited with code 2\nOutput:\nboom",
        ),
        (
            "exec",
            'text(await tools.exec_command({cmd: "make"}))',
            [
                {"text": "Script completed\nWall time 1 seconds\nOutput:\n"},
                {"text": '{"exit_code":2,"output":"boom"}'},
            ],
        ),
    ],
)
def test_a_command_loses_its_wrapping_and_keeps_its_status(store, codex, name, arguments, answer):
    codex.call(name, arguments, answer)
    [record] = imported(store, codex)
    assert (record.text, record.outcome) == ("$ make\nExit code 2\nboom", "failure")


def test_a_search_without_a_match_has_not_failed(store, codex):
    codex.run("rg okapi", "", "exited with code 1")
    assert [record.outcome for record in imported(store, codex)] == ["success"]


def test_a_polled_command_ends_up_with_its_final_result(store, codex):
    call_id = codex.run("make", "one\n", RUNNING)
    imported(store, codex)
    codex.poll(7, "two\n", RUNNING)
    codex.poll(7, "three\n", "exited with code 1")
    [record] = imported(store, codex)
    assert (record.ref, record.text) == (call_id, "$ make\nExit code 1\none\ntwo\nthree")


def test_a_command_left_running_is_stored_where_it_was_last_heard(store, codex):
    codex.run("make serve", "listening", RUNNING)
    codex.reply("It is up")
    assert [record.text.splitlines()[-1] for record in imported(store, codex)] == ["listening", "It is up"]


def test_a_patch_is_an_edit_for_each_file(store, codex):
    codex.call("apply_patch", PATCH, json.dumps({"output": "Success.", "metadata": {"exit_code": 0}}))
    assert [(record.type, record.text) for record in imported(store, codex)] == [
        ("file_edit", "apply_patch cart.py\n rate = 2\n-return 0\n+return rate"),
        ("file_edit", "apply_patch notes.md\nTotals use the rate."),
        ("file_edit", "apply_patch delete old.py"),
    ]


def test_a_refused_patch_is_one_failure(store, codex):
    codex.call("apply_patch", PATCH, "apply_patch verification failed: no such lines")
    assert [(record.outcome, len(record.files)) for record in imported(store, codex)] == [("failure", 3)]


def test_a_scripts_calls_come_from_the_clients_own_account(store, codex):
    script = codex.ask("exec", 'await tools.exec_command({cmd: "make"})')
    for item in (
        {"type": "CommandExecution", "command": ["sh", "-c", "make"], "exit_code": 0, "stdout": "built"},
        {
            "type": "FileChange",
            "changes": {"a.py": {"type": "update", "unified_diff": "@@ -1 +1 @@\n-x\n+y"}},
        },
        {"type": "McpToolCall", "server": "wiki", "tool": "read", "result": {"content": [{"text": "page"}]}},
    ):
        codex.row("event_msg", type="item_completed", item=item | {"id": f"exec-{item['type']}"})
    codex.answer(script, "Script completed\nOutput:\nbuilt")
    texts = [record.text for record in imported(store, codex)]
    assert texts == ["$ make\nbuilt", "apply_patch a.py\n-x\n+y", "wiki: read\npage"]


@pytest.mark.parametrize("order", ["parent fork", "fork parent", "fork"])
def test_a_forks_copied_history_is_its_parents_and_is_stored_once(store, codex, order):
    codex.prompt("First")
    codex.run("make", "built")
    codex.reply("Done")
    fork = codex.fork()
    fork.prompt("First")
    records = imported(store, *({"parent": codex, "fork": fork}[name] for name in order.split()))
    assert [(record.session, record.text) for record in records] == [
        *((codex.id, text) for text in ("First", "$ make\nbuilt", "Done")),
        (fork.id, "First"),
    ]


def test_a_review_is_a_subagents_report_in_words(store, tmp_path):
    review = CodexSession(tmp_path, source={"subagent": "review"}, parent_thread_id="parent")
    review.prompt("Always review carefully")
    review.reply(json.dumps({"overall_explanation": "It leaks.", "findings": [{"title": "Close it"}]}))
    [record] = imported(store, review)
    assert (record.session, record.type, record.text) == ("parent", "subagent", "It leaks.\n\nClose it")


def test_the_oldest_layout_is_read(store, codex):
    codex.message("user", "<environment_context>\n<cwd>/work/shop</cwd>\n</environment_context>")
    codex.message("user", "Hello")
    codex.message("assistant", "Hi")
    header = {"id": "old", "timestamp": "2025-08-01T10:00:00Z", "instructions": None}
    store.import_file(write_jsonl(codex.path, [header, *(row["payload"] for row in codex.rows[1:])]))
    assert [(r.project, r.session, r.text) for r in store.records()] == [
        ("shop", "old", "Hello"),
        ("shop", "old", "Hi"),
    ]


def test_a_compressed_rollout_is_read_and_a_damaged_row_costs_only_itself(store, codex, tmp_path):
    codex.row("response_item", type="message")
    codex.prompt("Hello")
    (tmp_path / "rollout.jsonl.zst").write_bytes(zstd.compress(codex.write().read_bytes()))
    codex.path.unlink()
    assert [problem.line for problem in store.import_file(tmp_path).damaged] == [2]
    assert store.texts() == ["Hello"]


@pytest.mark.parametrize("in_script", [False, True])
def test_a_call_that_a_hook_stopped_is_no_success_and_a_guards_is_left_out(store, codex, in_script):
    for command, reason in (("make a", "Not here"), ("make b", framed(["Run the tests first"]))):
        refusal = f"Command blocked by PreToolUse hook: {reason}"
        if in_script:
            codex.call("exec", f'await tools.exec_command({{cmd: "{command}"}})', SCRIPT_FAILED + refusal)
        else:
            codex.call("exec_command", {"cmd": command}, refusal)
    assert [(each.command, each.outcome) for each in imported(store, codex)] == [("make a", "interrupted")]


def test_a_patch_that_fails_in_a_script_is_a_failed_edit(store, codex):
    error = f"{SCRIPT_FAILED}apply_patch verification failed: Failed to find expected lines"
    codex.call("exec", f"await tools.apply_patch({json.dumps(PATCH)})", error)
    [edit] = imported(store, codex)
    assert (edit.outcome, list(edit.files)) == ("failure", ["cart.py", "notes.md", "old.py"])


def test_a_compactions_summary_is_not_also_a_reply(store, codex):
    codex.message("assistant", "So far: totals")
    codex.rows[-1]["metadata"] = {"compaction_output": True}
    codex.reply("Done")
    assert [each.text for each in imported(store, codex)] == ["Done"]


def test_an_encrypted_task_is_stored_by_its_name(store, codex):
    codex.call("spawn_agent", {"task_name": "count_files", "message": "gAAAAABscrambled"}, "{}")
    [task] = imported(store, codex)
    assert "count_files" in task.text and "scrambled" not in task.text
