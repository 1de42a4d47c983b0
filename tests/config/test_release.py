import os
import runpy
import shutil
import subprocess

import pytest

from afterword.config import release
from afterword.config.release import Release


@pytest.fixture
def copy(tmp_path):
    """An installation that holds only the module under test, written long ago."""
    (tmp_path / "copy" / "config").mkdir(parents=True)
    os.utime(shutil.copy(release.__file__, tmp_path / "copy" / "config"), (1, 1))
    return tmp_path / "copy"


def installed_in(folder):
    return Release(**vars(runpy.run_path(str(folder / "config" / "release.py"))["installed"]()))


def git(folder, *arguments):
    identity = ["-c", "user.name=Ann", "-c", "user.email=ann@example.com"]
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(
        ["git", *identity, *arguments], cwd=folder, env=environment, check=True, capture_output=True
    )


def commit(folder, name):
    (folder / name).touch()
    git(folder, "add", ".")
    git(folder, "commit", "-m", name)


def test_installing_the_same_version_again_replaces_the_running_one(copy):
    before = installed_in(copy)
    assert not installed_in(copy).replaces(before)
    shutil.copy(release.__file__, copy / "config")
    assert installed_in(copy).replaces(before)


@pytest.mark.parametrize("making", [["clone", ".", "../user"], ["worktree", "add", "../user"]])
def test_only_a_pull_that_brings_a_commit_replaces_the_running_release(copy, making):
    git(copy, "init", "-b", "main")
    commit(copy, "first.py")
    git(copy, *making)
    checkout = copy.with_name("user")
    before = installed_in(checkout)
    git(checkout, "pull", copy, "main")
    git(checkout, "status")
    assert not installed_in(checkout).replaces(before)
    commit(copy, "second.py")
    git(checkout, "pull", copy, "main")
    assert installed_in(checkout).replaces(before)


@pytest.mark.parametrize(("older", "newer"), [("0.9.0", "0.10.0"), ("0.2.0rc1", "0.2.0")])
def test_of_two_installations_only_the_newer_version_replaces_the_other(older, newer, tmp_path):
    old, new = (
        Release(version=older, folder=str(tmp_path.parent), changed_at=5),
        Release(version=newer, folder=str(tmp_path), changed_at=1),
    )
    assert new.replaces(old) and not old.replaces(new)
    assert Release(version=older, folder=new.folder, changed_at=9).replaces(new)  # put back in its place
    assert old.replaces(Release(version=newer, folder=str(tmp_path / "removed"), changed_at=9))
