"""Filters, time, variety and the graph."""

import pytest

from afterword.shared.protocol.search import MODES

ASKED = "2026-06-17T12:00:00Z"
DAYS = {"march": "2026-03-10", "week": "2026-06-10", "yesterday": "2026-06-16", "today": "2026-06-17"}


@pytest.fixture
def deploys(stack, project):
    turns = [
        {"session": ref, "ref": ref, "time": f"{day}T10:00:00Z", "text": f"The deploy failed at step {step}"}
        for step, (ref, day) in enumerate(DAYS.items())
    ]
    stack.import_conversation(project, turns)
    stack.drain()


@pytest.fixture
def worked(stack, session):
    session.prompt("The refund totals look wrong")
    session.bash("pytest tests", error="Exit code 1\nAssertionError: rounding differs")
    session.edit("src/billing.py", "float(price)", "Decimal(price)")
    session.bash("pytest tests", "3 passed")
    session.edit("docs/billing.md", "old", "new")
    session.reply("Fixed the rounding in billing.py")
    stack.cli("import", session.write())
    stack.drain()


def refs(hits):
    return [hit.ref for hit in hits]


@pytest.mark.parametrize(
    ("words", "ref"), [("yesterday", "yesterday"), ("last week", "week"), ("in March", "march")]
)
def test_a_period_in_the_query_boosts_and_never_filters(deploys, memory, words, ref):
    found = refs(memory.search(f"why did the deploy fail {words}?", as_of=ASKED))
    assert found[0] == ref and set(found) == DAYS.keys()


@pytest.mark.parametrize("when", ["yesterday", "on 2026-06-16"])
def test_a_period_alone_finds_what_happened_then(deploys, stack, project, memory, when):
    stack.import_conversation(project, [{"text": "Ran it with --after 2026-06-15", "time": "2026-01-05"}])
    assert refs(memory.search(f"what did we do {when}?", 1, as_of=ASKED)) == ["yesterday"]


@pytest.mark.parametrize("mode", MODES)
def test_since_and_until_include_their_days(deploys, memory, mode):
    found = memory.search("deploy", mode=mode, since="2026-06-10", until="2026-06-16")
    assert set(refs(found)) == {"week", "yesterday"}


def test_filters_without_a_query_list_the_newest(deploys, memory):
    assert refs(memory.search(since="2026-06-01")) == ["today", "yesterday", "week"]
    assert refs(memory.search(session="march")) == ["march"]


@pytest.mark.parametrize("mode", MODES)
def test_kind_outcome_agent_and_session_filter(worked, deploys, memory, session, mode):
    def types(**filters):
        return sorted(hit.type for hit in memory.search("pytest rounding deploy", mode=mode, **filters))

    assert types(kind="command") == ["command", "command"]
    assert types(outcome="failure") == ["command"]
    assert types(agent="conversation") == ["prompt"] * 4
    assert types(session=session.id[:8], kind=["reply", "memory"]) == ["reply"]


def test_metadata_filters_by_value_in_lists_and_objects(stack, project, memory):
    auth = memory.remember(
        "Sessions last an hour", metadata={"component": "auth", "tags": ["web"], "a": {"n": 3}}
    )
    memory.remember("Sessions of the queue are sticky", metadata={"component": "queue"})
    for where in ({"component": "auth"}, {"tags": "web"}, {"a.n": "3"}):
        assert [hit.id for hit in memory.search("sessions", where=where)] == [auth.id]
    assert memory.search("sessions", where={"component": "auth", "tags": "cli"}) == []
    [hit] = stack.json("search", "sessions", "--project", project, "--where", "component=auth")
    assert hit["id"] == auth.id


def test_other_projects_are_searched_only_when_asked(stack, project, memory):
    with stack.client(f"{project}-other") as other:
        elsewhere = other.remember(f"The {project}x cluster runs in Oslo")
    assert memory.search(f"{project}x Oslo") == []
    assert memory.search(f"{project}x Oslo", 1, all_projects=True)[0].id == elsewhere.id


@pytest.mark.parametrize(
    "path", ["billing.py", "src/billing.py", "./src/billing.py", "/anywhere/src/billing.py"]
)
def test_a_file_has_a_history(worked, memory, path):
    assert [hit.type for hit in memory.search(file=path)] == ["reply", "file_edit"]


def test_a_file_of_the_same_name_elsewhere_is_another(worked, memory):
    assert memory.search(file="lib/billing.py", kind="file_edit") == []


def test_a_timeline_shows_what_came_before_and_after(worked, stack, memory):
    [failure] = memory.search(outcome="failure")
    assert [hit.type for hit in memory.timeline(failure.id, 1)] == ["prompt", "command", "file_edit"]
    assert "Edit src/billing.py" in stack.cli("timeline", failure.id).stdout


def test_a_failure_is_linked_to_its_fix_and_an_edit_to_its_mentions(worked, memory):
    [failure] = memory.search(outcome="failure")
    linked = {hit.title: hit for hit in memory.related(failure.id) if hit.kind == "observation"}
    assert linked.keys() == {"Edit src/billing.py", "pytest tests"}
    assert "reply" in [hit.type for hit in memory.related(linked["Edit src/billing.py"].id)]


def test_an_answer_is_found_by_its_question(stack, project, memory):
    turns = [
        "Lovely weather lately.",
        "Indeed it is.",
        "Which instrument do you play?",
        "Mostly on weekends.",
    ]
    turns = [{"role": ("Ana", "Ben")[n % 2], "ref": str(n), "text": text} for n, text in enumerate(turns)]
    stack.import_conversation(project, turns)
    assert refs(memory.search("What instrument does Ben play?", 1)) == ["3"]


def test_one_session_does_not_fill_the_list(stack, project, memory):
    turns = [
        {"session": "long", "text": f"The cache eviction needs tuning for tenant {n}"} for n in range(30)
    ]
    turns += [
        {"session": f"other-{n}", "text": f"We looked at cache eviction for client {n}"} for n in range(4)
    ]
    stack.import_conversation(project, turns)
    stack.drain()
    assert len({hit.session for hit in memory.search("cache eviction")}) == 5


def test_a_memory_stands_for_the_turn_that_it_repeats(stack, project, memory):
    stack.import_conversation(
        project, ["The linter config lives in tools", "ok, run the linter before a push"]
    )
    memory.remember("Run the linter before a push")
    stack.drain()
    assert [hit.text for hit in memory.search("linter before push", 2)] == [
        "Run the linter before a push",
        "The linter config lives in tools",
    ]


@pytest.mark.parametrize("mode", MODES)
def test_by_session_looks_past_a_session_with_many_matches(stack, project, memory, mode):
    turns = [{"session": "long", "text": f"retry budget {n}"} for n in range(150)]
    turns.append(
        {"session": "short", "text": "Among many other things today, we raised the retry budget a little"}
    )
    stack.import_conversation(project, turns)
    stack.drain()
    assert {hit.session for hit in memory.search("retry budget", by="session", mode=mode)} == {
        "long",
        "short",
    }


def test_a_small_project_ranks_as_if_it_were_alone(stack, project, memory):
    stack.import_conversation(project, ["rare apple", "common pear", "common plum", "common fig"])
    stack.import_conversation(f"{project}-huge", [f"rare rare {n}" for n in range(400)])
    assert memory.search("rare common", 1, mode="keyword")[0].text == "rare apple"
