"""Which commit last changed a line of a file."""

from difflib import SequenceMatcher
from pathlib import Path

from .running_git import run_git

_SECONDS = 20


def commit_of_line(checkout: Path, path: str, line: int) -> str | None:
    """Returns the hash, or None if the line is not committed yet. `path` is from the top of the checkout.

    Git would pass the working file through the repository's filters, so it is asked about `HEAD`.
    """
    if not run_git(checkout, "ls-tree", "HEAD", "--", path):
        return None
    committed = _lines(run_git(checkout, "cat-file", "blob", f"HEAD:{path}"))
    now = _lines((checkout / path).read_bytes()) if (checkout / path).is_file() else committed
    for before, after, size in SequenceMatcher(None, committed, now).get_matching_blocks():
        if after < line <= after + size:
            number = before + line - after
            options = ("--porcelain", "--no-textconv", "--no-ignore-revs-file", "-w", f"-L{number},{number}")
            return (
                run_git(checkout, "blame", *options, "HEAD", "--", path, seconds=_SECONDS).split()[0].decode()
            )
    return None


def _lines(content: bytes) -> list[bytes]:
    return [line.rstrip() for line in content.removesuffix(b"\n").split(b"\n")]
