"""Which commits changed a line of a file. Every path is from the top of the checkout."""

import re
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from .git_folder import GitFolder, lines_of
from .running_git import GitFailed, run_git

CHANGES_LISTED = 5
_SECONDS, _EARLIER_SECONDS = 20, 2


class LineCommit(NamedTuple):
    hash: str
    time: float  # the author's


def lines_in(content: bytes) -> list[bytes]:
    """Returns the lines as git numbers them, without what an editor or a system adds around them."""
    content = content.removeprefix(b"\xef\xbb\xbf")
    return [line.rstrip() for line in content.removesuffix(b"\n").split(b"\n")] if content else []


def committed_lines(checkout: Path, path: str) -> list[bytes] | None:
    """Returns the file's lines at `HEAD`, or None if it is not there."""
    found = run_git(checkout, "cat-file", "--batch", lines=[f"HEAD:{path}"])
    header, _, content = found.partition(b"\n")
    return lines_in(content.removesuffix(b"\n")) if re.fullmatch(rb"\w+ blob \d+", header) else None


def number_before(committed: list[bytes], now: list[bytes], line: int) -> int | None:
    """Returns the number that a line of the working file has at `HEAD`, or None if it is new or changed."""
    head = _alike(committed, now)
    tail = _alike(committed[head:][::-1], now[head:][::-1])
    if line <= head:
        return line
    if line > len(now) - tail:
        return line + len(committed) - len(now)
    middles = SequenceMatcher(None, committed[head : len(committed) - tail], now[head : len(now) - tail])
    blocks = middles.get_matching_blocks()
    return next(
        (before + line - after for before, after, size in blocks if after < line - head <= after + size), None
    )


def commits_of_line(checkout: Path, path: str, line: int) -> list[LineCommit]:
    """Returns the commit that last changed a line at `HEAD`, and the earlier ones if git finds them soon.

    Git would pass the working file through the repository's filters, so it is never asked about that.
    """
    options = ("--porcelain", "--no-textconv", "--no-ignore-revs-file", "-w", f"-L{line},{line}")
    blamed = run_git(checkout, "blame", *options, "HEAD", "--", path, seconds=_SECONDS).decode(
        errors="replace"
    )
    facts = dict(each.partition(" ")[::2] for each in blamed.splitlines()[1:])
    last = LineCommit(blamed.split()[0], max(0, float(facts["author-time"])))
    options = ("--no-patch", "--no-textconv", "--no-ext-diff", "--format=%H %at", f"-L{line},{line}:{path}")
    with suppress(GitFailed):
        listed = run_git(
            checkout, "log", f"-{2 * CHANGES_LISTED}", *options, "HEAD", seconds=_EARLIER_SECONDS
        )
        rows = re.findall(r"(?m)^([0-9a-f]{40,64}) (\d+)$", listed.decode(errors="replace"))
        # Those that come first changed only its spacing.
        changes = [LineCommit(name, float(at)) for name, at in rows]
        if last in changes:
            return changes[changes.index(last) :][:CHANGES_LISTED]
    return [last]


def ends_shallow_clone(checkout: Path, name: str) -> bool:
    """Tells whether the clone lacks this commit's parents, so that it seems to have written every line."""
    return name in (lines_of(GitFolder.of(checkout).path / "shallow") or ())


def _alike(one: list[bytes], other: list[bytes]) -> int:
    """Returns how many lines the two begin with alike."""
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))
