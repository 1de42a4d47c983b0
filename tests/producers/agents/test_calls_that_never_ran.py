"""A call that was skipped or refused is no failure, in any agent."""

import json

import pytest

from afterword.producers.agents.codex import tools
from afterword.producers.agents.copilot.agent import Copilot
from afterword.producers.agents.gemini import tools as gemini_tools
from afterword.shared.learning.fixes import fixes_in
from afterword.shared.model.events import Event, EventKind, Route
from afterword.shared.text.frame import framed

from ...support.claude_session import ClaudeSession

PATCH = "*** Begin Patch\n*** Add File: a.py\n+a = 1\n*** End Patch"


def outcomes(calls):
    return [call.outcome for call in calls]


@pytest.mark.parametrize(
    ("error", "marks", "stored"),
    [
        ("<tool_use_error>Sibling tool call errored</tool_use_error>", {}, []),
        ("<tool_use_error>Cancelled: parallel tool call Bash(ls) errored</tool_use_error>", {}, []),
        ("[Tool call skipped: the turn paused before this call ran.]", {}, []),
        ("<tool_use_error>InputValidationError: Bash failed</tool_use_error>", {}, []),
        (f"PreToolUse:Bash hook error: {framed(['Ask first'])}", {"toolDenialKind": "permission-rule"}, []),
        (framed(["Ask first"]), {}, []),
        ("PreToolUse:Bash hook error: [./check.sh]: error: no rule", {}, ["interrupted"]),
        ("error: a hook's own words", {"toolDenialKind": "user-rejected"}, ["interrupted"]),
        ("error: a rule's own words", {"permissionDecision": {"decision": "reject"}}, ["interrupted"]),
        ("Permission to use Bash with command make test has been denied.", {}, ["interrupted"]),
        ("Permission for this action was denied by the classifier.", {}, ["interrupted"]),
        ("Claude requested permissions to use Bash, but you haven't granted it yet.", {}, ["interrupted"]),
        ("The user doesn't want to take this action right now.", {}, ["interrupted"]),
        ("[Request interrupted by user for tool use]", {}, ["interrupted"]),
        ("<tool_use_error>Blocked: sleep 60 followed by: make</tool_use_error>", {}, ["interrupted"]),
    ],
)
def test_claude_code(store, tmp_path, error, marks, stored):
    session = ClaudeSession(tmp_path)
    session.bash("make test", error=error)
    session.rows[-1] |= marks
    session.bash("pip install pytest", "Installed")
    session.bash("make test", "1 passed")
    store.import_file(session.write())
    assert outcomes(store.records()) == [*stored, "success", "success"]
    assert not fixes_in(store.records())


def test_what_ran_is_a_failure_whatever_it_printed(store, tmp_path):
    session = ClaudeSession(tmp_path)
    session.bash("./deploy", error=f"Exit code 1\nPermission to use the bucket was denied\n{framed(['x'])}")
    session.rows[-1] |= {"toolDenialKind": "permission-rule"}
    session.edit("a.py", error="<tool_use_error>String to replace not found in file.</tool_use_error>")
    store.import_file(session.write())
    assert outcomes(store.records()) == ["failure", "failure"]


@pytest.mark.parametrize(
    ("name", "arguments", "answer"),
    [
        ("exec_command", {"cmd": "make"}, "exec command rejected by user"),
        ("exec_command", {"cmd": "make"}, 'exec_command failed: CreateProcess { "Rejected(\\"by user\\")" }'),
        ("shell", {"command": "make"}, "`make` rejected: blocked by policy"),
        ("shell", {"command": "make"}, "approval policy is Never; reject command"),
        ("shell", "{", "failed to parse function arguments: EOF"),
        ("apply_patch", PATCH, "patch rejected by user"),
        ("apply_patch", PATCH, "patch rejected: writing outside of the project"),
        ("mcp__db__drop", {}, "user cancelled MCP tool call"),
    ],
)
def test_codex(name, arguments, answer):
    assert outcomes(tools.tool_calls(name, arguments, tools.result_of(answer))) == ["interrupted"]


@pytest.mark.parametrize("item", [{"command": "make"}, {"changes": {"a.py": {"type": "add"}}}])
def test_a_call_that_codex_reports_as_declined(item):
    assert outcomes(tools.reported_calls(item | {"status": "declined"})) == ["interrupted"]
    assert outcomes(tools.reported_calls(item | {"status": "failed"})) == ["failure"]


@pytest.mark.parametrize(
    "answer",
    [
        "Tool execution denied by policy.",
        'Tool execution for "Shell" requires user confirmation, which is not supported here.',
        "Agent execution stopped by hook: no",
        "params must have required property 'command'",
    ],
)
def test_gemini(answer):
    calls = gemini_tools.tool_calls("run_shell_command", {"command": "make"}, answer, failed=True)
    assert outcomes(calls) == ["interrupted"]


def test_copilot():
    payload = {"hook_event_name": "PostToolUseFailure", "session_id": "s", "tool_name": "Bash"}
    payload |= {"tool_input": json.dumps({"command": "make"}), "error": "The user rejected this tool call."}
    arrival = Event(kind=EventKind.TOOL, channel=Route.HOOK, agent="copilot", session="", delivery="d")
    assert outcomes(event.tool for event in Copilot().hook_events(payload, arrival)) == ["interrupted"]
