"""Which project a folder is."""

import shutil
import time

import pytest

from afterword.shared.memory.projects.recognising import folders_of, require_project
from afterword.shared.model.errors import InvalidInput
from afterword.shared.model.location import named
from afterword.shared.projects.locating import locate

from ...support.claude_session import ClaudeSession
from ...support.codex_session import START, CodexSession
from ...support.repositories import clone, git, remote, repository


def test_repositories_that_share_a_folder_name_are_two_projects(name_of, tmp_path):
    folders = [repository(tmp_path / parent / "api") for parent in ("a", "b", "c/b")]
    assert [name_of(folder) for folder in folders * 2] == ["api", "b-api", "api-2"] * 2


def test_subfolders_worktrees_and_symlinks_are_one_project(name_of, tmp_path):
    shop = repository(tmp_path / "shop")
    git(shop, "worktree", "add", tmp_path / "hotfix")
    (tmp_path / "link").symlink_to(shop)
    folders = (tmp_path / "hotfix", shop / "src", shop, tmp_path / "link" / "src", shop / "deleted")
    assert {name_of(folder) for folder in folders} == {"shop"}


def test_a_remote_added_later_does_not_split_the_project(name_of, tmp_path):
    shop = repository(tmp_path / "shop")
    before = name_of(shop)
    git(shop, "remote", "add", "origin", "git@example.test:acme/store.git")
    assert name_of(shop) == before


def test_clones_over_ssh_and_https_are_one_project(name_of, tmp_path):
    first = repository(tmp_path / "one", "git@example.test:acme/shop.git")
    second = repository(tmp_path / "two", "https://example.test/Acme/shop")
    assert name_of(first) == name_of(second)


def test_a_remotes_password_is_no_part_of_the_location(tmp_path):
    shop = repository(tmp_path / "shop", "https://dev:" + "hunter2@example.test/acme/shop.git")
    assert "hunter2" not in repr(locate(str(shop)))


def test_a_repository_within_another_is_its_own_project(name_of, tmp_path):
    outer = repository(tmp_path / "outer")
    assert (name_of(outer), name_of(repository(outer / "inner"))) == ("outer", "inner")


def test_folders_outside_git_are_projects_of_their_own(name_of, tmp_path):
    assert [name_of(tmp_path / parent / "notes") for parent in "aba"] == ["notes", "b-notes", "notes"]


def test_a_marker_file_names_the_project_for_subfolders_and_worktrees(name_of, tmp_path):
    shop = repository(tmp_path / "shop")
    git(shop, "worktree", "add", tmp_path / "hotfix")
    (shop / ".afterword").write_bytes(b"\xef\xbb\xbf# ours\r\nstorefront\r\n")
    assert {name_of(shop / "src"), name_of(tmp_path / "hotfix")} == {"storefront"}


def test_a_folder_named_general_is_not_the_general_scope(name_of, tmp_path):
    assert name_of(tmp_path / "chat" / "general") == "chat-general"


def test_another_systems_path_is_not_taken_for_the_current_folders_project(name_of, tmp_path, monkeypatch):
    monkeypatch.chdir(repository(tmp_path / "here"))
    assert name_of(r"C:\Users\dev\shop") == "shop"


def test_a_session_stays_in_its_project_when_the_agent_changes_folder(store, tmp_path):
    session = ClaudeSession(repository(tmp_path / "shop"))
    store.hook(session.prompt("Look at the library"))
    session.folder = repository(tmp_path / "library")
    store.hook(session.bash("ls"))
    assert [record.project for record in store.records()] == ["shop", "shop"]


@pytest.mark.parametrize("name", ["", " ", "a\nb", "x" * 101])
def test_a_name_that_cannot_be_typed_is_refused(name):
    with pytest.raises(InvalidInput, match="project's name"):
        named(name)


@pytest.mark.parametrize("remotes", [("a", "b"), (None, None), ("a", None), (None, "b")])
def test_a_folder_that_is_used_for_another_repository_is_another_project(name_of, tmp_path, remotes):
    names = []
    for number, name in enumerate(remotes):
        review = clone(repository(tmp_path / f"source-{number}"), tmp_path / "review", name and remote(name))
        if not name:
            git(review, "remote", "remove", "origin")
        names.append(name_of(review))
        shutil.rmtree(review)
    assert names == ["review", f"{tmp_path.name}-review"]
    for number, name in enumerate(remotes):
        if name:
            elsewhere = clone(tmp_path / f"source-{number}", tmp_path / f"clone-{number}", remote(name))
            assert name_of(elsewhere) == names[number]


def test_two_repositories_with_one_first_commit_stay_apart_in_one_folder(name_of, tmp_path):
    template, names = repository(tmp_path / "template"), []
    for client in ("a", "b", "a"):
        names.append(name_of(clone(template, tmp_path / "review", remote(client))))
        shutil.rmtree(tmp_path / "review")
    assert names[0] == names[2] != names[1]


def test_files_unpacked_where_a_repository_was_are_another_project(name_of, tmp_path):
    before = name_of(repository(tmp_path / "review"))
    shutil.rmtree(tmp_path / "review")
    assert name_of(tmp_path / "review") == before  # an old transcript names a folder that is gone
    (tmp_path / "review").mkdir()
    assert name_of(tmp_path / "review") != before


def test_a_plain_folder_keeps_its_project_through_git_init_but_not_through_a_clone(name_of, tmp_path):
    for name in ("notes", "scratch"):
        (tmp_path / name).mkdir()
        assert name_of(tmp_path / name) == name
    assert name_of(repository(tmp_path / "notes", remote("notes"))) == "notes"
    assert name_of(clone(repository(tmp_path / "theirs"), tmp_path / "scratch")) != "scratch"


def test_history_imported_before_the_clone_was_made_is_that_clones(name_of, tmp_path):
    before = name_of(tmp_path / "shop")
    assert name_of(clone(repository(tmp_path / "source"), tmp_path / "shop", remote("shop"))) == before


def test_repositories_made_from_one_template_part_with_their_remotes(name_of, tmp_path):
    template = repository(tmp_path / "template")
    one, two = (clone(template, tmp_path / name, remote("template")) for name in ("one", "two"))
    assert name_of(one) == name_of(two)
    for each in (one, two):
        git(each, "remote", "set-url", "origin", remote(each.name))
    assert [name_of(one), name_of(two), name_of(one)] == ["one", "two", "one"]
    assert name_of(clone(template, tmp_path / "three", remote("template"))) == "three"


def test_a_copy_of_a_repository_is_another_project_unless_it_has_the_same_remote(name_of, tmp_path):
    for name, origin in (("local", None), ("hosted", remote("hosted"))):
        name_of(repository(tmp_path / name, origin))
        shutil.copytree(tmp_path / name, tmp_path / f"{name}-copy")
    assert (name_of(tmp_path / "local-copy"), name_of(tmp_path / "hosted-copy")) == ("local-copy", "hosted")


def test_a_remote_that_is_renamed_keeps_its_clones_together(name_of, tmp_path):
    source = repository(tmp_path / "source")
    one, two = (clone(source, tmp_path / name, remote("shop")) for name in ("one", "two"))
    names = {name_of(one), name_of(two)}
    for each, new in ((one, "store"), (one, "market"), (two, "market")):
        git(each, "remote", "set-url", "origin", remote(new))
        names |= {name_of(one), name_of(two)}
    assert names == {"one"}


@pytest.mark.parametrize("has_commits", [True, False])
def test_a_renamed_repository_without_a_remote_is_the_same_project(name_of, tmp_path, has_commits):
    if has_commits:
        repository(tmp_path / "draft")
    else:
        git(tmp_path, "init", "draft")
    before = name_of(tmp_path / "draft")
    assert name_of((tmp_path / "draft").rename(tmp_path / "final")) == before
    assert name_of(repository(tmp_path / "draft")) != before


def test_a_repository_that_was_pushed_and_cloned_again_is_the_same_project(name_of, tmp_path):
    before = name_of(repository(tmp_path / "draft"))
    again = clone(tmp_path / "draft", tmp_path / "work" / "final", remote("final"))
    shutil.rmtree(tmp_path / "draft")
    assert name_of(again) == before


def test_a_rewritten_first_commit_or_an_orphan_branch_splits_nothing(name_of, tmp_path):
    shop = repository(tmp_path / "shop")
    names = {name_of(shop)}
    for commands in (
        [("commit", "--amend", "-m", "Begin")],
        [("checkout", "--orphan", "pages"), ("commit", "-m", "Site")],
    ):
        for command in commands:
            git(shop, *command)
        names.add(name_of(shop))
    assert names == {"shop"}


def test_a_submodule_is_part_of_the_enclosing_project(name_of, tmp_path):
    shop, library = repository(tmp_path / "shop"), repository(tmp_path / "library")
    git(shop, "submodule", "add", library, "vendor/library")
    inside = shop / "vendor" / "library" / "src"
    assert (name_of(inside), locate(str(inside)).root) == ("shop", str(shop))


def test_a_late_event_goes_to_the_repository_that_its_folder_held_then(store, name_of, tmp_path):
    first = name_of(repository(tmp_path / "review", remote("a")))
    spooled, then = ClaudeSession(tmp_path / "review").prompt("About the first"), time.time()
    shutil.rmtree(tmp_path / "review")
    time.sleep(0.02)  # a file's time is as coarse as the kernel's tick
    second = name_of(repository(tmp_path / "review", remote("b")))
    store.hook(spooled, at=then)
    store.hook(ClaudeSession(tmp_path / "review").prompt("About the second"))
    assert [record.project for record in store.records()] == [first, second]
    # The files of the second must not make the memories of the first stale.
    assert [len(folders_of(store.db, require_project(store.db, name).id)) for name in (first, second)] == [
        0,
        1,
    ]


def test_codex_sessions_in_folders_that_are_gone_go_by_the_remote_that_they_name(store, name_of, tmp_path):
    url = "https://dev:" + "hunter2@example.test/acme/{}.git"
    for number, (folder, name) in enumerate((("a1/shop", "shop"), ("b2/shop", "shop"), ("a1/shop", "other"))):
        session = CodexSession(tmp_path, START + 100 * number, git={"repository_url": url.format(name)})
        session.rows[0]["payload"]["cwd"] = str(tmp_path / folder)
        session.prompt("Why does the ledger drift?")
        store.import_file(session.write())
    assert [record.project for record in store.records()] == ["shop", "shop", "a1-shop"]
    assert name_of(repository(tmp_path / "clone", remote("shop"))) == "shop"
    assert "hunter2" not in "".join(store.db.iterdump())
