"""Forgetting on request, and the audit trail that outlives it."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from afterword.client import InvalidInput, NotFound

from ....support.harness import wait_for
from ....support.scenes import RULE, Learner, fix_billing, said, sibling, texts


@pytest.fixture
def worked(learner, session):
    fix_billing(session).prompt(RULE)
    learner.watches(session)
    return session


def everything(memory):
    return [each for kind in ("memory", "episode", "observation") for each in memory.list(kind=kind)]


@pytest.mark.parametrize("record_type", ["rule", "fix", "session", "file_edit"])
def test_a_forgotten_record_stays_gone_after_import_and_consolidation(learner, memory, worked, record_type):
    [record] = [each for each in everything(memory) if each.type == record_type]
    assert record.id in memory.forget(record.id).ids
    worked.prompt("And one more thing about the billing tests")
    learner.watches(worked)
    assert record_type not in {each.type for each in everything(memory)}
    assert record.id not in {hit.id for hit in memory.search(record.text)}


@pytest.mark.parametrize("words", ["Never deploy", "billing tests are red", "map(Decimal"])
def test_nothing_derived_still_quotes_a_forgotten_observation(learner, memory, worked, words):
    [source] = [each for each in memory.list(kind="observation") if words in each.text]
    memory.forget(source.id)
    assert learner.quoting(words) == []
    learner.watches(worked)
    assert (learner.quoting(words), len(memory.list(kind="episode"))) == ([], 1)


def test_a_forgotten_session_stays_gone_and_leaves_the_rest(learner, memory, worked):
    saved = memory.remember("The office is in Lyon")
    memory.forget(session=worked.id)
    assert "failed" not in learner.watches(worked)
    assert [each.id for each in everything(memory)] == [saved.id]


def test_a_forgotten_project_stays_gone(learner, stack, memory, worked):
    memory.remember("The office is in Lyon")
    stack.cli("forget", "--project", learner.project)
    learner.watches(worked)
    assert learner.quoting("") == []
    assert stack.json("profile", "--project", learner.project) == {"commands": {}, "files": [], "rules": []}


def test_what_another_session_restated_lives_on_in_that_sessions_words(learner, memory):
    learner.hears(said(RULE, "s1", 2), said("No deploys on Fridays, ever.", "s2"))
    assert texts(memory.list()) == [RULE]
    memory.forget(session="s1", project=learner.project)
    assert [(each.text, each.session) for each in memory.list()] == [("No deploys on Fridays, ever.", "s2")]
    memory.forget(session="s2", project=learner.project)
    assert learner.quoting("Fridays") == []


def test_forgetting_a_session_brings_back_the_saved_memory_that_it_had_reversed(learner, memory):
    saved = memory.remember("Use npm")
    learner.hears(said("We switched to pnpm, never use npm."))
    assert memory.show(saved.id).state == "superseded"
    memory.forget(session="s1", project=learner.project)
    assert texts(memory.list()) == ["Use npm"]


@pytest.mark.parametrize(
    ("what", "error"),
    [
        ({}, InvalidInput),
        ({"id": "x", "session": "s"}, InvalidInput),
        ({"session": ""}, InvalidInput),
        ({"project": ""}, InvalidInput),
        ({"session": "no-such-session"}, NotFound),
        ({"project": "no-such-project"}, NotFound),
        ({"id": "nosuchid", "purge": True}, NotFound),
    ],
)
def test_forgetting_nothing_in_particular_is_an_error(memory, what, error):
    with pytest.raises(error):
        memory.forget(**what)


@pytest.mark.full
def test_a_purge_leaves_the_text_in_no_file_and_names_what_it_cannot_reach(own_stack, project, session):
    stack = own_stack().up()
    with stack.client(project) as memory:
        saved = memory.edit(memory.remember("The zorbaquux is first").id, "The zorbaquux is second")
        memory.forget(saved.id)
        memory.forget(saved.id, purge=True)
        assert stack.files_holding("zorbaquux") == []

        kept = memory.remember("The office is in Lyon")
        session.prompt("Never deploy the quibblefrotz on Fridays.")
        Learner(stack, project, memory).watches(session)
        (other := sibling(session)).prompt("Hello")
        stack.drain()
    stack.cli("down")
    stack.hook(session.prompt("A spooled word on the quibblefrotz"), project)
    stack.hook(other.payloads[0], project)
    assert any(stack.home.spool in path.parents for path in stack.files_holding("quibblefrotz"))
    report = stack.cli("forget", "--session", session.id, "--purge").stdout
    assert stack.files_holding("quibblefrotz") == []
    assert session.transcript.name in report.partition("Out of reach")[2]
    assert (stack.found(project, "Lyon"), stack.texts(project)) == ([kept.text], ["Hello"])


def test_every_change_is_audited_without_text_and_show_tells_it(learner, stack, memory):
    learner.hears(RULE)
    [rule] = memory.list()
    memory.edit(rule.id, "Never deploy on Fridays or holidays")
    for change in (memory.pin, memory.archive, memory.confirm):
        change(rule.id)
    shown = stack.cli("show", rule.id).stdout
    for told in ("Learned from", rule.sources[0], "created: stated by the user", "archived: by the user"):
        assert told in shown
    memory.forget(rule.id)
    changes = ["created", "edited", "pinned", "archived", "restored", "confirmed", "forgotten"]
    assert learner.history(rule) == changes
    assert "Fridays" not in str(stack.rows("SELECT * FROM audit"))


@pytest.mark.parametrize("change", ["DELETE FROM audit", "UPDATE audit SET cause = ''"])
def test_the_audit_trail_is_append_only(stack, memory, change):
    memory.remember(RULE)
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        stack.rows(change)


def test_a_write_that_awaits_its_receipt_does_not_carry_its_text_past_a_purge(fragile, project):
    [index] = fragile.processes("index")
    index.suspend()
    with fragile.client(project) as memory, ThreadPoolExecutor() as pool:
        try:
            write = pool.submit(memory.remember, "The snorkelwump is pending")
            [(saved,)] = wait_for(lambda: fragile.rows("SELECT id FROM records WHERE text LIKE '%snorkel%'"))
            purge = pool.submit(memory.forget, saved, purge=True)
            wait_for(lambda: not fragile.rows("SELECT 1 FROM records WHERE id = ?", saved))
        finally:
            index.resume()
        assert purge.result().ids == [saved]
        assert fragile.files_holding("snorkelwump") == []
        with pytest.raises(NotFound, match="purged before"):
            write.result()


def test_a_purged_project_is_in_no_file_and_the_others_are_whole(fragile, project, session):
    other = f"{project}-other"
    with fragile.client(project) as memory, fragile.client(other) as neighbour:
        Learner(fragile, other, neighbour).hears(RULE, "The office is in Lyon")
        memory.edit(memory.remember("The grimblewax is first").id, "The grimblewax is second")
        memory.archive(
            memory.remember("Feed it", metadata={"pet": "grimblewax"}, triggers=["bash:grimblewax"]).id
        )
        session.prompt("Never deploy the grimblewax on Fridays.")
        session.bash(
            "make test-grimblewax", error="Exit code 1\nModuleNotFoundError: No module named 'grimblewax'"
        )
        session.bash("pip install grimblewax", "Installed")
        session.edit("grimblewax.py")
        session.bash("make test-grimblewax", "4 passed")
        Learner(fragile, project, memory).watches(session)
        assert {"rule", "fix"} <= {each.type for each in memory.search("grimblewax", 20)}
        fragile.drain()
        before = everything(neighbour)
        memory.forget(project=project, purge=True)
        assert fragile.files_holding("grimblewax") == []
        assert everything(neighbour) == before
        for mode in ("keyword", "vector"):
            assert neighbour.search("office in Lyon", mode=mode)[0].text == "The office is in Lyon"
