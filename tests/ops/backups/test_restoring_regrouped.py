"""Restoring after projects were renamed, merged or split, or sessions moved."""

from pathlib import Path

import pytest

from afterword.shared.memory.projects.recognising import note_checkout, require_project
from afterword.shared.projects.locating import locate
from afterword.shared.projects.recognition import Checkout
from afterword.shared.protocol.projects import AcceptMarker, MergeProjects, Move, RenameProject, SplitProject
from afterword.shared.store.projects import add_checkout

from ...support.claude_session import ClaudeSession
from ...support.homes import rows
from ...support.repositories import repository
from ...support.scenes import RULE, sibling

NOTE = "The discount is 40 percent"


def rename(quiet, project, into):
    quiet.write(RenameProject(project=project, into=into))


def move(quiet, what, into):
    quiet.write(Move(ids=[what], into=into))


def contents(quiet):
    query = "SELECT name, kind, text FROM records r JOIN scopes p ON p.id = r.project ORDER BY 1, 2, 3"
    return rows(quiet.home.database, query)


def sessions(quiet):
    query = "SELECT p.name, s.name, forgotten_at FROM sessions s JOIN projects p ON p.id = project"
    return sorted(rows(quiet.home.database, query))


def give_remote(quiet, project, origin):
    with quiet.store() as store:
        add_checkout(store.db, Checkout(project=require_project(store.db, project).id, origin=origin))


@pytest.fixture
def taught(quiet, session):
    session.prompt(RULE)
    session.reply("Done.")
    quiet.watch(session)
    with quiet.store() as store:
        store.consolidate()
        assert store.rules()
    quiet.remember("Posts are written in Markdown", project="blog")
    return quiet


@pytest.mark.parametrize("restored_between", [False, True])
@pytest.mark.parametrize("parting", [RenameProject, MergeProjects])
def test_a_record_does_not_follow_its_projects_name_to_another(quiet, parting, restored_between):
    note = quiet.remember(NOTE, project="api")
    quiet.remember("Parcels ship on Mondays", project="api2")
    if parting == MergeProjects:
        quiet.remember("Invoices are in euros", project="clienta")
    before, backup = contents(quiet), quiet.back_up()
    quiet.write(parting(project="api", into="clienta"))
    rename(quiet, "api2", "api")
    regrouped = contents(quiet)
    quiet.forget(id=note)
    if restored_between:
        quiet.restore(backup)
    else:
        assert quiet.bring_back(backup, project="api").records == []
    assert quiet.bring_back(backup, project="api" if restored_between else "clienta").records == [note]
    assert contents(quiet) == (before if restored_between else regrouped)


def test_a_moved_session_returns_to_where_it_was_forgotten(taught, session):
    backup = taught.back_up()
    move(taught, session.id, "blog")
    before = contents(taught)
    gone = taught.forget(project="blog").ids
    assert taught.bring_back(backup, project="shop").records == []
    assert sorted(taught.bring_back(backup, project="blog").records) == sorted(gone)
    taught.watch(session)
    assert (contents(taught), sessions(taught)) == (before, [("blog", session.id, None)])


def test_what_was_forgotten_before_a_move_follows_its_session(taught, session):
    backup = taught.back_up()
    with taught.store() as store:
        rule = store.one("rule")
    taught.forget(id=rule.id)
    move(taught, session.id, "blog")
    assert rule.id in taught.bring_back(backup, project="blog").records
    assert {project for project, _, _ in contents(taught)} == {"blog"}


def test_a_memory_that_was_moved_alone_returns_without_its_session(taught, session):
    backup = taught.back_up()
    with taught.store() as store:
        rule = store.one("rule")
    move(taught, rule.id, "blog")
    taught.forget(id=rule.id)
    assert taught.bring_back(backup, project="blog").records == [rule.id]
    assert ("blog", "memory", rule.text) in contents(taught)
    assert sessions(taught) == [("shop", session.id, None)]


def test_a_repository_that_was_split_off_gets_its_own_records_back(quiet, tmp_path):
    for name in ("alpha", "beta"):
        folder = repository(tmp_path / name, f"https://example.test/acme/{name}", marker="review")
        quiet.write(AcceptMarker(), location=locate(str(folder)))
        (session := ClaudeSession(folder)).follow_the_clock()
        session.prompt(f"Always run the {name} linter before committing.")
        quiet.watch(session, None)
        (folder / ".afterword").unlink()
        with quiet.store() as store:
            store.consolidate()
            note_checkout(store.db, require_project(store.db, "review").id, locate(str(folder)))
    backup = quiet.back_up()
    quiet.write(SplitProject(), location=locate(str(folder)))
    before = contents(quiet)
    gone = quiet.forget(project="beta").ids
    assert gone and quiet.bring_back(backup, project="review").records == []
    assert sorted(quiet.bring_back(backup, project="beta").records) == sorted(gone)
    assert contents(quiet) == before


def test_a_plain_restore_closes_a_moved_session_where_it_is(taught, session):
    before, backup = contents(taught), taught.back_up()
    move(taught, session.id, "blog")
    taught.forget(session=session.id)
    taught.restore(backup)
    [(project, _, forgotten_at)] = sessions(taught)
    assert project == "shop" and forgotten_at
    taught.bring_back(backup)
    assert contents(taught) == before


def test_what_is_missing_joins_the_project_and_the_session_that_it_is_here(taught, session):
    before, backup = contents(taught), taught.back_up()
    rename(taught, "blog", "journal")
    taught.remember(NOTE, project="journal")
    move(taught, session.id, "fonts")
    session.prompt("now check the kerning tables")
    taught.watch(session)
    taught.bring_back(Path(taught.restore(backup).replaced_store), missing=True)
    taught.watch(session)
    added = [("blog", "memory", NOTE), ("shop", "observation", "now check the kerning tables")]
    assert (contents(taught), sessions(taught)) == (sorted(before + added), [("shop", session.id, None)])


def test_a_new_project_that_took_an_old_name_stays_apart(taught, session):
    backup = taught.back_up()
    rename(taught, "shop", "store")
    (other := sibling(session)).prompt("now check the kerning tables")
    taught.watch(other, "fonts")
    rename(taught, "fonts", "shop")
    taught.bring_back(Path(taught.restore(backup).replaced_store), missing=True)
    taught.watch(other, "fonts")
    assert [project for project, _, text in contents(taught) if "kerning" in text] == ["restored-shop"]


@pytest.mark.parametrize(("remote", "expected"), [("acme/shop", "shop"), ("other/shop", "restored-shop")])
@pytest.mark.parametrize("name", ["shop", "webshop"])
def test_remotes_count_for_more_than_names(quiet, name, remote, expected):
    quiet.remember("Parcels ship on Mondays", project="blog")
    early = quiet.back_up()
    quiet.remember(NOTE, project=name)
    give_remote(quiet, name, remote)
    replaced = Path(quiet.restore(early).replaced_store)
    quiet.remember("Invoices are in euros")
    give_remote(quiet, "shop", "acme/shop")
    quiet.bring_back(replaced, missing=True)
    project = name if (name, remote) == ("webshop", "other/shop") else expected
    assert (project, "memory", NOTE) in contents(quiet)
    query = "SELECT name FROM checkouts c JOIN projects p ON p.id = project WHERE origin = ?"
    assert rows(quiet.home.database, query, remote) == [(project,)]
