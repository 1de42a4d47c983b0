"""A trigger is checked in one way, wherever it comes from."""

import pytest

from afterword.producers.importing.stores.export import EXPORT
from afterword.producers.importing.stores.reading import Reading
from afterword.producers.importing.stores.shared_file import read_shared
from afterword.shared.model.errors import InvalidInput
from afterword.shared.model.events import ObservationType, ToolCall
from afterword.shared.model.triggers import LARGE_WRITE_CHARS, checked_triggers, matches
from afterword.shared.scrub import Scrubber

from ...support.files import written_by_hand
from ...support.harness import write_jsonl
from ...support.workbench import Workbench

WRONG = pytest.mark.parametrize("trigger", ["cmd:deploy", "write:small", "bash:", "path: ", "deploy"])
LARGE_WRITE = ToolCall(
    name="Write", type=ObservationType.FILE_EDIT, files=("a.py",), after="x" * (LARGE_WRITE_CHARS + 1)
)
DEPLOY = ToolCall(name="Bash", type=ObservationType.COMMAND, subject="deploy now")


def guard_with(trigger):
    return {"id": "abc", "project": "shop", "kind": "memory", "text": "Ask first", "guard": True} | {
        "triggers": [trigger]
    }


def read_export(folder, trigger):
    file = written_by_hand(folder / "export.jsonl", guard_with(trigger))
    reading = Reading(file, None, Scrubber(), on_damage=lambda line, reason: pytest.fail(reason))
    return list(EXPORT.read(reading)), reading.notes


@WRONG
def test_typed_input_refuses_it(trigger):
    with pytest.raises(InvalidInput, match="each one of tool:NAME"):
        checked_triggers(trigger)


@WRONG
def test_the_shared_file_refuses_its_line(trigger, tmp_path):
    file, damaged = write_jsonl(tmp_path / "shared.jsonl", [guard_with(trigger)]), []
    assert read_shared(file, Scrubber(), lambda line, reason: damaged.append(line)) == {}
    assert damaged == [1]


@WRONG
def test_an_export_that_holds_it_is_read_whole_with_a_note(trigger, tmp_path):
    [entry], [note] = read_export(tmp_path, trigger)
    assert entry.triggers == [trigger] and note.startswith("abc has a trigger that is none of")


@WRONG
def test_a_store_that_holds_it_is_exported_whole(trigger, tmp_path):
    shop = Workbench(tmp_path)
    shop.merge([{"entry": "record"} | guard_with(trigger)])
    assert [each["triggers"] for each in shop.exported() if each["entry"] == "record"] == [[trigger]]


def test_sharing_it_is_refused_with_the_remedy(stack, project, tmp_path):
    imported = guard_with("cmd:deploy") | {"id": project[:8], "project": project}
    stack.cli("import", written_by_hand(tmp_path / "export.jsonl", imported))
    refused = stack.cli("share", "--project", project, "--file", tmp_path / "shared.jsonl", check=False)
    assert f"{project[:8]} has a trigger of unknown kind" in refused.stderr
    assert not (tmp_path / "shared.jsonl").exists()


@WRONG
def test_once_stored_it_matches_no_call(trigger):
    assert not matches(trigger, LARGE_WRITE) and not matches(trigger, DEPLOY)


def test_a_trigger_that_typed_input_accepts_means_the_same_in_an_export(tmp_path):
    [entry], notes = read_export(tmp_path, " Bash : deploy")
    assert (checked_triggers(entry.triggers), notes) == (["bash:deploy"], [])
    assert [matches(entry.triggers[0], call) for call in (DEPLOY, LARGE_WRITE)] == [True, False]


def test_write_large_matches_a_large_write():
    assert matches("write:large", LARGE_WRITE)
