"""Which of some files differ from a checkout's last commit.

`git status` would run the filters and the monitor that the repository's configuration names. So git is only
asked what the commit holds, and the files are hashed here.
"""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from .head import files_naming_head
from .running_git import GitFailed, run_git

MOST_FILES = 40
FILE_BYTES = 2**20  # a larger one is not judged
_KEPT = 32

_NO_LINK = (b"100644", b"100755")


@dataclass(frozen=True)
class Comparison:
    """Some files of a checkout, with a stamp that changes when git would answer otherwise about them."""

    checkout: Path
    files: tuple[str, ...]
    are_present: tuple[bool, ...]
    stamp: tuple[object, ...]

    @classmethod
    def of(cls, checkout: Path, files: Sequence[str]) -> "Comparison":
        inside = tuple(each for each in files[:MOST_FILES] if _is_inside(checkout, each))
        folders = sorted({folder for each in inside for folder in Path(each).parents})
        ignores = (checkout / folder / ".gitignore" for folder in folders)
        stamp = tuple(map(_stamp_of, (*files_naming_head(checkout), *ignores)))
        return cls(checkout, inside, tuple(os.path.lexists(checkout / each) for each in inside), stamp)


def differing_from_head(checkout: Path, files: Sequence[str], seconds: float) -> list[str] | None:
    """Returns the files that were changed, added or deleted, and are not ignored. None if git cannot tell."""
    comparison = Comparison.of(checkout, files)
    try:
        committed, new = _ask_git(comparison, seconds)
    except GitFailed:
        return None
    return [
        each for each in comparison.files if each in new or _differs(checkout / each, committed.get(each))
    ]


def ask_ahead(checkout: Path, files: Sequence[str], seconds: float) -> None:
    """Has git answer now, so that `differing_from_head` need not wait for it."""
    _try_once(Comparison.of(checkout, files), seconds)


@lru_cache(_KEPT)
def _try_once(comparison: Comparison, seconds: float) -> None:
    with suppress(GitFailed):
        _ask_git(comparison, seconds)


@lru_cache(_KEPT)
def _ask_git(comparison: Comparison, seconds: float) -> tuple[dict[str, list[bytes]], set[str]]:
    """Returns the last commit's entry for each file that it has, and the other files that are not ignored."""
    checkout, files = comparison.checkout, comparison.files
    listed = run_git(checkout, "ls-tree", "-z", "HEAD", "--", *files, seconds=seconds) if files else b""
    entries = (entry.partition(b"\t") for entry in listed.split(b"\0") if entry)
    committed = {os.fsdecode(path): about.split() for about, _, path in entries}
    return committed, _not_ignored(checkout, [each for each in files if each not in committed], seconds)


def _stamp_of(path: Path) -> tuple[int, int, int] | None:
    with suppress(OSError, ValueError):
        status = path.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size
    return None


def _is_inside(checkout: Path, file: str) -> bool:
    """Tells whether the path is a plain one, and not in a submodule or a worktree within the checkout."""
    folders = Path(file).parents[:-1]
    is_plain = file.isprintable() and not {"..", ".git"} & set(Path(file).parts) and not os.path.isabs(file)
    return is_plain and not any(os.path.lexists(checkout / each / ".git") for each in folders)


def _not_ignored(checkout: Path, files: list[str], seconds: float) -> set[str]:
    if not (present := [each for each in files if os.path.lexists(checkout / each)]):
        return set()
    # With `--others` alone, git reads the index and the ignore files, and no file's content.
    options = ("-z", "--others", "--ignored", "--exclude-standard")
    ignored = run_git(checkout, "ls-files", *options, "--", *present, seconds=seconds)
    return set(present) - set(os.fsdecode(ignored).split("\0"))


def _differs(path: Path, entry: list[bytes] | None) -> bool:
    if not entry or entry[0] not in _NO_LINK:
        return False
    if not os.path.isfile(path):
        return True
    try:
        if path.stat().st_size > FILE_BYTES:
            return False
        content = path.read_bytes()
    except OSError:
        return False
    name = entry[2].decode()
    algorithm = "sha1" if len(name) == hashlib.sha1().digest_size * 2 else "sha256"
    as_stored = (content, content.replace(b"\r\n", b"\n"))  # git may have changed the line ends
    return all(
        hashlib.new(algorithm, b"blob %d\0%b" % (len(each), each)).hexdigest() != name for each in as_stored
    )
