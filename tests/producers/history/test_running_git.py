"""Reading a stranger's repository runs nothing of theirs, and changes nothing."""

import os
import subprocess

import pytest

from afterword.producers.history.repository import Repository
from afterword.shared.projects.blaming import commits_of_line
from afterword.shared.projects.running_git import GitFailed

from ...support.histories import Checkout
from ...support.repositories import git

PROGRAMS = """core.fsmonitor core.pager core.editor core.sshCommand core.askPass core.alternateRefsCommand
    pager.log pager.blame pager.rev-list diff.external diff.marked.textconv diff.marked.command
    filter.marked.clean filter.marked.smudge filter.marked.process gpg.program gpg.ssh.program
    credential.helper remote.origin.uploadpack"""
DISPLAY = {
    "log.showSignature": "true",
    "log.showRoot": "false",
    "log.follow": "true",
    "log.decorate": "full",
    "log.diffMerges": "separate",
    "log.date": "relative",
    "format.pretty": "oneline",
    "color.ui": "always",
    "diff.renames": "copies",
    "diff.orderFile": "missing",
    "blame.ignoreRevsFile": "missing",
    "notes.displayRef": "refs/notes/*",
}


@pytest.fixture
def marker(tmp_path):
    """A script that leaves the file `ran` beside itself."""
    (script := tmp_path / "marker").write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/ran\nexit 1\n')
    script.chmod(0o755)
    return script


def has_run(marker):
    return (marker.parent / "ran").exists()


def snapshot(folder):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")
    }


def sign_head(checkout):
    head, _, message = checkout.git("cat-file", "commit", "HEAD").partition("\n\n")
    signed = f"{head}\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n{message}\n"
    (file := checkout.folder / ".git" / "signed").write_text(signed)
    checkout.git("update-ref", "HEAD", name := checkout.git("hash-object", "-t", "commit", "-w", file))
    return name


def test_no_program_that_the_configuration_names_is_run(checkout, marker, user_home, monkeypatch, tmp_path):
    (checkout.folder / ".gitattributes").write_text("* diff=marked filter=marked\n")
    (checkout.folder / "old.py").write_text("".join(f"line {number}\n" for number in range(30)))
    checkout.commit("Start the shop")
    checkout.git("mv", "old.py", "new.py")
    checkout.commit("Rename it", "new.py")
    checkout.git("notes", "add", "-m", "A note")
    name = sign_head(checkout)
    aliases = {f"alias.{each}": f"!{marker}" for each in ("log", "rev-list", "cat-file", "blame", "ls-tree")}
    for key, value in (dict.fromkeys(PROGRAMS.split(), marker) | aliases | DISPLAY).items():
        checkout.git("config", key, value)
    for hook in ("reference-transaction", "post-index-change", "pre-auto-gc", "post-checkout"):
        (checkout.folder / ".git" / "hooks" / hook).symlink_to(marker)
    (checkout.folder / "git").symlink_to(marker)
    (tmp_path / "config" / "git").mkdir(parents=True)
    (tmp_path / "config" / "git" / "config").write_text(f"[trace2]\neventTarget = {tmp_path}/ran\n")
    before = snapshot(checkout.folder)

    with monkeypatch.context() as inherited:
        for variable in ("GIT_EXTERNAL_DIFF", "GIT_PAGER", "PAGER", "GIT_DIR", "GIT_OBJECT_DIRECTORY"):
            inherited.setenv(variable, str(marker))
        inherited.setenv("GIT_TRACE", str(tmp_path / "ran"))
        inherited.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
        inherited.setenv("PATH", f".:{os.environ['PATH']}")
        inherited.chdir(checkout.folder)
        checkout.started()
        assert commits_of_line(checkout.folder, "new.py", 31)[0].hash == name

    assert checkout.imported() == {"known": 2}
    assert [each.record.text for each in checkout.stored()] == checkout.behind("new.py")
    assert checkout.subjects() == ["Rename it", "Start the shop"]
    assert not has_run(marker) and snapshot(checkout.folder) == before
    subprocess.run(["git", "log", "-1"], cwd=checkout.folder, capture_output=True)
    subprocess.run(["git", "status"], cwd=checkout.folder, capture_output=True)
    assert has_run(marker)  # as it would have, but for the care


@pytest.mark.parametrize(("lacking", "files"), [("blob:none", ["new.py", "old.py"]), ("tree:0", [])])
def test_a_partial_clone_fetches_nothing(checkout, stack, marker, tmp_path, lacking, files):
    (checkout.folder / "old.py").write_text("".join(f"line {number}\n" for number in range(30)))
    checkout.commit("Start the shop")
    checkout.git("mv", "old.py", "new.py")
    checkout.commit("Rename it", "new.py")
    checkout.git("config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--no-checkout", f"--filter={lacking}", f"file://{checkout.folder}", "partial")
    partial = Checkout(stack, checkout.project, tmp_path / "partial")
    partial.git("config", "remote.origin.uploadpack", marker)
    before = snapshot(partial.folder)
    assert partial.imported() == {"stored": 2}
    assert partial.stored()[0].record.files == files
    assert not has_run(marker) and snapshot(partial.folder) == before


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_another_users_repository_is_read_only_if_git_trusts_it(checkout, monkeypatch, tmp_path):
    name = checkout.commit("Add the cart", "cart.py")
    os.chown(checkout.folder, 12345, 12345)
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(GitFailed, match=r"safe\.directory"):
        Repository(checkout.folder).heads(None)
    (tmp_path / ".gitconfig").write_text(f"[safe]\ndirectory = {checkout.folder}\n")
    assert Repository(checkout.folder).heads(None) == [name]


def test_without_git_a_session_goes_on_and_an_import_says_why_not(checkout, stack, monkeypatch, tmp_path):
    checkout.commit("Add the cart", "cart.py")
    monkeypatch.setenv("PATH", str(tmp_path))
    checkout.started().prompt("The heron waits")
    assert stack.texts(checkout.project) == ["The heron waits"]
    with pytest.raises(GitFailed, match="git is not installed"):
        Repository(checkout.folder).heads(None)
