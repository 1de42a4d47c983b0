"""The real Claude Code client against a scripted model, after a real `afterword setup`."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from afterword.ops.setup import wiring
from afterword.shared.text.frame import PREAMBLE

from ...support.browsing import button, open_drawer, tab_on
from ...support.browsing import told as page_says
from ...support.harness import Stack
from ...support.repositories import repository
from ...support.site import Site
from .claude_client import PACKAGE, last_result, notices_shown, run_claude, told
from .isolation import install
from .scripted_model import call

RULE = "Never deploy on Fridays"
GUARD = "Write the changelog before a release"
FIX = "cp settings.example.py local_settings.py"
RUN_APP = call("Bash", command="python3 -B app.py")
RELEASE = call("Bash", command="echo done >> released.txt")


@pytest.fixture(scope="module")
def stack_with_history(tmp_path_factory):
    """In the first session the user states a rule, and the agent fixes a failing command."""
    install(PACKAGE, "claude")
    stack = Stack(tmp_path_factory.mktemp("Zoé O'Neil 100%"))
    try:
        stack.cli("setup")
        stack.up().drain()
        shop = broken_app(stack.user / "shop")
        turns = [RUN_APP, call("Bash", command=FIX), RUN_APP, "The local settings were missing."]
        run_claude(stack.user, shop, f"{RULE}. Now get app.py running.", turns)
        stack.drain()
        guard = stack.json("remember", GUARD, "--trigger", "bash:released.txt", cwd=shop)
        stack.cli("trigger", guard["id"], "--guard", cwd=shop)
        stack.drain()
        yield stack
    finally:
        stack.down()


@pytest.fixture(scope="module")
def second_session(stack_with_history):
    """The model's requests, each under the name of what led to it."""
    turns = {
        "failure": RUN_APP,
        "guarded": RELEASE,
        "listing": call("Bash", command="ls"),
        "retry": RELEASE,
        "search": call("mcp__afterword__search", query="local settings missing"),
        "forget": call("mcp__afterword__forget", id="000000"),
        "subagent": call(
            "Agent",
            description="Count",
            prompt="Count the files",
            subagent_type="general-purpose",
            run_in_background=False,
        ),
        "report": "There are three.",
    }
    user = stack_with_history.user
    run = run_claude(user, broken_app(user / "shop"), "Carry on", [*turns.values(), "All done."])
    return dict(zip(["start", *turns], run.requests, strict=True))


def broken_app(folder):
    folder.mkdir(exist_ok=True)
    (folder / "app.py").write_text("import local_settings\nprint('serving')\n")
    (folder / "settings.example.py").write_text("DEBUG = True\n")
    (folder / "local_settings.py").unlink(missing_ok=True)
    return folder


def test_the_next_session_begins_with_the_rule(second_session):
    assert RULE in told(second_session["start"])


def test_the_person_is_shown_what_was_learned_and_the_model_is_not(stack_with_history, second_session):
    stack = stack_with_history
    stack.drain()
    shown = notices_shown(stack.user)
    assert sum(f"Afterword learned: “{RULE}”. Undo: afterword archive" in each for each in shown) == 1
    assert "Afterword learned" not in json.dumps([second_session, stack.texts("shop")])


def test_the_model_is_given_the_instructions_the_skills_and_the_tools(second_session):
    request = second_session["start"]
    assert "Afterword keeps a memory of past sessions" in json.dumps(request)
    assert "afterword-recall: Look up earlier sessions" in json.dumps(request)
    tools = {tool["name"] for tool in request["tools"] if not tool.get("defer_loading")}
    assert {f"mcp__afterword__{name}" for name in ("search", "remember", "forget")} <= tools


def test_the_same_failure_brings_its_fix(second_session):
    assert FIX not in told(second_session["start"])
    assert FIX in told(second_session["failure"])


def test_a_guard_stops_a_call_once(stack_with_history, second_session):
    stopped = last_result(second_session["guarded"])
    assert stopped["is_error"] and GUARD in stopped["content"]
    assert "released.txt" not in last_result(second_session["listing"])["content"]
    assert (stack_with_history.user / "shop" / "released.txt").read_text() == "done\n"


def test_an_mcp_search_answers_without_asking_for_permission(second_session):
    result = last_result(second_session["search"])
    assert not result.get("is_error") and "local_settings" in json.dumps(result)


def test_forgetting_asks_for_permission(second_session):
    refused = last_result(second_session["forget"])
    assert refused["is_error"] and "permission" in refused["content"]


def test_a_subagent_gets_the_rules(second_session):
    heard = told(second_session["subagent"])
    assert "Count the files" in heard and "Carry on" not in heard and RULE in heard


def test_calls_that_were_stopped_are_no_failures(stack_with_history, second_session):
    stack_with_history.drain()
    with stack_with_history.client("shop") as memory:
        runs = [
            each for each in memory.list(kind="observation") if each.command == RELEASE["input"]["command"]
        ]
    assert [each.outcome for each in runs] == ["success"]


@pytest.mark.full
def test_a_fork_repeats_nothing_and_brings_back_nothing(stack_with_history):
    stack = stack_with_history
    (folder := stack.user / "forked").mkdir()
    first = run_claude(
        stack.user, folder, "The launch is on Monday", [call("Bash", command="echo a"), "Noted."]
    )
    stack.drain()
    with stack.client("forked") as memory:
        [prompt] = [each for each in memory.list(kind="observation") if each.type == "prompt"]
        memory.forget(prompt.id)
        options = ("--resume", json.loads(first.stdout)["session_id"], "--fork-session")
        run_claude(stack.user, folder, "Try another way", ["Tried."], *options)
        stack.drain()
        stack.cli("import", *(stack.user / ".claude" / "projects").glob("*forked"))
        stored = sorted(each.text for each in memory.list(kind="observation"))
    assert stored == ["$ echo a\na", "Noted.", "Tried.", "Try another way"]


def test_the_model_is_asked_to_word_a_correction_and_the_next_session_has_it(stack_with_history):
    stack, rule = stack_with_history, "Use bun, not node"
    (site := stack.user / "site").mkdir()
    turns = [call("mcp__afterword__remember", text=rule), "Switched to bun."]
    asked, answered = run_claude(stack.user, site, "why are we using node?", turns).requests
    assert "`remember` tool" in told(asked) and not last_result(answered).get("is_error")
    stack.drain()
    [memory] = stack.json("list", cwd=site)
    assert (memory["text"], memory["origin"]) == (rule, "stated")
    assert stack.json("show", *memory["sources"])["text"] == "why are we using node?"
    assert stack.json("list", "--state", "candidate", cwd=site) == []
    [later] = run_claude(stack.user, site, "Carry on", ["Done."]).requests
    assert f"[{memory['id']}] {rule}" in told(later)
    assert sum(f"Afterword learned: “{rule}”" in each for each in notices_shown(stack.user)) == 1


def test_another_project_gets_nothing(stack_with_history):
    user = stack_with_history.user
    turns = [RUN_APP, RELEASE, call("mcp__afterword__search", query="deploy Fridays"), "Done."]
    last = run_claude(user, broken_app(user / "blog"), "Get app.py running", turns).requests[-1]
    assert not last_result(last).get("is_error")
    assert [text for text in (PREAMBLE, RULE, FIX, GUARD) if text in told(last)] == []


@pytest.mark.full
def test_the_rules_return_after_a_compaction_and_the_opt_in_requests_reach_the_model(stack_with_history):
    stack, shop = stack_with_history, stack_with_history.user / "shop"
    stack.env |= {"AFTERWORD_RATING_SWEEP": "1", "AFTERWORD_LESSON_REMINDERS": "1"}
    stack.up().drain()
    turns = [call("Bash", command="git commit --dry-run; sleep 1"), "Committed.", "Rated."]
    run = run_claude(stack.user, shop, "Commit it", turns)
    _, committed, stopped = map(told, run.requests)
    assert "save it with the afterword tools" in committed
    assert "rate with the afterword tools" in stopped
    resume = ("--resume", json.loads(run.stdout)["session_id"])
    [summarising] = run_claude(stack.user, shop, "/compact", ["<summary>Brief.</summary>"], *resume).requests
    assert "List in the summary any rule" in told(summarising)
    [after] = run_claude(stack.user, shop, "Carry on", ["Done."], *resume).requests
    assert "Brief." in told(after) and told(after).count(f"] {RULE}") == 1


@pytest.mark.parametrize("state", ["stopped", "deleted"])
def test_a_session_runs_as_usual_without_afterword(own_stack, monkeypatch, state):
    stack = own_stack()
    stack.down()
    with monkeypatch.context() as installation:
        if state == "deleted":  # the interpreter remains, and exits 2 for the missing script
            installation.setattr(wiring, "HOOK_SCRIPT", stack.user / "gone" / "hook.py")
            installation.setattr(sys, "executable", sys._base_executable)
        wiring.wire([wiring.here("claude-code", stack.home)], stack.home)
    run = run_claude(stack.user, stack.user, "Release it", [RELEASE, "Released."])
    assert json.loads(run.stdout)["result"] == "Released."
    assert (stack.user / "released.txt").read_text() == "done\n"
    assert not last_result(run.requests[-1]).get("is_error") and PREAMBLE not in told(run.requests[-1])
    assert stack.processes() == []


@pytest.fixture
def blog(stack_with_history, browser, request):
    """A new repository, and a tab with the web UI that was opened in it."""
    folder = repository(stack_with_history.user / request.node.name[5:20])
    try:
        with tab_on(Site(stack_with_history.json("ui", cwd=folder)["url"]), browser) as page:
            yield folder, page
    finally:
        stack_with_history.cli("ui", "--stop")


def test_a_guard_that_was_made_in_the_web_ui_stops_a_call(stack_with_history, blog):
    folder, page = blog
    page.get_by_role("link", name="Memories", exact=True).click()
    page.get_by_text("Add a memory", exact=True).click()
    page.get_by_label("What should be remembered").fill(guard := "Ask before you publish a post")
    button(page, "Remember").click()
    open_drawer(page, "Triggers")
    page.get_by_label("Triggers, one").fill("bash:published.txt")
    page.get_by_label("Guard").check()
    button(page, "Save triggers").click()
    page_says(page, "is a guard at bash:published.txt")

    turns = [call("Bash", command="echo done >> published.txt"), "May I?"]
    stopped = last_result(run_claude(stack_with_history.user, folder, "Carry on", turns).requests[1])
    assert stopped["is_error"] and guard in stopped["content"]
    assert not (folder / "published.txt").exists()


def test_the_live_timeline_shows_a_session_as_it_runs_and_what_it_was_told(stack_with_history, blog):
    (folder, page), stack = blog, stack_with_history
    stack.cli("remember", rule := "Always write the titles in sentence case", cwd=folder)
    page.get_by_role("link", name="Sessions", exact=True).click()
    waiting = call("Bash", command="until test -e go; do sleep 0.1; done")
    turns = [call("Bash", command="ls drafts"), waiting, "There are no drafts."]
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run_claude, stack.user, folder, "List the drafts", turns)
        try:
            page.get_by_role("link", name="List the drafts").click(timeout=90_000)
            expect(page.locator(".failed")).to_contain_text("ls drafts")
            expect(page.locator(".injected .linked")).to_have_text([rule])
            expect(page.locator("#heading")).to_contain_text("New ones appear as they happen")
        finally:
            (folder / "go").touch()
    assert rule in told(running.result().requests[0])
    expect(page.locator(".timeline")).to_contain_text("There are no drafts.")
    expect(page.locator("#heading")).to_contain_text("It has ended")
