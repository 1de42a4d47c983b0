"""The real Copilot CLI and OpenCode against a scripted model, after a real `afterword setup`."""

import itertools
import json
import shutil

import pytest

from ...support.harness import Stack
from .chat_completions_dialect import last_result, told
from .copilot_client import Copilot
from .opencode_client import OpenCode1, OpenCode2
from .test_claude_code import FIX, GUARD, RULE, broken_app

pytestmark = pytest.mark.full

RUN_APP = "python3 -B app.py"
RELEASE = "echo done >> released.txt"
LESSON = "The listing leaves out hidden files"
PROMPT = f"{RULE}. Now get app.py running."
REPLY = "The local settings were missing."
# Each learns once, and is served once what another learned.
PAIRS = {
    "copilot-opencode1": (Copilot(), OpenCode1()),
    "opencode1-opencode2": (OpenCode1(), OpenCode2()),
    "opencode2-copilot": (OpenCode2(), Copilot()),
}


@pytest.fixture(scope="module", params=PAIRS)
def clients(request):
    for client in PAIRS[request.param]:
        client.install()
    return PAIRS[request.param]


@pytest.fixture(scope="module")
def stack_with_history(clients, tmp_path_factory):
    """In the first client the user states a rule, and the agent fixes a failing command."""
    first, second = clients
    stack = Stack(tmp_path_factory.mktemp("Zoé O'Neil 100%"))
    try:
        stack.cli("setup", "--agent", first.agent, "--agent", second.agent)
        stack.up().drain()
        shop = broken_app(stack.user / "shop")
        missing = first.edit(shop / "app.py", "import nothing", "import something")
        turns = [first.shell(RUN_APP), missing, first.shell(FIX), first.shell(RUN_APP), REPLY]
        first.run(stack.user, shop, PROMPT, turns)
        stack.drain()
        stack.cli("consolidate")
        stack.cli("remember", GUARD, "--trigger", "bash:released.txt", "--guard", cwd=shop)
        stack.cli("remember", LESSON, "--trigger", "bash:ls", cwd=shop)
        stack.drain()
        yield stack
    finally:
        stack.down()


@pytest.fixture(scope="module")
def second_session(clients, stack_with_history):
    """The second client's requests, each under the name of what led to it."""
    client, user = clients[1], stack_with_history.user
    turns = {
        "failure": client.shell(RUN_APP),
        "guarded": client.shell(RELEASE),
        "listing": client.shell("ls; sleep 10"),  # OpenCode 2 does not wait for its MCP servers
        "retry": client.shell(RELEASE),
        "search": client.search("local settings missing"),
        "subagent": client.subagent,
        "report": "There are three.",
    }
    run = client.run(user, broken_app(user / "shop"), "Carry on", [*turns.values(), "All done."])
    return dict(zip(["start", *turns], run.requests, strict=True))


def sessions(stack, project="shop"):
    """What each session captured, oldest first."""
    by_session = {}
    for each in stack.observations(project):
        by_session.setdefault(each.session, []).append(each)
    return list(by_session.values())


def outline(session):
    return [(each.type, each.outcome if each.tool else each.text) for each in session]


def test_a_session_is_captured_once_with_its_outcomes(stack_with_history):
    assert outline(sessions(stack_with_history)[0]) == [
        ("prompt", PROMPT),
        ("command", "failure"),
        ("file_edit", "failure"),
        ("command", "success"),
        ("command", "success"),
        ("reply", REPLY),
    ]


def test_a_rule_stated_in_one_reaches_the_others_model(second_session):
    assert told(second_session["start"]).count(f"] {RULE}") == 1
    assert "afterword-recall" in json.dumps(second_session["start"])


def test_a_fix_learned_in_one_is_served_in_the_other(second_session):
    assert FIX not in told(second_session["start"])
    assert FIX in told(second_session["failure"])


def test_a_guard_stops_a_call_once(stack_with_history, second_session):
    assert GUARD in last_result(second_session["guarded"])
    assert "released.txt" not in last_result(second_session["listing"])
    assert (stack_with_history.user / "shop" / "released.txt").read_text() == "done\n"


def test_a_trigger_brings_its_memory(second_session):
    assert LESSON not in told(second_session["guarded"])
    assert LESSON in told(second_session["listing"])


def test_an_mcp_search_answers(second_session):
    assert "local_settings" in last_result(second_session["search"])


def test_a_subagent_gets_the_rules(second_session):
    heard = told(second_session["subagent"])
    assert "Count the files" in heard and "Carry on" not in heard and RULE in heard


def test_nothing_of_afterwords_own_is_captured_and_a_report_only_once(stack_with_history, second_session):
    _, session = sessions(stack_with_history)
    assert [each.type for each in session] == ["prompt", *["command"] * 3, "subagent", "reply"]
    assert not any(GUARD in each.text or LESSON in each.text for each in session)


def test_the_clients_own_records_give_what_the_hooks_gave(stack_with_history, second_session, store):
    """They add nothing to the store that the hooks fed, and fill an empty one with the same."""
    stack = stack_with_history
    hooked = [outline(each) for each in sessions(stack)]
    assert stack.rows("SELECT resume_at > 0 FROM transcripts") == [(True,)] * 2
    places = [*stack.user.glob(".copilot/session-state"), *stack.user.glob(".local/share/opencode")]
    report = stack.json("import", *places)
    assert (report["sessions"], report["known"], report["damaged"]) == (2, report["events"], [])
    for place in places:
        store.import_file(place)
    imported = itertools.groupby(store.records(), lambda each: each.session)
    assert [outline(session) for _, session in imported] == hooked
    assert {each.project for each in store.records()} == {"shop"}


def test_copilot_is_captured_and_served_once_when_it_also_runs_claude_codes_hooks(own_stack):
    (copilot := Copilot()).install()
    stack = own_stack()
    (shop := stack.user / "shop").mkdir()
    stack.cli("setup", "--agent", "copilot", "--agent", "claude-code")
    shutil.copytree(stack.user / ".claude", shop / ".claude")
    (stack.user / ".copilot" / "config.json").write_text(json.dumps({"trustedFolders": [str(shop)]}))
    stack.up().cli("remember", RULE, cwd=shop)
    stack.drain()
    for _ in ("with its own hooks too", "without them"):
        run = copilot.run(stack.user, shop, "Release it", [copilot.shell(RELEASE), "Released."])
        assert told(run.requests[-1]).count(f"] {RULE}") == 1
        session = sessions(stack)[-1]
        assert outline(session) == [("prompt", "Release it"), ("command", "success"), ("reply", "Released.")]
        assert [each.count for each in session] == [1, 1, 1]
        stack.cli("uninstall", "--agent", "copilot")
    assert stack.rows("SELECT agent FROM sessions") == [("copilot",)] * 2
