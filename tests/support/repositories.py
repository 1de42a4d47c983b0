"""Real git repositories for tests."""

import os
import subprocess
import uuid


def git(folder, *arguments, **variables):
    """Runs git, and returns what it printed."""
    settings = ["user.name=Dev", "user.email=dev@example.test", "protocol.file.allow=always"]
    options = [word for setting in settings for word in ("-c", setting)]
    command = ["git", *options, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, env=os.environ | variables, check=True, capture_output=True)
    return done.stdout.decode(errors="replace").strip()


def empty_repository(folder):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "--initial-branch=main")
    return folder


def commit(folder, message, *paths, at=None, **variables):
    """Adds a line to each file, commits all that has changed, and returns the hash. `at` is its time."""
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with (folder / path).open("a") as file:
            file.write(f"# {uuid.uuid4().hex}\n")
    if at is not None:
        variables = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"@{int(at)} +0000") | variables
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--allow-empty-message", "-m", message, **variables)
    return git(folder, "rev-parse", "HEAD")


def repository(folder, origin=None, *, marker=None):
    """Makes one with a first commit of its own."""
    (folder / "src").mkdir(parents=True)
    git(folder, "init")
    (folder / "src" / "id").write_text(uuid.uuid4().hex)
    if marker is not None:
        (folder / ".afterword").write_text(f"{marker}\n")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Start")
    if origin:
        git(folder, "remote", "add", "origin", origin)
    return folder


def clone(source, folder, origin=None):
    """Clones a repository. With `origin`, the clone is as if it had come from there."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    git(source, "clone", source, folder)
    if origin:
        git(folder, "remote", "set-url", "origin", origin)
    return folder


def remote(name):
    return f"git@example.test:acme/{name}.git"
