"""A fork's transcript repeats its parent's rows under a new session id."""

import copy
import json
import os
import time
import uuid
from datetime import datetime

import pytest

from afterword.shared.protocol.changes import Forget

from ...support.claude_session import ClaudeSession, play_everything
from ...support.harness import write_jsonl


def fork_of(parent, names_parent=False, new_ids=False):
    fork = ClaudeSession(parent.folder)
    for row in copy.deepcopy(parent.rows):
        origin = {"forkedFrom": {"sessionId": parent.id, "messageUuid": row["uuid"]}} if names_parent else {}
        fork.rows.append(
            row | origin | {"sessionId": fork.id} | ({"uuid": str(uuid.uuid4())} if new_ids else {})
        )
    fork.follow_the_clock(behind=300)
    return fork


def time_of(row):
    return datetime.fromisoformat(row["timestamp"]).timestamp()


def forget_session(store, session):
    store.write(Forget(session=session.id))


@pytest.fixture
def parent(tmp_path):
    session = ClaudeSession(tmp_path)
    session.prompt("The launch is on Monday")
    session.bash("make", "built")
    session.reply("Noted.")
    return session


PARENTS = ["The launch is on Monday", "$ make\nbuilt", "Noted."]
KINDS = {
    "--fork-session": {},
    "/branch": {"names_parent": True},
    "the SDK": {"names_parent": True, "new_ids": True},
}


@pytest.mark.parametrize("fork_first", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_shared_rows_are_stored_once_in_either_order(store, tmp_path, kind, fork_first):
    parent = ClaudeSession(tmp_path)
    expected = play_everything(parent)
    fork = fork_of(parent, **KINDS[kind])
    fork.prompt("yes")
    parent.prompt("Go on here")
    for session in [fork, parent] * 2 if fork_first else [parent, fork] * 2:
        store.import_file(session.write())
    assert sorted(store.texts()) == sorted([*expected, "yes", "Go on here"])
    assert {record.count for record in store.records()} == {1}
    assert (store.records()[-1].text, store.records()[-1].session) == ("yes", fork.id)


def test_a_fork_of_a_fork(store, parent):
    child = fork_of(parent)
    child.prompt("Try the other way")
    for session in (parent, child, fork_of(child)):
        store.import_file(session.write())
    assert store.texts() == [*PARENTS, "Try the other way"]


def test_in_a_folder_the_shared_rows_go_to_the_parent(store, parent, tmp_path):
    fork = fork_of(parent)
    os.utime(write_jsonl(tmp_path / "all" / "b.jsonl", parent.rows), (1, 1))
    write_jsonl(tmp_path / "all" / "a.jsonl", fork.rows)
    store.import_file(tmp_path / "all")
    assert [record.session for record in store.records()] == [parent.id] * 3


@pytest.mark.parametrize("parent_read", [False, True], ids=["hooks only", "hooks and transcript"])
def test_a_live_fork_keeps_its_own_words_apart_from_the_copies(store, parent, parent_read):
    for payload, row in zip(parent.payloads, (parent.rows[at] for at in (0, 2, 3)), strict=True):
        store.hook(payload, at=time_of(row) + 0.1)
    if parent_read:
        store.import_file(parent.write())
    fork = fork_of(parent)
    store.hook(fork.prompt("The launch is on Monday"), at=time_of(fork.rows[-1]) + 0.1)
    for session in (fork, parent, fork):
        store.import_file(session.write())
    assert [(each.text, each.session) for each in store.records()] == [
        *((text, parent.id) for text in PARENTS),
        ("The launch is on Monday", fork.id),
    ]


@pytest.mark.parametrize("position", range(3))
@pytest.mark.parametrize("kind", KINDS)
def test_a_forgotten_record_does_not_return(store, parent, kind, position):
    store.import_file(parent.write())
    store.forget(store.records()[position])
    store.import_file(fork_of(parent, **KINDS[kind]).write())
    assert store.texts() == PARENTS[:position] + PARENTS[position + 1 :]


def test_a_forgotten_prompt_that_only_a_hook_gave_does_not_return(store, parent):
    store.hook(parent.payloads[0], at=time_of(parent.rows[0]))
    store.forget(store.records()[0])
    store.import_file(fork_of(parent).write())
    assert store.texts() == PARENTS[1:]


def test_a_forgotten_opening_does_not_return_though_its_session_went_on_days_later(store, tmp_path):
    parent = ClaudeSession(tmp_path)
    parent.follow_the_clock(behind=9 * 24 * 3600)
    parent.prompt("The launch is on Monday")
    parent.follow_the_clock(behind=600)
    parent.prompt("Back again")
    store.import_file(parent.write())
    store.forget(store.records()[0])
    store.import_file(fork_of(parent).write())
    assert store.texts() == ["Back again"]


@pytest.mark.parametrize("project", [None, "elsewhere"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_forgotten_session_does_not_return_in_any_project(store, parent, kind, project):
    store.import_file(parent.write())
    forget_session(store, parent)
    fork = fork_of(parent, **KINDS[kind])
    fork.prompt("Start afresh")
    store.import_file(fork.write(), project)
    assert store.texts() == ["Start afresh"]


def test_a_fork_in_another_project_has_a_copy_of_its_own(store, parent):
    store.import_file(parent.write(), "one")
    store.import_file(fork_of(parent).write(), "two")
    assert sorted(record.project for record in store.records()) == ["one"] * 3 + ["two"] * 3


def test_a_fork_that_was_stored_under_its_own_id_is_not_stored_again(store, parent):
    """Earlier versions did not read `forkedFrom`."""
    fork = fork_of(parent, names_parent=True, new_ids=True)
    unmarked = [{key: row[key] for key in row.keys() - {"forkedFrom"}} for row in fork.rows]
    store.import_file(write_jsonl(fork.transcript, unmarked))
    store.import_file(fork.write())
    assert store.texts() == PARENTS


def test_sessions_side_by_side_with_the_same_words_and_numbered_calls_stay_two(store, tmp_path):
    sessions, now = [ClaudeSession(tmp_path) for _ in range(2)], time.time()
    for session in sessions:
        session.follow_the_clock()
        store.hook(session.prompt("Fix the build"), at=now)
        ref = session.bash("make", "built")["tool_use_id"]
        session.rows = json.loads(json.dumps(session.rows).replace(ref, "functions.Bash:0"))
    for session in sessions:
        store.import_file(session.write())
    assert sorted(record.session for record in store.records()) == sorted([each.id for each in sessions] * 2)


def test_a_gemini_chat_that_was_loaded_under_a_new_id(store, tmp_path):
    message = {"id": str(uuid.uuid4()), "timestamp": "2026-03-01T10:00:00Z", "type": "user", "content": "Hi"}
    for name in ("first", "second"):
        header = {"sessionId": str(uuid.uuid4()), "projectHash": "0"}
        store.import_file(write_jsonl(tmp_path / f"{name}.jsonl", [header, message]), "shop")
    assert store.texts() == ["Hi"]
