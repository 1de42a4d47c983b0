"""What a checkout's git folder says about which repository it is."""

import os
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from .running_git import GitFailed, GitTooSlow, run_git

_FILE_CHARS = 2**20  # a stranger's repository may put anything under the names that are read
_URL_CHARS = 500
_HISTORY_SECONDS = 1
_MADE_ONCE = ("description", "info", "hooks")  # git writes these with the repository, and never again

_ORIGIN = re.compile(r'^\[remote "origin"\][^\[]*?^\s*url\s*=\s*(\S+)', re.MULTILINE)
_HOSTED = re.compile(r"(?:\w[\w+]*://)?(?:[^/]*@)?([\w.-]+)(?::\d+/|[:/])/*([^?#]+?)(?:\.git)?/*")
_SUBMODULE_PATH = re.compile(r'path\s*=\s*"?(.+?)/*"?')

_too_long_to_walk: set[Path] = set()


@dataclass(frozen=True)
class GitFolder:
    """The git folder that all worktrees of one clone have in common."""

    path: Path

    @classmethod
    def of(cls, checkout: Path) -> "GitFolder":
        path = checkout / ".git"
        if pointer := lines_of(path):
            path = checkout / pointer[0].removeprefix("gitdir:").strip()
        if common := lines_of(path / "commondir"):
            path /= common[0]
        return cls(real_path(path))

    @property
    def main_checkout(self) -> Path:
        return self.path.parent if self.path.name in (".git", ".bare") else self.path

    def origin(self) -> str | None:
        url = _ORIGIN.search("\n".join(lines_of(self.path / "config") or []))
        return origin_of(url[1]) if url else None

    def made_at(self) -> float | None:
        """Returns when this clone was made. A rename keeps that time, and another clone has its own."""
        made = next(filter(os.path.exists, (self.path / name for name in _MADE_ONCE)), None)
        return made.stat().st_mtime if made else None

    def was_cloned(self) -> bool:
        """Tells a history that came from elsewhere from one that began in this folder."""
        return "\tclone: " in "".join((lines_of(self.path / "logs" / "HEAD", 1_000) or [])[:1])

    def first_commit(self) -> str | None:
        """Returns the history's first commit, unless the clone is shallow or git cannot tell in a second."""
        if self.path in _too_long_to_walk or os.path.exists(self.path / "shallow"):
            return None
        moves = self.path / "logs" / "HEAD"
        try:
            changed_at = moves.stat().st_mtime if moves.exists() else self.made_at()
            return _walk_to_first_commit(self.path, changed_at)
        except GitTooSlow:
            _too_long_to_walk.add(self.path)
        except (OSError, GitFailed):
            pass
        return None


@lru_cache(256)
def _walk_to_first_commit(git_folder: Path, _changed_at: float | None) -> str:
    """Asks git for the first commit. The time only keeps the cache from answering for another history."""
    walk = ("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
    return run_git(git_folder, "--git-dir=.", *walk, seconds=_HISTORY_SECONDS).decode().strip()


def origin_of(url: str) -> str | None:
    """Returns a remote's host and path, the same over SSH and HTTPS, and without credentials."""
    if (folder := url.removeprefix("file://").rstrip("/")).startswith("/"):  # on a shared disk
        return folder.removesuffix(".git").rstrip("/")
    hosted = not url.startswith((".", "file:")) and _HOSTED.fullmatch(url[:_URL_CHARS])
    return f"{hosted[1]}/{hosted[2]}".lower() if hosted else None


def checkout_around(folder: Path) -> Path | None:
    """Returns the top of the innermost checkout that holds the folder."""
    lineage = (folder, *folder.parents)
    return next((each for each in lineage if lines_of(each / ".git/HEAD") or lines_of(each / ".git")), None)


def superproject_of(checkout: Path) -> Path | None:
    """Returns the checkout that lists this one as a submodule, if there is one."""
    enclosing = checkout_around(checkout.parent) if checkout.parent != checkout else None
    if not enclosing:
        return None
    entries = map(_SUBMODULE_PATH.fullmatch, lines_of(enclosing / ".gitmodules") or [])
    return enclosing if checkout in (enclosing / entry[1] for entry in entries if entry) else None


def real_path(path: Path) -> Path:
    """Returns the path with its links followed. Before Python 3.13, `resolve` raises on a loop of them."""
    return Path(os.path.realpath(path))


def lines_of(path: Path, chars: int = _FILE_CHARS) -> list[str] | None:
    """Returns a small file's lines that are not blank, or None if it is no readable, regular file."""
    if not os.path.isfile(path):  # opening a pipe would wait for ever
        return None
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return [line.strip() for line in file.read(chars).splitlines() if line.strip()]
    except OSError:
        return None
