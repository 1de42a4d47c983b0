"""The store follows a checkout as sessions work in it, and as its history is rewritten."""

import time
from dataclasses import replace

import pytest

from afterword.client.connection import connect
from afterword.producers.history.reading import HistoryReading
from afterword.producers.history.repository import Repository
from afterword.shared.model.location import named
from afterword.shared.protocol.commits import StoreCommits

from ...support.agent import Agent
from ...support.histories import Checkout
from ...support.repositories import git


def rebased(checkout):
    """Puts the branch `side` on a `main` that has moved on."""
    checkout.git("checkout", "main")
    checkout.commit(f"Move main on {len(checkout.git('rev-list', 'main').split())}", "main.py")
    checkout.git("rebase", "main", "side")
    checkout.started()


@pytest.fixture
def on_side(checkout):
    checkout.commit("Start the shop", "a.py")
    checkout.git("checkout", "-b", "side")
    checkout.commit("Cap the postage\n\nThe carrier refuses more.", "postage.py")
    checkout.started()
    return checkout


def test_a_start_brings_the_history_and_a_turns_end_what_is_new(checkout):
    checkout.commit("Add the cart", "cart.py")
    agent = checkout.started()
    assert checkout.subjects() == ["Add the cart"]
    checkout.commit("Empty the cart", "cart.py")
    agent.event("Stop")
    assert checkout.subjects() == ["Empty the cart", "Add the cart"]
    checkout.commit("Share the cart", "cart.py")
    agent.end()
    assert len(checkout.stored()) == 3


def test_only_what_is_new_is_read_again(on_side, stack):
    stack.rows("UPDATE commits SET changed = 99 WHERE record = ?", on_side.stored()[0].record.id)
    on_side.commit("Go on", "a.py")
    on_side.started()
    assert [each.changed for each in on_side.stored()] == [1, 99, 1]


def test_a_commit_on_a_branch_that_the_session_has_left_is_read_and_an_old_branch_is_not(checkout):
    checkout.commit("Start the shop", "a.py")
    checkout.git("checkout", "-b", "old")
    checkout.commit("An idea of long ago", "a.py")
    checkout.git("checkout", "main")
    agent = checkout.started()
    checkout.git("checkout", "-b", "new")
    checkout.commit("Work of this turn", "a.py", at=time.time())
    checkout.git("checkout", "main")
    agent.event("Stop")
    assert checkout.subjects() == ["Work of this turn", "Start the shop"]


def test_a_repository_that_a_session_only_visits_is_not_read(checkout, stack, tmp_path):
    checkout.commit("Add the cart", "cart.py")
    (other := Checkout(stack, checkout.project, checkout.folder / "vendor")).commit("Their work", "lib.py")
    checkout.started().event("Stop", cwd=str(other.folder))
    assert checkout.subjects() == ["Add the cart"]


def test_a_submodules_paths_are_given_from_the_projects_root(checkout, stack, tmp_path):
    (library := Checkout(stack, checkout.project, tmp_path / "library")).commit("Parse dates", "dates.py")
    checkout.git("submodule", "add", library.folder, "lib")
    checkout.commit("Add the library")
    Agent(stack, checkout.project, checkout.folder / "lib").start()
    assert (checkout.behind("lib/dates.py"), checkout.behind("lib")) == (["Parse dates"], ["Add the library"])


def test_switching_branches_drops_nothing(on_side):
    on_side.git("checkout", "main")
    on_side.started()
    assert len(on_side.stored()) == 2


def test_a_rebased_commit_keeps_its_record_and_takes_the_new_hash(on_side):
    before = on_side.stored()[0]
    rebased(on_side)
    [now] = [each for each in on_side.stored() if each.record.title == "Cap the postage"]
    assert (now.record.id, now.hash, now.record.ref) == (
        before.record.id,
        *[on_side.git("rev-parse", "side")] * 2,
    )
    assert now.hash != before.hash


@pytest.mark.parametrize("message", ["Cap the postage\n\nThe law says so.", "Limit it\n\nThe law says so."])
def test_an_amended_commit_is_there_once_in_its_new_words(on_side, memory, message):
    on_side.git("commit", "--amend", "-m", message)
    on_side.started()
    assert [each.record.text for each in on_side.stored()] == [message, "Start the shop"]
    assert memory.search("carrier", mode="keyword") == []


def test_an_amend_that_is_undone_gives_the_earlier_words_back(on_side):
    before = on_side.stored()[0]
    on_side.git("branch", "pushed")
    on_side.git("commit", "--amend", "-m", "Cap the postage\n\nThe law says so.")
    on_side.started()
    assert [each.record.text[-12:] for each in on_side.stored()] == ["law says so.", "art the shop"]
    on_side.git("reset", "--hard", "pushed")
    on_side.started()
    assert (on_side.stored()[0].record, len(on_side.stored())) == (before.record, 2)


@pytest.mark.parametrize("collected", [False, True])
def test_a_commit_that_no_branch_holds_goes(on_side, memory, collected):
    on_side.git("checkout", "main")
    on_side.git("branch", "-D", "side")
    if collected:
        on_side.git("reflog", "expire", "--expire=now", "--all")
        on_side.git("gc", "--prune=now")
    on_side.started()
    assert (on_side.subjects(), memory.search("carrier", mode="keyword")) == (["Start the shop"], [])


def test_a_dropped_commit_returns_with_its_branch(on_side):
    on_side.git("reset", "--hard", "main")
    assert on_side.imported() == {"known": 1, "dropped": 1}
    on_side.git("reset", "--hard", "ORIG_HEAD")
    on_side.started()
    assert on_side.subjects() == ["Cap the postage", "Start the shop"]


def test_a_cherry_pick_is_one_commit_that_outlives_either_branch(on_side):
    on_side.git("checkout", "main")
    on_side.git("cherry-pick", "-x", "side")
    on_side.started()
    assert on_side.subjects() == ["Cap the postage", "Start the shop"]
    on_side.git("reset", "--hard", "HEAD~")
    on_side.started()
    assert on_side.stored()[0].hash == on_side.git("rev-parse", "side")


def test_a_worktrees_detached_commit_stays_while_it_is_checked_out(on_side, stack, tmp_path):
    on_side.git("worktree", "add", "--detach", tmp_path / "trial")
    (trial := Checkout(stack, on_side.project, tmp_path / "trial")).commit("Try it", "b.py")
    trial.started()
    on_side.git("commit", "--amend", "-m", "Limit it")
    on_side.started()
    assert {"Try it", "Limit it"} < set(on_side.subjects())


def test_another_clone_drops_nothing_that_it_never_had(on_side, stack, tmp_path):
    git(tmp_path, "clone", "--single-branch", "--branch=main", on_side.folder, "second")
    (second := Checkout(stack, on_side.project, tmp_path / "second")).commit("A slip", "a.py")
    second.started()
    second.git("reset", "--hard", "HEAD~")
    second.started()
    assert on_side.subjects() == ["Cap the postage", "Start the shop"]


def test_the_end_of_a_shallow_clone_claims_no_file_until_it_is_deepened(on_side, stack, tmp_path):
    git(tmp_path, "clone", "--depth=1", f"file://{on_side.folder}", "shallow")
    shallow = Checkout(stack, f"{on_side.project}-shallow", tmp_path / "shallow")
    shallow.started()
    assert (shallow.subjects(), shallow.behind("a.py")) == (["Cap the postage"], [])
    shallow.git("fetch", "--unshallow")
    shallow.started()
    assert (shallow.behind("a.py"), shallow.behind("postage.py")) == (["Start the shop"], ["Cap the postage"])


def test_what_a_shallow_fetch_cuts_off_is_kept(on_side, stack, tmp_path):
    git(tmp_path, "clone", "--depth=2", f"file://{on_side.folder}", "shallow")
    (shallow := Checkout(stack, f"{on_side.project}-shallow", tmp_path / "shallow")).started()
    on_side.commit("Go on", "a.py")
    shallow.git("fetch", "--depth=1")
    shallow.git("reset", "--hard", "origin/side")
    shallow.started()
    assert shallow.subjects() == ["Go on", "Cap the postage", "Start the shop"]


def test_a_revert_and_the_revert_of_that(on_side):
    on_side.git("revert", "--no-edit", "HEAD")
    on_side.started()
    assert on_side.reverted() == {"Cap the postage": (first := 'Revert "Cap the postage"')}
    on_side.git("revert", "--no-edit", "HEAD")
    on_side.started()
    assert on_side.reverted() == {first: on_side.subjects()[0]}


def test_a_revert_is_known_after_a_rebase_and_undone_when_it_is_dropped(on_side):
    on_side.git("revert", "--no-edit", "HEAD")
    rebased(on_side)
    assert list(on_side.reverted()) == ["Cap the postage"]
    on_side.git("reset", "--hard", "HEAD~")
    on_side.started()
    assert on_side.reverted() == {}


def test_a_revert_in_its_own_words_is_known_by_the_hash(on_side):
    on_side.commit(f"Lift the cap\n\nThis reverts commit {on_side.git('rev-parse', 'HEAD')}.", "postage.py")
    on_side.started()
    assert on_side.reverted() == {"Cap the postage": "Lift the cap"}


@pytest.mark.parametrize("purge", [False, True])
def test_a_forgotten_commit_never_comes_back(on_side, memory, purge):
    memory.forget(on_side.stored()[0].record.id, purge=purge)
    assert on_side.imported() == {"known": 1, "forgotten": 1}
    rebased(on_side)
    on_side.git("commit", "--amend", "-m", "Limit it\n\nThe carrier refuses more.")
    on_side.started()
    assert on_side.subjects() == ["Move main on 1", "Start the shop"]


def test_a_forgotten_revert_still_counts(on_side, memory):
    on_side.git("revert", "--no-edit", "HEAD")
    on_side.started()
    memory.forget(on_side.stored()[0].record.id)
    on_side.commit("Go on", "a.py")
    on_side.started()
    assert list(on_side.reverted()) == ["Cap the postage"]


def test_a_forgotten_project_gets_only_later_commits(on_side, stack):
    stack.cli("forget", "--project", on_side.project, "--yes")
    on_side.commit("Begin again", "a.py")
    on_side.started()
    assert on_side.subjects() == ["Begin again"]


@pytest.mark.parametrize("options", [(), ("--purge",)])
def test_a_project_that_is_forgotten_while_it_is_read_gets_none_of_the_rest(checkout, stack, options):
    for n in range(3):
        checkout.commit(f"Change {n} of {checkout.project}", "a.py")
    with connect(named(checkout.project)) as connection:

        def send(request):
            if not isinstance(request, StoreCommits):
                return connection.send(request)
            connection.send(replace(request, commits=request.commits[:1]))
            stack.cli("forget", "--project", checkout.project, "--yes", *options)
            return connection.send(replace(request, commits=request.commits[1:]))

        HistoryReading(Repository.at(checkout.folder), send, 100).run(lambda *_: None, in_flight=1)
    assert checkout.subjects() == []
    checkout.commit("Begin again", "a.py")
    assert checkout.imported() == {"forgotten": 3, "stored": 1}


def test_nothing_is_read_during_a_pause_and_what_was_committed_in_it_stays_out(checkout, stack):
    checkout.commit("Before the pause", "a.py")
    stack.cli("pause", "--project", checkout.project)
    checkout.commit("During the pause", "a.py", at=time.time())
    checkout.started()
    assert checkout.stored() == []
    stack.cli("resume", "--project", checkout.project)
    checkout.commit("After the pause", "a.py", at=time.time() + 2)
    checkout.started()
    assert checkout.subjects() == ["After the pause", "Before the pause"]
    assert checkout.imported() == {"known": 2, "paused": 1}


def test_the_setting_switches_it_off_but_for_an_import(own_home, tmp_path):
    checkout = Checkout(own_home(AFTERWORD_CAPTURE_COMMITS="false"), "shop", tmp_path / "shop")
    checkout.commit("Add the cart", "cart.py")
    checkout.started()
    assert (checkout.stored(), checkout.imported()) == ([], {"stored": 1})


def test_a_broken_repository_stops_nothing_else(checkout, stack, tmp_path):
    name = checkout.commit("Add the cart", "cart.py")
    (checkout.folder / ".git" / "objects" / name[:2] / name[2:]).unlink()
    (checkout.folder / ".git" / "config").write_text("[broken")
    checkout.started().prompt("The heron waits")
    assert stack.texts(checkout.project) == ["The heron waits"]
    failed = stack.cli("import", checkout.folder, check=False)
    assert failed.returncode and "bad config" in failed.stderr
