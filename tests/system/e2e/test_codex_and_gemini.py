"""The real Codex and Gemini clients share one memory, after a real `afterword setup`."""

import json

import pytest

from afterword.shared.text.frame import PREAMBLE

from ...support.harness import Stack
from . import codex_client as codex
from . import gemini_client as gemini
from .isolation import install
from .scripted_model import call
from .test_claude_code import FIX, GUARD, RULE, broken_app

pytestmark = pytest.mark.full

LESSON = "Migrations must be reversible"
RUN_APP = "python3 -B app.py"
RELEASE = "mktemp released.XXXX"
PROMPT = f"{RULE}. Now get app.py running."
REPLY = "The local settings were missing."


class Codex:
    """With the model that calls its tools directly."""

    client, options = codex, ("--model", codex.DIRECT_MODEL)
    write = codex.patch("*** Add File: a.txt", "+one", "*** Add File: migrations/1.sql", "+drop table a;")
    written = ("a.txt", "migrations/1.sql")
    bad_edit = codex.patch("*** Update File: app.py", "@@", "-absent", "+present")

    def run(self, user, folder, prompt, turns):
        return codex.run_codex(user, folder, prompt, turns, *self.options)


class ScriptingCodex(Codex):
    options = ()

    def run(self, user, folder, prompt, turns):
        return super().run(user, folder, prompt, [codex.scripted(turn) for turn in turns])


class Gemini:
    client = gemini
    write = call("write_file", file_path="migrations/1.sql", content="drop table a;")
    written = ("migrations/1.sql",)
    bad_edit = call("replace", file_path="app.py", old_string="absent", new_string="present", instruction="-")
    run = staticmethod(gemini.run_gemini)


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    install(codex.PACKAGE, "codex")
    install(gemini.PACKAGE, "gemini")
    stack = Stack(tmp_path_factory.mktemp("Zoé O'Neil 100%"))
    (stack.user / ".codex").mkdir()
    (stack.user / ".gemini").mkdir()
    (stack.user / ".gemini" / "settings.json").write_text(gemini.SETTINGS)
    try:
        assert "/hooks" in stack.cli("setup", "--agent", "codex", "--agent", "gemini").stderr
        codex.trust_hooks(stack.user)
        stack.up().drain()
        yield stack
    finally:
        stack.down()


class Handover:
    """In one agent the user states a rule and a command is fixed. Another agent then does the same work."""

    def __init__(self, stack, teacher, pupil):
        self.stack, self.pupil = stack, pupil
        self.project = f"{type(teacher).__name__}-{type(pupil).__name__}".lower()
        self.folder = stack.user / self.project
        turns = [*map(teacher.client.shell, (RUN_APP, FIX, RUN_APP)), REPLY]
        teacher.run(stack.user, broken_app(self.folder), PROMPT, turns)
        stack.drain()
        self.taught = stack.observations(self.project)
        if isinstance(teacher, Codex):  # `codex exec` counts as a script, which states no rule
            assert "prompt" not in [each.type for each in self.taught]
            stack.cli("remember", RULE, cwd=self.folder)
        stack.cli("remember", GUARD, "--trigger", "bash:released", "--guard", cwd=self.folder)
        stack.cli("remember", LESSON, "--trigger", "path:migrations/", cwd=self.folder)
        stack.drain()
        shell = pupil.client.shell
        turns = {
            "failure": shell(RUN_APP),
            "guarded": shell(RELEASE),
            "fix": shell(FIX),
            "cured": shell(RUN_APP),
            "retry": shell(RELEASE),
            "write": pupil.write,
            "bad edit": pupil.bad_edit,
        }
        run = pupil.run(stack.user, broken_app(self.folder), "Carry on", [*turns.values(), "All done."])
        stack.drain()
        self.requests = dict(zip(["start", *turns], run.requests, strict=True))

    def told(self, after):
        return self.pupil.client.told(self.requests[after])

    def result(self, of):
        return self.pupil.client.last_result(self.requests[of])


@pytest.fixture(
    scope="module",
    params=[(ScriptingCodex, Gemini), (Gemini, ScriptingCodex), (Codex, Codex)],
    ids=lambda pair: " to ".join(each.__name__ for each in pair),
)
def handover(request, machine):
    return Handover(machine, *(agent() for agent in request.param))


def outline(observations):
    return [
        (each.command or (each.files[0] if each.tool and each.files else each.text), each.outcome, each.count)
        for each in observations
    ]


def test_a_rule_stated_in_one_agent_reaches_the_others_model(handover):
    assert RULE in handover.told("start")


def test_the_model_is_given_the_instructions_and_the_skills(handover):
    request = json.dumps(handover.requests["start"])
    assert "Afterword keeps a memory of past sessions" in request and "afterword-recall" in request


def test_a_fix_learned_in_one_agent_is_served_in_the_other_and_rated(handover):
    assert FIX not in handover.told("start")
    assert FIX in handover.told("failure")
    rated = """SELECT rating FROM ratings JOIN records r ON r.id = record JOIN projects p ON p.id = r.project
        WHERE p.name = ? AND r.type = 'fix'"""
    assert handover.stack.rows(rated, handover.project) == [("shaped",)]


def test_a_guard_stops_a_call_once(handover):
    assert GUARD in handover.result("guarded")
    assert len(list(handover.folder.glob("released.*"))) == 1


def test_a_trigger_matches_an_edit(handover):
    assert LESSON not in handover.told("retry")
    assert LESSON in handover.told("write")


def test_everything_is_stored_once_with_its_outcome(handover):
    fixing = [(RUN_APP, "failure", 1), (FIX, "success", 1), (RUN_APP, "success", 1)]
    first = [(PROMPT, None, 1), *fixing, (REPLY, None, 1)]
    edits = [*((path, "success", 1) for path in handover.pupil.written), ("app.py", "failure", 1)]
    second = [("Carry on", None, 1), *fixing, (RELEASE, "success", 1), *edits, ("All done.", None, 1)]
    assert outline(handover.taught) == first
    stored = handover.stack.observations(handover.project)
    assert outline(stored) == first + second
    assert not [each.text for each in stored if PREAMBLE in each.text or "hook_context" in each.text]


def project_with_rule(stack, name):
    (folder := stack.user / name).mkdir()
    stack.cli("remember", RULE, cwd=folder)
    stack.drain()
    return folder


def test_codex_tells_a_subagent_the_rules_and_its_report_is_stored_once(machine):
    folder = project_with_rule(machine, "delegating")
    spawn = call("collaboration.spawn_agent", task_name="count", message="Count the files", fork_turns="none")
    turns = [spawn, call("collaboration.wait_agent", timeout_ms=60_000), "There are none."]
    [briefed] = codex.run_codex(machine.user, folder, "Delegate it", turns).asides
    assert RULE in codex.told(briefed) and "Delegate it" not in codex.told(briefed)
    prompt, task, report, reply = machine.texts("delegating")
    assert (prompt, report, reply) == ("Delegate it", "Done.", "There are none.")
    assert "Count the files" in task


def test_codex_gets_the_rules_again_after_a_compaction(machine):
    folder = project_with_rule(machine, "compacting")
    turns = [codex.shell("echo one"), "So far: one echo.", "Finished."]
    options = (*Codex.options, "-c", "model_auto_compact_token_limit=1")
    after = codex.told(codex.run_codex(machine.user, folder, "Echo it", turns, *options).requests[-1])
    assert "So far: one echo." in after and after.count(RULE) == 1
    assert machine.texts("compacting").count("So far: one echo.") == 1


def test_codex_searches_unasked_but_may_not_forget(machine):
    folder = project_with_rule(machine, "asking")
    turns = [
        call("mcp__afterword.search", query="Fridays"),
        call("mcp__afterword.forget", id="0"),
        "Not today.",
    ]
    asking = ("-c", 'sandbox_mode="read-only"')  # full access approves every tool
    # Or the scripted model, which takes no time, would be done before the server has started.
    for waiting in ("required=true", "startup_timeout_sec=60"):
        asking += ("-c", f"mcp_servers.afterword.{waiting}")
    _, found, refused = codex.run_codex(
        machine.user, folder, "Go on", [*map(codex.scripted, turns)], *asking
    ).requests
    assert "1 hit that your context already holds" in codex.last_result(found)  # the rule, from the start
    assert "approval" in codex.last_result(refused)
    assert machine.texts("asking") == ["Go on", "Not today."]


def test_doctor_sees_the_trust_that_codex_records(machine):
    findings = machine.json("doctor", check=False)["findings"]
    assert [each["state"] for each in findings if each["check"] == "codex"] == ["ok"], findings


def test_uninstall_leaves_what_codex_has_written_since(own_stack):
    stack = own_stack()
    stack.cli("setup", "--agent", "codex")
    codex.trust_hooks(stack.user)
    codex.codex(stack.user, "mcp", "add", "other", "--", "true")
    stack.cli("uninstall")
    servers = json.loads(codex.codex(stack.user, "mcp", "list", "--json").stdout)
    assert [each["name"] for each in servers] == ["other"]


def test_gemini_searches_unasked_but_may_not_forget(machine):
    folder = project_with_rule(machine, "searching")
    turns = [
        call("mcp_afterword_search", query="Fridays"),
        call("mcp_afterword_forget", id="0"),
        "Not today.",
    ]
    _, found, refused = gemini.run_gemini(machine.user, folder, "Go on", turns).requests
    assert "1 hit that your context already holds" in gemini.last_result(found)  # the rule, from the start
    assert "denied by policy" in gemini.last_result(refused)  # there is nobody to ask
    assert machine.texts("searching") == ["Go on", "Not today."]


def test_a_resumed_gemini_session_is_neither_told_nor_stored_twice(machine):
    folder = project_with_rule(machine, "resuming")
    (folder / "notes.txt").write_text("Always use tabs")
    gemini.run_gemini(machine.user, folder, "Read @notes.txt", ["Done."])
    [request] = gemini.run_gemini(machine.user, folder, "Again", ["Done."], "--resume", "latest").requests
    assert gemini.told(request).count(RULE) == gemini.told(request).count("Read @notes.txt") == 1
    assert machine.texts("resuming") == ["Read @notes.txt", "Done.", "Again", "Done."]


@pytest.mark.parametrize("agent", [Codex, Gemini])
def test_the_opt_in_request_for_ratings_is_not_stored_as_a_prompt(machine, monkeypatch, agent):
    folder = project_with_rule(machine, f"rating-{agent.__name__.lower()}")
    monkeypatch.setitem(machine.env, "AFTERWORD_RATING_SWEEP", "1")
    try:
        machine.up().drain()
        run = agent().run(machine.user, folder, "Go on", [agent.client.shell("sleep 2"), "Slept.", "Rated."])
    finally:
        monkeypatch.delitem(machine.env, "AFTERWORD_RATING_SWEEP")
        machine.up().drain()
    assert "rate with the afterword tools" in agent.client.told(run.requests[-1])
    assert machine.texts(folder.name) == ["Go on", "$ sleep 2", "Slept.", "Rated."]
