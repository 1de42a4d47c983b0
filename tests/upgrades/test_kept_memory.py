"""Today's stack, started on what each released format wrote, gives the same memory."""

import json

import pytest

from afterword.client import NotFound

from ..support.harness import Stack
from ..support.histories import Checkout
from ..support.kept import AS_ADA, Fixture, kept_names
from .story import PROJECT


@pytest.fixture(scope="module", params=kept_names())
def kept(request, tmp_path_factory):
    return Fixture(request.param, tmp_path_factory.mktemp("kept").resolve()).unpack()


@pytest.fixture(scope="module")
def upgraded(kept):
    stack = Stack(kept.user, **AS_ADA)
    try:
        stack.up().drain()
        yield stack
    finally:
        stack.down()


def assert_holds(stack, records):
    """A record may have gained fields, and a learned fix is weighed again."""
    for record in records:
        with stack.client(record["project"]) as memory:
            shown = json.loads(json.dumps(memory.show(record["id"]).to_dict()))
            weighed = {"importance": shown["importance"]} if record["type"] == "fix" else {}
            assert {name: shown[name] for name in record} == record | weighed
            found = [hit.id for hit in memory.search(record["text"], limit=50, mode="keyword")]
            assert (record["id"] in found) == (record["state"] == "current"), record["text"]


def assert_stays_forgotten(stack, kept):
    assert stack.json("import", kept.user / "transcripts", "--project", PROJECT)["stored"] == 0
    forgotten, export = kept.expected["forgotten"], stack.cli("export").stdout
    assert [word for word in forgotten["words"] if word in export] == []
    with stack.client(PROJECT) as memory:
        for each in forgotten["ids"]:
            with pytest.raises(NotFound):
                memory.show(each)


def test_every_record_is_there_and_is_found(upgraded, kept):
    assert_holds(upgraded, kept.expected["records"])
    edited, by_meaning = kept.expected["edited"], kept.expected["by_meaning"]
    assert [each["text"] for each in upgraded.json("show", edited["id"])["versions"]] == [edited["earlier"]]
    with upgraded.client(PROJECT) as memory:
        assert memory.search(by_meaning["query"], mode="vector")[0].id == by_meaning["id"]


def test_the_spool_is_stored_and_a_pause_still_holds(upgraded, kept):
    assert set(kept.expected["spooled"]) <= set(upgraded.texts(PROJECT))
    status = upgraded.status()
    assert (status.spool, status.set_aside) == (0, 2)  # one from the store, and one from the spool
    assert {pause["project"] for pause in status.pauses} == {"diary"}


def test_the_guard_still_stops_a_call(upgraded, kept):
    call = {"tool_name": "Bash", "tool_input": {"command": "make deploy"}, "tool_use_id": "call"}
    where = {"session_id": "later", "cwd": str(kept.user / PROJECT)}
    reply = upgraded.hook({"hook_event_name": "PreToolUse", **where, **call})
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_importing_its_sources_again_brings_nothing_back(upgraded, kept):
    assert_stays_forgotten(upgraded, kept)


def test_a_forgotten_commit_stays_out(upgraded, kept):
    forgotten = kept.expected.get("forgotten_commit")  # earlier formats had no commits
    checkout = Checkout(upgraded, PROJECT, kept.user / "rebased")
    checkout.commit("Begin anew", "a.py")
    if forgotten:
        checkout.commit(forgotten["message"], "a.py", at=forgotten["at"])
    assert checkout.imported() == {"stored": 1} | ({"forgotten": 1} if forgotten else {})


@pytest.mark.full
def test_its_export_fills_an_empty_home(own_stack, kept):
    stack = own_stack(**AS_ADA).up()
    stack.cli("import", kept.user / "export.jsonl")
    stack.drain()  # its fixes are derived again
    assert_holds(stack, [each for each in kept.expected["records"] if each["kind"] != "document"])
    assert_stays_forgotten(stack, kept)


def test_a_teammate_imports_its_shared_file(stack, memory, project, kept):
    stack.cli("import", kept.user / "afterword-shared.jsonl", "--project", project, "--yes")
    shared = memory.list()
    assert sorted(each.text for each in shared) == kept.expected["shared"]
    assert [each.triggers for each in shared if each.guard] == [["bash:deploy"]]
