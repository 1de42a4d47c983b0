"""Which of some files differ from a checkout's last commit.

`git status` would run the filters and the monitor that the repository's configuration names. So git is only
asked what the commit holds, and the files are hashed here.
"""

import hashlib
import os
from pathlib import Path

from .running_git import GitFailed, run_git

MOST_FILES = 40
FILE_BYTES = 2**20  # a larger one is not judged

_NO_LINK = (b"100644", b"100755")


def differing_from_head(checkout: Path, files: list[str], seconds: float) -> list[str] | None:
    """Returns the files that were changed, added or deleted, and are not ignored. None if git cannot tell."""
    files = [each for each in files[:MOST_FILES] if _is_inside(checkout, each)]
    if not files:
        return []
    try:
        listed = run_git(checkout, "ls-tree", "-z", "HEAD", "--", *files, seconds=seconds)
        entries = (entry.partition(b"\t") for entry in listed.split(b"\0") if entry)
        committed = {os.fsdecode(path): about.split() for about, _, path in entries}
        new = _not_ignored(checkout, [each for each in files if each not in committed], seconds)
    except GitFailed:
        return None
    return [each for each in files if each in new or _differs(checkout / each, committed.get(each))]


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
