"""Commits in exports, in backups, under stricter rules and in projects that are regrouped."""

import time

import pytest

from ...support.histories import Checkout
from ...support.repositories import git, remote

REVERT = 'Revert "Cap the postage"'


@pytest.fixture
def worked_in(checkout):
    """A checkout with a rename, a revert and a commit that a session made."""
    checkout.commit("Start the shop", "old.py")
    checkout.git("mv", "old.py", "postage.py")
    checkout.commit("Rename it")
    checkout.agent_at_work = agent = checkout.started()
    checkout.commit(
        f"Cap the postage\n\nThe carrier of {checkout.project} refuses more.", "postage.py", at=time.time()
    )
    agent.bash('git commit -m "Cap the postage"')
    checkout.git("revert", "--no-edit", "HEAD")
    agent.end()
    return checkout


def story_of(checkout):
    return checkout.behind("postage.py"), checkout.reverted(), checkout.makers()


def test_an_export_carries_commits_with_all_that_links_them(worked_in, stack, elsewhere, tmp_path):
    (file := tmp_path / "export.jsonl").write_text(stack.cli("export", "--project", worked_in.project).stdout)
    there = Checkout(elsewhere, worked_in.project, worked_in.folder)
    elsewhere.cli("import", file)
    assert story_of(there) == story_of(worked_in)
    assert story_of(there)[1] == {"Cap the postage": REVERT} and any(there.makers().values())
    assert elsewhere.rows("SELECT branch FROM sessions WHERE name = ?", worked_in.agent_at_work.id) == [
        ("main",)
    ]
    assert there.imported() == {"known": 4}


def test_an_export_adds_no_commit_that_is_here_or_was_forgotten_here(worked_in, stack, elsewhere, tmp_path):
    (file := tmp_path / "export.jsonl").write_text(stack.cli("export", "--project", worked_in.project).stdout)
    there = Checkout(elsewhere, f"{worked_in.project}-there", worked_in.folder)
    there.imported()
    elsewhere.cli("forget", there.stored()[2].record.id, "--yes")
    elsewhere.cli("import", file, "--project", there.project)
    assert there.subjects() == [REVERT, "Cap the postage", "Start the shop"]
    assert there.makers()["Cap the postage"] == worked_in.agent_at_work.id


def test_merged_projects_have_each_commit_once(worked_in, stack):
    (other := Checkout(stack, f"{worked_in.project}-other", worked_in.folder)).imported()
    before = story_of(worked_in)
    stack.cli("projects", "merge", worked_in.project, other.project)
    assert story_of(other) == before
    assert other.imported() == {"known": 4}


def test_a_session_that_moves_away_leaves_its_commits(worked_in, stack):
    stack.cli("projects", "move", worked_in.agent_at_work.id, "--to", f"{worked_in.project}-other")
    assert list(worked_in.makers().values()) == [None] * 4


def test_a_repository_that_is_split_off_takes_its_commits(checkout, stack, tmp_path):
    other = Checkout(stack, f"{checkout.project}-other", tmp_path / f"{checkout.project}-other")
    for each in (checkout, other):
        git(each.folder, "remote", "add", "origin", remote(each.project))
        each.commit(f"Start {each.project}", "a.py")
        stack.cli("import", each.folder)
    stack.cli("projects", "merge", other.project, checkout.project)
    stack.cli("projects", "split", "--name", name := f"{checkout.project}-again", cwd=other.folder)
    assert checkout.subjects() == [f"Start {checkout.project}"]
    assert Checkout(stack, name, other.folder).subjects() == [f"Start {other.project}"]


def test_a_purge_leaves_neither_the_message_nor_the_paths(own_home, tmp_path):
    checkout = Checkout(stack := own_home(), "shop", tmp_path / "shop")
    checkout.commit("Hide the narwhal", "plans/okapi.md")
    checkout.imported()
    printed = stack.cli("forget", checkout.stored()[0].record.id, "--purge", "--yes").stdout
    assert stack.files_holding("narwhal") == stack.files_holding("okapi") == []
    assert "repositories" in printed


def test_words_that_a_forget_cut_out_of_a_commit_stay_out_after_a_rebase(checkout, memory):
    said = "The staging host is called bramble and it sits in the basement"
    checkout.commit(f"Move the host\n\n{said}.", "a.py")
    checkout.imported()
    memory.forget(memory.remember(said).id)
    assert checkout.imported() == {"known": 1}
    checkout.git("commit", "--amend", "--no-edit")
    checkout.imported()
    [stored] = checkout.stored()
    assert stored.record.title == "Move the host" and "bramble" not in stored.record.text


def test_a_message_that_the_user_edited_stays_so_after_a_rebase(checkout, memory):
    checkout.commit("Move the host\n\nIt is in the basement.", "a.py")
    checkout.imported()
    memory.edit(checkout.stored()[0].record.id, "Move the host")
    checkout.git("commit", "--amend", "--no-edit")
    checkout.imported()
    assert [each.record.text for each in checkout.stored()] == ["Move the host"]
