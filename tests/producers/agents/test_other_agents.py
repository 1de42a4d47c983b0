"""Copilot CLI, Cursor and OpenCode, with payloads shaped like theirs. Serving goes through the real hook."""

import inspect
import itertools
import json
import shutil
import subprocess
import time
import uuid
from pathlib import Path

import pytest
import typer

from afterword.client.cli import wiring as cli
from afterword.client.mcp import tools
from afterword.config.home import Home
from afterword.config.settings import current_home
from afterword.ops.repair import repair
from afterword.ops.setup import wiring
from afterword.producers.agents.common.setup_items import MARK
from afterword.producers.agents.copilot.agent import Copilot as CopilotAgent
from afterword.producers.agents.cursor.agent import OWN_TOOLS
from afterword.shared.model.events import Event, EventKind, Route

from ...ops.setup.test_wiring import is_wired, unwire, wire
from ...support.harness import write_jsonl
from ...support.requirements import missing
from ...support.store import Store

AGENTS = ("copilot", "cursor", "opencode")
RULE = "Never deploy on Fridays"
GUARD = "Write the changelog before a release"
LESSON = "Migrations must be reversible"
ERROR = "ModuleNotFoundError: No module named 'basket'"
PATCH = "*** Begin Patch\n*** Add File: a.py\n+one\n*** Update File: b.py\n-two\n+three\n*** End Patch"


class Session:
    """Sends each event to the hooks of the agents in `hooks`, which feed a stack or only a store."""

    def __init__(self, target, project=None, hooks=None):
        self.target, self.project, self.hooks = target, project, hooks or [self.agent]
        self.id, self.numbers = uuid.uuid4().hex, itertools.count(100)

    def send(self, payload):
        """Returns all that the hooks answered."""
        return [reply for agent in self.hooks if (reply := self._hook(agent, payload))]

    def _hook(self, agent, payload):
        if isinstance(self.target, Store):
            return self.target.hook(payload, agent=agent)
        return self.target.hook(payload, self.project, agent=agent)

    def told(self, replies):
        return "".join(reply[self.context] for reply in replies)

    def captured(self):
        return self.target.observations(self.project)


class Copilot(Session):
    agent, context, denial = "copilot", "additionalContext", "permissionDecisionReason"

    def run_hook(self, event, **fields):
        timestamp = f"2026-01-01T10:00:00.{next(self.numbers)}Z"
        return self.send({"hook_event_name": event, "session_id": self.id, "timestamp": timestamp} | fields)

    def start(self):
        return self.run_hook("SessionStart", source="new")

    def prompt(self, text):
        return self.run_hook("UserPromptSubmit", prompt=text)

    def reply(self, text):
        """Only the log holds it."""
        row = {"type": "assistant.message", "id": "m1", "timestamp": "2099-01-01", "data": {"content": text}}
        log = write_jsonl(Path.home() / self.id / "events.jsonl", [row])
        self.run_hook("Stop", transcript_path=str(log))
        self.target.import_file(log)

    def compact(self):
        return self.run_hook("PreCompact", trigger="auto")

    def before(self, command):
        return self.run_hook("PreToolUse", tool_name="Bash", tool_input={"command": command})

    def after(self, tool, given, output, **fields):
        result = {"result_type": "success", "text_result_for_llm": output}
        return self.run_hook("PostToolUse", tool_name=tool, tool_input=given, tool_result=result, **fields)

    def ran(self, command, output, code):
        return self.after(
            "Bash", {"command": command}, f"{output}\n<shellId: 0 completed with exit code {code}>"
        )

    def denied(self, command, reason):
        """It runs no hook."""

    def wrote(self, path):
        return self.after("Write", {"path": path, "file_text": "upgrade()"}, "Created")

    def failed_to_edit(self):
        given = {"path": "a.py", "old_str": "one", "new_str": "two"}
        self.run_hook("PostToolUseFailure", tool_name="Edit", tool_input=given, error="No match found")

    def searched_memory(self):
        self.after("afterword-search", {"query": "basket"}, "Nothing found")


class Cursor(Session):
    agent, context, denial = "cursor", "additional_context", "user_message"

    def run_hook(self, event, **fields):
        common = {"conversation_id": self.id, "generation_id": "g1", "cursor_version": "3.9.16"}
        where = {"workspace_roots": ["/work/shop"], "transcript_path": "/work/cursor.jsonl"}
        return self.send({"hook_event_name": event} | common | where | fields)

    def call(self, event, tool, given, **fields):
        return self.run_hook(
            event, tool_name=tool, tool_input=given, tool_use_id=f"t{next(self.numbers)}", **fields
        )

    def start(self):
        return self.run_hook("sessionStart", session_id=self.id)

    def prompt(self, text):
        return self.run_hook("beforeSubmitPrompt", prompt=text, attachments=[])

    def reply(self, text):
        self.run_hook("afterAgentResponse", text=text)
        self.run_hook("stop", status="completed", loop_count=0)

    def compact(self):
        return self.run_hook("preCompact", trigger="auto")

    def before(self, command):
        return self.call("preToolUse", "Shell", {"command": command})

    def fail(self, tool, given, error, kind="error"):
        return self.call("postToolUseFailure", tool, given, error_message=error, failure_type=kind)

    def ran(self, command, output, code):
        if code:
            return self.fail("Shell", {"command": command}, output)
        result = json.dumps({"output": output, "exitCode": 0})
        return self.call("postToolUse", "Shell", {"command": command}, tool_output=result)

    def denied(self, command, reason):
        self.fail("Shell", {"command": command}, reason, "permission_denied")

    def wrote(self, path):
        return self.call(
            "postToolUse", "Write", {"file_path": path, "content": "upgrade()"}, tool_output="{}"
        )

    def failed_to_edit(self):
        self.fail("Write", {"file_path": "a.py", "content": "two"}, "No match found")

    def searched_memory(self):
        self.call(
            "postToolUse", "MCP:search", {"query": "basket"}, tool_output='{"content": "Nothing found"}'
        )


class OpenCode(Session):
    agent, context, denial = "opencode", "context", "deny"

    def run_hook(self, event, **fields):
        return self.send({"event": event, "session": self.id, "id": f"p{next(self.numbers)}"} | fields)

    def start(self):
        return self.run_hook("start")

    def prompt(self, text):
        return self.run_hook("prompt", text=text)

    def reply(self, text):
        self.run_hook("reply", text=text)
        self.run_hook("idle")

    def compact(self):
        return self.run_hook("compacted")

    def before(self, command):
        return self.run_hook("before_tool", tool="bash", input={"command": command})

    def ran(self, command, output, code):
        return self.run_hook("after_tool", tool="bash", input={"command": command}, text=output, exit=code)

    def denied(self, command, reason):
        self.run_hook("tool_error", tool="bash", input={"command": command}, text=reason)

    def wrote(self, path):
        return self.run_hook("after_tool", tool="write", input={"filePath": path, "content": "upgrade()"})

    def failed_to_edit(self):
        given = {"filePath": "a.py", "oldString": "one", "newString": "two"}
        self.run_hook("tool_error", tool="edit", input=given, text="No match found")

    def searched_memory(self):
        self.run_hook("after_tool", tool="afterword_search", input={"query": "basket"}, text="Nothing found")


ROUTES = {
    "copilot": (Copilot, ["copilot"]),
    "copilot by both hooks": (Copilot, ["claude-code", "copilot"]),
    "cursor": (Cursor, ["cursor"]),
    "cursor by both hooks": (Cursor, ["cursor", "claude-code"]),
    "cursor by claude code's hooks": (Cursor, ["claude-code"]),
    "opencode": (OpenCode, ["opencode"]),
}


@pytest.fixture(params=ROUTES)
def agent(request, stack, project):
    kind, hooks = ROUTES[request.param]
    return kind(stack, project, hooks)


@pytest.mark.parametrize("route", ROUTES)
def test_a_session_is_captured_once_under_its_own_agent(store, route):
    kind, hooks = ROUTES[route]
    agent = kind(store, hooks=hooks)
    agent.start()
    agent.prompt("Get the shop running")
    agent.ran("python shop.py", ERROR, 1)
    agent.failed_to_edit()
    agent.searched_memory()
    agent.wrote("basket.py")
    agent.ran("python shop.py", "serving", 0)
    agent.reply("It runs now.")
    prompt, *calls, reply = captured = store.records()
    assert (prompt.text, reply.text) == ("Get the shop running", "It runs now.")
    assert [(each.type, each.outcome) for each in calls] == [
        ("command", "failure"),
        ("file_edit", "failure"),
        ("file_edit", "success"),
        ("command", "success"),
    ]
    assert ERROR in calls[0].text and "upgrade()" in calls[2].text and calls[3].text.endswith("serving")
    assert {each.count for each in captured} == {1}
    assert {(each.agent, each.session) for each in captured} == {(agent.agent, agent.id)}


def test_rules_triggers_and_guards_are_served_once(agent, memory):
    memory.remember(RULE)
    memory.remember(LESSON, triggers=["path:migrations/"])
    memory.remember(GUARD, triggers=["bash:release"], guard=True)
    assert agent.told(agent.start()).count(RULE) == 1
    assert agent.told(agent.wrote("migrations/001.py")).count(LESSON) == 1
    [denial] = agent.before("make release")
    assert GUARD in denial[agent.denial]
    agent.denied("make release", denial[agent.denial])
    assert agent.before("make release") == []
    assert [each.type for each in agent.captured()] == ["file_edit"]
    assert agent.compact() == []
    assert agent.told(agent.prompt("Carry on")).count(RULE) == 1


def test_a_fix_learned_in_one_agent_is_served_in_the_others(stack, project, memory):
    first = OpenCode(stack, project)
    first.ran("python shop.py", ERROR, 1)
    first.ran("pip install basket", "Installed", 0)
    first.ran("python shop.py", "serving", 0)
    first.run_hook("end")
    stack.drain()
    for later in (Cursor(stack, project), Copilot(stack, project), OpenCode(stack, project)):
        assert "pip install basket" in later.told(later.ran("python shop.py", ERROR, 1))


def test_a_copilot_subagent_gets_the_rules_and_is_captured_under_its_caller(stack, project, memory):
    memory.remember(RULE)
    session = Copilot(stack, project)
    inside = {"session_id": "a1", "agent_id": "a1", "parent_agent_id": session.id}
    assert RULE in session.told(session.run_hook("UserPromptSubmit", prompt="Count the files", **inside))
    session.after("Glob", {"pattern": "*"}, "a.py", **inside)
    assert [(each.type, each.session) for each in session.captured()] == [("search", session.id)]


def test_a_command_that_has_not_ended_is_no_success_and_a_patch_is_an_edit_for_each_file(store):
    in_copilot, in_opencode = Copilot(store), OpenCode(store)
    in_copilot.after(
        "Bash", {"command": "make"}, "<command with shellId: 0 is still running after 30 seconds>"
    )
    in_opencode.ran("make", "timed out", None)
    in_copilot.after("Edit", PATCH, "Done")
    in_opencode.run_hook("after_tool", tool="apply_patch", input={"patchText": PATCH})
    captured = store.records()
    assert [each.outcome for each in captured[:2]] == ["interrupted"] * 2
    assert sorted(path for each in captured[2:] for path in each.files) == ["a.py", "a.py", "b.py", "b.py"]


@pytest.mark.parametrize("is_begun", [True, False])
def test_copilots_turn_ends_once_its_log_has_caught_up(tmp_path, monkeypatch, is_begun):
    said = {"messageId": "m1", "content": "It runs now."}
    kinds = ("user.message", "assistant.message", "hook.start")
    rows = [{"type": kind, "timestamp": str(at), "data": said} for at, kind in enumerate(kinds)]
    log = tmp_path / "events.jsonl"
    if is_begun:
        write_jsonl(log, rows[:1])
    monkeypatch.setattr(time, "sleep", lambda _: write_jsonl(log, rows))
    payload = {"hook_event_name": "Stop", "session_id": "s", "timestamp": "2", "transcript_path": str(log)}
    arrival = Event(kind=EventKind.SESSION_START, channel=Route.HOOK, agent="", session="", delivery="")
    [ending] = CopilotAgent().hook_events(payload, arrival)
    assert (ending.kind, ending.transcript) == (EventKind.TURN_END, str(log))
    assert said["content"] in log.read_text()


def test_cursor_knows_afterwords_tools_by_their_present_arguments():
    public = (each for name, each in inspect.getmembers(tools, inspect.isfunction) if name[0] != "_")
    arguments = {each.__name__: set(inspect.signature(each).parameters) for each in public}
    assert {name: each - {"request"} for name, each in arguments.items() if "request" in each} == OWN_TOOLS


@pytest.mark.parametrize("name", AGENTS)
def test_setup_is_found_repaired_and_removed(user_home, name):
    home, other = Home(user_home / "it's 100% é"), Home(user_home / "other")
    changes = wire(name, home)
    assert name in wiring.installed_agents() and wire(name, home) == []
    changes[0].file.unlink()
    assert repair(home) and is_wired(name, home)
    wire(name, other)
    assert repair(home) == [] and is_wired(name, other)
    unwire(name, other)
    left = [file for file in (change.file for change in changes) if file.exists()]
    assert not any(MARK in file.read_text() or "afterword" in file.read_text() for file in left)


def test_one_agents_malformed_file_does_not_hold_up_the_others_setup(user_home, capsys):
    for folder in (".copilot", ".cursor", ".config/opencode"):
        (user_home / folder).mkdir(parents=True)
    (user_home / ".cursor" / "hooks.json").write_text("{")
    with pytest.raises(typer.Exit) as ending:
        cli.setup()
    assert ending.value.exit_code == 1 and "Not set up: cursor." in capsys.readouterr().err
    assert is_wired("copilot", current_home()) and is_wired("opencode", current_home())


@pytest.mark.full
def test_doctor_probes_each(own_stack):
    stack = own_stack()
    stack.cli("setup", *(word for name in AGENTS for word in ("--agent", name)))
    passed = {each["check"] for each in stack.json("doctor")["findings"] if each["state"] == "ok"}
    assert passed >= {f"{name} {part}" for name in AGENTS for part in ("hook", "MCP server")}


@pytest.mark.parametrize(
    "hook", [pytest.param("exec sleep 60", marks=pytest.mark.full), "echo not JSON", "/no/such/program"]
)
def test_the_opencode_plugin_survives_any_hook(user_home, monkeypatch, hook):
    if not shutil.which("node"):
        missing("the plugin needs Node")
    monkeypatch.setattr(wiring, "hook_command", lambda *_: hook)
    shutil.copy(wire("opencode", Home(user_home / "afterword"))[0].file, user_home / "plugin.mjs")
    script = """
        import plugin from "./plugin.mjs"
        const hooks = await plugin.server({ client: { session: { get: async () => ({}) } } })
        const call = { sessionID: "s", callID: "c", tool: "bash", args: { command: "x".repeat(1e6) } }
        const [result, turn] = [{ output: "fine" }, { message: {}, parts: [{ type: "text", text: "Hi" }] }]
        await Promise.all([
          hooks["chat.message"](call, turn),
          hooks["tool.execute.before"](call, call),
          hooks["tool.execute.after"](call, result),
          hooks.event({ event: {} }),
          plugin.setup({}),
        ])
        console.log(result.output, turn.parts.length)
    """
    node = ["node", "--input-type=module", "-e", script]
    done = subprocess.run(node, cwd=user_home, capture_output=True, text=True, timeout=30)
    assert (done.returncode, done.stdout, done.stderr) == (0, "fine 1\n", "")
