import subprocess

import pytest

from afterword.shared.errors import InvalidInput
from afterword.shared.project import locate, named
from afterword.shared.store.projects import ensure_project

from ..claude_session import ClaudeSession


def git(folder, *arguments):
    identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.test"]
    subprocess.run(["git", *identity, *map(str, arguments)], cwd=folder, check=True, capture_output=True)


def repository(folder, origin=None):
    (folder / "src").mkdir(parents=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "Start")
    if origin:
        git(folder, "remote", "add", "origin", origin)
    return folder


@pytest.fixture
def name_of(store):
    return lambda folder: ensure_project(store.db, locate(str(folder))).name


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
