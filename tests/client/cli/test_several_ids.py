"""Commands that are given several ids, and `list --type`."""

import pytest

from ...support.claude_session import ClaudeSession
from ...support.scenes import RULE, fix_billing, texts

NOTES = ("Invoices are numbered by year", "The otters ship on Tuesdays", "Staging is behind the VPN")
UNKNOWN = "0000000000aa"


@pytest.fixture
def ids(memory):
    return [memory.remember(text).id for text in NOTES]


@pytest.mark.parametrize("command", ["show", "pin", "confirm", "archive"])
def test_json_is_one_object_for_one_id_and_a_list_in_order_for_several(stack, ids, command):
    assert stack.json(command, ids[0])["id"] == ids[0]
    assert [each["id"] for each in stack.json(command, ids[2], ids[1])] == [ids[2], ids[1]]
    assert [each["id"] for each in stack.json(command, ids[0], ids[0].upper())] == [ids[0]]


def test_each_record_is_changed_and_reported(stack, memory, ids):
    assert stack.cli("archive", *ids[:2]).stdout == f"Archived {ids[0]}.\nArchived {ids[1]}.\n"
    assert texts(memory.list()) == [NOTES[2]]
    stack.cli("confirm", "\n".join(ids[:2]))  # as "$(...)" gives them
    assert sorted(texts(memory.list())) == sorted(NOTES)
    shown = stack.cli("show", *ids).stdout
    assert shown.index(NOTES[0]) < shown.index(NOTES[1]) < shown.index(NOTES[2])


def test_each_record_has_its_own_timeline(stack, memory):
    first, second = (memory.observe(text, session=text[:3]).id for text in NOTES[:2])
    assert [[hit["id"] for hit in hits] for hits in stack.json("timeline", first, second)] == [
        [first],
        [second],
    ]
    assert [hit["id"] for hit in stack.json("timeline", first)] == [first]


def test_commas_join_the_ids_where_other_words_follow(stack, memory, ids):
    both = ",".join(ids[:2])
    stack.cli("trigger", both, "bash:deploy")
    stack.cli("edit", both, "--meta", "team=billing")
    stack.cli("rate", both, "ignored")
    assert [(memory.show(each).triggers, memory.show(each).metadata) for each in ids] == [
        *[(["bash:deploy"], {"team": "billing"})] * 2,
        ([], {}),
    ]
    assert [len(each["ratings"]) for each in stack.json("show", *ids)] == [1, 1, 0]


@pytest.mark.parametrize(
    "words",
    [
        "show",
        "pin",
        "archive",
        "forget",
        "forget --purge",
        "trigger bash:deploy",
        "edit --meta a=b",
        "rate ignored",
    ],
)
def test_one_wrong_id_is_named_and_nothing_is_done(stack, ids, words):
    command, *rest = words.split()
    before = stack.json("show", *ids)
    result = stack.cli(command, f"{ids[0]},{UNKNOWN},{ids[1]}", *rest, check=False)
    assert (result.returncode, result.stdout) == (1, "") and UNKNOWN in result.stderr
    assert stack.json("show", *ids) == before


def test_an_id_is_not_taken_for_a_new_text_nor_one_text_given_to_several(stack, memory, ids):
    assert "with commas" in stack.cli("edit", ids[0], ids[1], "--meta", "a=b", check=False).stderr
    assert "for one record" in stack.cli("edit", ",".join(ids), "All the same", check=False).stderr
    assert stack.cli("trigger", ids[0], ids[1], "bash:deploy", check=False).returncode
    assert [memory.show(each).text for each in ids] == list(NOTES)
    assert stack.json("edit", ids[0], "otters")["text"] == "otters"


@pytest.mark.parametrize("empty", ["", " ", ","])
def test_an_empty_id_does_not_turn_into_forgetting_the_project(stack, project, memory, ids, empty):
    assert stack.cli("forget", empty, "--project", project, check=False).returncode == 1
    assert len(memory.list()) == len(ids)


def test_a_purge_of_several_is_one_account_and_may_name_what_is_already_gone(stack, memory, ids):
    memory.forget(ids[0])
    done = stack.json("forget", *ids[:2], "--purge")
    assert done["ids"] == [ids[1]] and done["out_of_reach"]
    assert texts(memory.list()) == [NOTES[2]]


def test_a_dry_run_shows_a_memory_that_goes_only_with_both_of_its_sources(learner, stack, memory, session):
    other = ClaudeSession(session.folder, session.folder.parent / "more")
    for each, words in ((session, RULE), (other, "Do not deploy on Fridays, ever.")):
        each.prompt(words)
        learner.watches(each)
    turns = [hit.id for hit in memory.list(kind="observation", type="prompt")]
    alone = [stack.json("forget", turn, "--dry-run") for turn in turns]
    assert any(each["spared"] for each in alone)
    together = stack.json("forget", *turns, "--dry-run")
    assert together["spared"] == [] and memory.list()[0].id in together["ids"]


def test_list_keeps_the_types_that_are_named(learner, stack, project, memory, session):
    fix_billing(session).prompt(RULE)
    learner.watches(session)
    memory.remember(NOTES[0])

    def listed(*options):
        return [each["type"] for each in stack.json("list", "--project", project, *options)]

    assert listed("--type", "fix", "--limit", 1) == ["fix"]
    assert listed("--type", "Fix", "--type", "note") == ["note", "fix"]
    assert set(listed("--type", "file-edit")) == {"file_edit"}
    assert "No current workflow in" in stack.cli("list", "--project", project, "--type", "workflow").stderr
    assert "`type` is one of: " in stack.cli("list", "--type", "rules", check=False).stderr
    assert "together" in stack.cli("list", "--type", "rule", "--type", "prompt", check=False).stderr
