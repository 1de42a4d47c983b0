"""Payloads and transcripts shaped like the real clients', through the real hook."""

import json
import time
import uuid
from datetime import UTC, datetime

import pytest

from afterword.producers.agents.registry import AGENTS
from afterword.shared.model.errors import InvalidInput
from afterword.shared.model.events import Event, EventKind, Outcome, Route

from ...support.codex_session import CodexSession
from ...support.gemini_session import HEADER, call
from ...support.harness import write_jsonl

RULE = "Never deploy on Fridays"
GUARD = "Write the changelog before a release"
LESSON = "Migrations must be reversible"
ERROR = "ModuleNotFoundError: No module named 'local_settings'"
FIX = "cp settings.example.py local_settings.py"
ARRIVAL = Event(kind=EventKind.SESSION_START, channel=Route.HOOK, agent="", session="", delivery="d")


class Hooked:
    """Each step returns what the hook printed, parsed."""

    def __init__(self, stack, project, folder):
        self.stack, self.project, self.folder = stack, project, folder

    def payload(self, event, **fields):
        common = {"session_id": self.id, "transcript_path": str(self.write()), "cwd": str(self.folder)}
        return common | {"hook_event_name": event} | fields

    def send(self, event, **fields):
        return self.stack.hook(self.payload(event, **fields), self.project, agent=self.adapter.name)


class LiveRollout(CodexSession):
    """Its rows bear the real time, as the hooks between them do."""

    def row(self, kind, **payload):
        super().row(kind, **payload)
        self.rows[-1]["timestamp"] = datetime.now(UTC).isoformat()


class Codex(Hooked):
    adapter = AGENTS["codex"]

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.rollout = LiveRollout(self.folder, int(time.time()))
        self.rollout.id = self.rollout.rows[0]["payload"]["id"] = self.id = str(uuid.uuid4())
        self.write = self.rollout.write

    def prompt(self, text):
        printed = self.send("UserPromptSubmit", turn_id="t1", prompt=text)
        self.rollout.prompt(text)
        return printed

    def before(self, command):
        return self.send("PreToolUse", tool_name="Bash", tool_input={"command": command}, tool_use_id="c")

    def ran(self, command, output="", code=0):
        """The payload's fields, once the transcript has the call."""
        call_id = f"exec-{uuid.uuid4()}"
        item = {"type": "CommandExecution", "id": call_id, "command": ["/bin/bash", "-lc", command]}
        item |= {"aggregated_output": output, "exit_code": code}
        self.rollout.row("event_msg", type="item_completed", item=item)
        given = {"tool_input": {"command": command}, "tool_response": output, "tool_use_id": call_id}
        return {"event": "PostToolUse", "tool_name": "Bash"} | given

    def edit(self, path):
        patch = f"*** Begin Patch\n*** Add File: a.txt\n+a\n*** Add File: {path}\n+b\n*** End Patch"
        return self.send("PreToolUse", tool_name="apply_patch", tool_input={"command": patch})

    def stop(self, text):
        self.rollout.reply(text)
        return self.send("Stop", turn_id="t1", last_assistant_message=text, stop_hook_active=False)

    @staticmethod
    def denial(printed):
        assert printed.keys() == {"hookSpecificOutput"}  # Codex refuses unknown keys
        assert printed["hookSpecificOutput"]["permissionDecision"] == "deny"
        return printed["hookSpecificOutput"]["permissionDecisionReason"]


class Gemini(Hooked):
    adapter = AGENTS["gemini"]

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.id = str(uuid.uuid4())
        self.rows = [HEADER | {"sessionId": self.id}]

    def write(self):
        return write_jsonl(self.folder / f"session-{self.id}.jsonl", self.rows)

    def message(self, kind, content, **more):
        when = datetime.now(UTC).isoformat()
        self.rows.append(
            {"id": str(uuid.uuid4()), "timestamp": when, "type": kind, "content": content} | more
        )

    def prompt(self, text):
        sent = f"<hook_context>An opening</hook_context>\n\n{text}"
        printed = self.send("BeforeAgent", prompt=sent)
        self.message("user", [{"text": sent}])
        return printed

    def before(self, command):
        return self.send("BeforeTool", tool_name="run_shell_command", tool_input={"command": command})

    def ran(self, command, output="", code=0):
        status = f"\nExit Code: {code}" if code else ""
        answer = f"<untrusted_context>\nOutput: {output}{status}\nProcess Group PGID: 7\n</untrusted_context>"
        noted = call("run_shell_command", {"command": command}, answer) | {"id": f"shell_{len(self.rows)}"}
        self.message("gemini", "", toolCalls=[noted])
        given = {"tool_input": {"command": command}, "tool_response": {"llmContent": answer}}
        return {"event": "AfterTool", "tool_name": "run_shell_command"} | given

    def edit(self, path):
        fields = {"tool_name": "write_file", "tool_input": {"file_path": path, "content": "b"}}
        assert self.send("BeforeTool", **fields) is None  # it would be dropped, yet count as served
        return self.send("AfterTool", **fields, tool_response={"llmContent": "Successfully created"})

    def stop(self, text):
        self.message("gemini", text)
        return self.send("AfterAgent", prompt_response=f"All that was said.\n{text}", stop_hook_active=False)

    @staticmethod
    def denial(printed):
        assert printed["decision"] == "deny"
        return printed["reason"]


def context(printed):
    return printed["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize("kind", [Codex, Gemini])
def test_rules_guards_and_triggers_are_served(kind, stack, project, memory, tmp_path):
    memory.remember(RULE)
    memory.remember(GUARD, triggers=["bash:release.sh"], guard=True)
    memory.remember(LESSON, triggers=["path:migrations/"])
    agent = kind(stack, project, tmp_path)
    at_start, at_prompt = agent.send("SessionStart", source="startup"), agent.prompt("Go on")
    opening, silence = (at_start, at_prompt) if kind is Codex else (at_prompt, at_start)
    assert RULE in context(opening) and silence is None
    assert GUARD in agent.denial(agent.before("./release.sh"))
    assert agent.before("./release.sh") is None
    assert LESSON in context(agent.edit("migrations/1.sql"))


@pytest.mark.parametrize(("first", "second"), [(Codex, Gemini), (Gemini, Codex)])
def test_a_session_is_stored_once_and_its_fix_serves_the_other_agent(first, second, stack, project, tmp_path):
    agent = first(stack, project, tmp_path)
    agent.prompt("Get app.py running")
    for step in [("python app.py", ERROR, 1), (FIX,), ("python app.py", "serving")]:
        agent.send(**agent.ran(*step))
    agent.stop("It runs.")
    agent.send("SessionEnd", reason="other")
    stack.drain()
    assert [
        (each.command or each.text, each.outcome, each.count) for each in stack.observations(project)
    ] == [
        ("Get app.py running", None, 1),
        ("python app.py", "failure", 1),
        (FIX, "success", 1),
        ("python app.py", "success", 1),
        ("It runs.", None, 1),
    ]
    other = second(stack, project, tmp_path)
    assert FIX in context(other.send(**other.ran("python app.py", ERROR, 1)))


@pytest.mark.parametrize("kind", [Codex, Gemini])
def test_the_transcript_supplies_the_exit_code_or_the_id_that_a_payload_lacks(kind, tmp_path):
    agent = kind(None, None, tmp_path)
    agent.ran("make", "first")
    payload = agent.payload(**agent.ran("make", "no", 2))
    found = kind.adapter.hook_call(payload, ARRIVAL)
    assert (found.tool.common, found.tool.outcome) == ("Bash", Outcome.FAILURE)
    assert found.ref == payload.get("tool_use_id", "shell_2")
    for missing in (None, str(tmp_path), str(tmp_path / "gone")):
        assert kind.adapter.hook_call(payload | {"transcript_path": missing}, ARRIVAL).tool.subject == "make"


@pytest.mark.parametrize(
    ("kind", "event", "tool", "common", "own"),
    [
        (Codex, "PreToolUse", "mcp__afterword__search", "mcp__afterword__search", True),
        (Codex, "PreToolUse", "collaborationspawn_agent", "Agent", False),
        (Gemini, "BeforeTool", "mcp_afterword_search", "mcp__afterword__search", True),
        (Gemini, "BeforeTool", "mcp_jira_get_issue", "mcp__jira__get_issue", False),
        (Gemini, "BeforeTool", "replace", "Edit", False),
    ],
)
def test_a_tool_has_its_common_name(kind, event, tool, common, own, tmp_path):
    payload = kind(None, None, tmp_path).payload(event, tool_name=tool, tool_input={})
    found = kind.adapter.hook_call(payload, ARRIVAL)
    assert (found.tool.common, found.own_call) == (common, own)


def test_what_codex_tells_a_subagent_is_no_prompt_and_its_report_names_its_own_transcript(tmp_path):
    agent = Codex(None, None, tmp_path)
    task = agent.payload("UserPromptSubmit", agent_id="a1", prompt="Always count twice")
    assert (list(Codex.adapter.hook_events(task, ARRIVAL)), Codex.adapter.hook_call(task, ARRIVAL)) == (
        [],
        None,
    )
    stop = agent.payload(
        "SubagentStop", agent_id="a1", agent_transcript_path="/a1", last_assistant_message="3"
    )
    report, end = Codex.adapter.hook_events(stop, ARRIVAL)
    assert (report.text, report.subagent, end.transcript) == ("3", True, "/a1")


@pytest.mark.parametrize("adapter", [Codex.adapter, Gemini.adapter])
@pytest.mark.parametrize("text", ["{}", '{"hook_event_name": "SessionEnd", "session_id": 7}'])
def test_a_payload_without_a_session_is_refused(adapter, text):
    with pytest.raises(InvalidInput):
        list(adapter.hook_events(json.loads(text), ARRIVAL))
