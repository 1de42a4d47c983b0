"""Triggers, guards and pins pass to a new wording that an import brings."""

import time

import pytest

from afterword.shared.model.identity import record_id
from afterword.shared.portable import instruction_lines
from afterword.shared.protocol.changes import Pin, SetTriggers

from .test_succession import GUARD, NEW, OLD, marks


def entry(id, text, **fields):
    return {"entry": "record", "id": id, "project": "shop", "kind": "memory", "type": "note"} | {
        "text": text,
        "origin": "saved",
        "time": time.time(),
        **fields,
    }


@pytest.mark.parametrize("batches", [[[0, 1]], [[0], [1]], [[1], [0]]], ids=["together", "old", "new first"])
def test_a_wording_that_an_import_brings_takes_over(shop, batches):
    old = shop.write(Pin(id=shop.remember(OLD, **GUARD).id, pinned=True))
    entries = [entry(old.id, OLD, state="superseded", replaced_by="newer"), entry("newer", NEW)]
    for batch in batches:
        shop.merge([entries[at] for at in batch])
    assert marks(shop) == [(NEW, GUARD["triggers"], True, True)]
    shop.forget("newer")
    assert marks(shop) == [(OLD, GUARD["triggers"], True, True)]


def test_an_agents_wording_in_an_import_leaves_the_guard_in_force(shop):
    old = shop.remember(OLD, **GUARD)
    shop.merge(
        [entry(old.id, OLD, state="superseded", replaced_by="newer"), entry("newer", NEW, origin="agent")]
    )
    assert [each.id for each in shop.current() if each.guard] == [old.id]


@pytest.mark.parametrize(("line", "guarded"), [(NEW, [NEW]), ("The office is in Lyon", [])])
def test_a_line_that_is_reworded_in_its_file_keeps_its_guard(shop, line, guarded):
    def file_holds(*lines):
        metadata = instruction_lines.metadata_of({"CLAUDE.md": ["claude-code"]})
        entries = [entry(record_id(text), text, metadata=metadata) for text in lines]
        listing = {"entry": "listing", "project": "shop", "file": "CLAUDE.md"}
        shop.merge(
            [*entries, listing | {"records": [each["id"] for each in entries]}], instruction_lines.CAUSE
        )

    sibling = "Use port 8080 for the docs server"
    file_holds(OLD, sibling)
    shop.write(SetTriggers(id=shop.current()[0].id, **GUARD))
    file_holds(line, sibling)
    assert [each.text for each in shop.current() if each.guard] == guarded
