"""Real git repositories for tests."""

import subprocess
import uuid


def git(folder, *arguments):
    settings = ["user.name=Dev", "user.email=dev@example.test", "protocol.file.allow=always"]
    options = [word for setting in settings for word in ("-c", setting)]
    subprocess.run(["git", *options, *map(str, arguments)], cwd=folder, check=True, capture_output=True)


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
