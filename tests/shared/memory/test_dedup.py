import pytest

from afterword.config.membership import Role
from afterword.shared.memory.observations import ObservationWriter
from afterword.shared.store.database import transaction
from afterword.workers.base.storing import ItemStorer

from ...support.claude_session import ClaudeSession, play_everything


def test_a_repeat_with_the_same_result_is_folded_and_counted(store, session):
    store.hook(*(session.bash("pytest", "3 passed") for _ in range(3)))
    assert store.counted() == [("3 passed", 3)]


def test_a_changed_result_is_kept_even_when_an_earlier_run_gave_it(store, session):
    for result in ("1 failed", "1 passed", "1 failed"):
        store.hook(session.bash("pytest", result))
    assert store.counted() == [("1 failed", 1), ("1 passed", 1), ("1 failed", 1)]


def test_the_same_words_with_another_outcome_are_kept(store, session):
    store.hook(session.bash("make", "done"), session.bash("make", error="done"))
    assert [record.outcome for record in store.records()] == ["success", "failure"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("3 passed in 0.12s", "3 passed in 1.40s"),
        ("ok  \tshop/cart\t0.012s", "ok  \tshop/cart\t(cached)"),
        ("--- PASS: TestCart (0.01s)", "--- PASS: TestCart (0.03s)"),
        ("Time:        1.2 s", "Time:        1.9 s"),
    ],
)
def test_how_long_the_tests_took_is_not_their_result(store, session, first, second):
    store.hook(session.bash("make test", first), session.bash("make test", second))
    assert [record.count for record in store.records()] == [2]


def test_a_measured_duration_is_a_result(store, session):
    store.hook(session.bash("./bench", "p95: 12 ms"), session.bash("./bench", "p95: 340 ms"))
    assert store.counted() == [("p95: 12 ms", 1), ("p95: 340 ms", 1)]


def test_nothing_is_folded_across_an_edit(store, session):
    store.hook(session.bash("pytest", "1 failed"), session.edit("a.py"), session.bash("pytest", "1 failed"))
    assert store.counted() == [("1 failed", 1), ("+a + b", 1), ("1 failed", 1)]


def test_nothing_is_folded_across_sessions(store, session):
    store.hook(session.bash("pytest", "ok"), ClaudeSession(session.folder).bash("pytest", "ok"))
    assert store.counted() == [("ok", 1), ("ok", 1)]


@pytest.mark.parametrize("late", ["edit", "result"])
def test_what_arrives_late_between_folded_runs_unfolds_them(store, session, late):
    for second in (10, 20, 40, 50):
        store.hook(session.bash("pytest", "1 failed"), at=second)
    store.hook(
        session.edit("a.py", new="passed") if late == "edit" else session.bash("pytest", "+passed"), at=30
    )
    assert store.counted() == [("1 failed", 2), ("+passed", 1), ("1 failed", 2)]


def test_a_hook_that_is_wired_twice_stores_each_event_once(store, session):
    expected = play_everything(session)
    for payload in session.payloads:
        store.hook(payload, payload)
    assert sorted(store.texts()) == expected
    assert {record.count for record in store.records()} == {1}


@pytest.mark.parametrize("routes", ["h", "t", "ht", "th", "tt", "htht"])
def test_hook_and_transcript_give_the_same_records_in_any_order(store, session, routes):
    expected = play_everything(session)
    for route in routes:
        store.hook(*session.payloads) if route == "h" else store.import_file(session.write())
    assert sorted(store.texts()) == expected
    assert {record.count for record in store.records()} == {1}


@pytest.mark.parametrize("missed", range(1, 16))
def test_the_transcript_restores_the_events_that_hooks_missed(store, session, missed):
    expected = play_everything(session)
    store.hook(*session.payloads[missed:])
    store.import_file(session.write())
    assert sorted(store.texts()) == expected


def test_two_subagents_with_the_same_answer_are_both_kept(store, session):
    session.subagent("Check the docs", "make docs", "All fine.")
    session.subagent("Check the tests", "make test", "All fine.")
    store.hook(*session.payloads)
    store.import_file(session.write())
    titles = [record.title for record in store.records() if record.type == "subagent"]
    assert titles == ["Subagent: Check the docs", "Subagent: Check the tests"]


@pytest.mark.parametrize("into", [None, "elsewhere"])
def test_no_kind_of_forgotten_record_returns_by_any_route(store, session, into):
    play_everything(session)
    session.bash("ls", "a.py")
    session.bash("ls", "a.py")
    store.hook(*session.payloads)
    for record in store.records():
        store.forget(record)
    store.import_file(session.write(), into)
    store.hook(*session.payloads)
    assert store.texts() == []


def test_forgetting_one_yes_keeps_the_other(store, session):
    store.hook(session.prompt("yes"), session.prompt("yes"))
    store.forget(store.records()[0])
    store.import_file(session.write())
    assert store.texts() == ["yes"]


def test_one_bad_event_in_a_batch_costs_only_itself(store):
    turn = {"kind": "prompt", "channel": "conversation", "agent": "conversation", "session": "s"}
    items = [turn | {"delivery": text, "text": text} for text in ("one", "two", "three")]
    items[1]["kind"] = "unheard of"
    with transaction(store.db):
        storer = ItemStorer(store.db, ObservationWriter(store.db, urgent=False), None, Role())
        assert storer.store_batch(items, "batch") == ["stored", "set_aside", "stored"]
    assert store.texts() == ["one", "three"]
