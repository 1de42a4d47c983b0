"""Where a checkout's HEAD stands, as its git folder's files tell. Nothing is run."""

import os
import re
from contextlib import suppress
from pathlib import Path

from ..model.hook_calls import DETACHED
from .git_folder import GitFolder, checkout_around, lines_of, real_path

BRANCH_CHARS = 250

_BRANCH = re.compile(r"(?:ref:\s*)?refs/heads/(?!\.)(\S+)")  # with reftables, HEAD only names `.invalid`
_HASH = re.compile(r"[0-9a-f]{40,64}")
_BEING_REBASED = ("rebase-merge/head-name", "rebase-apply/head-name")
_LOG_BYTES = 4_096
_WRITING_SECONDS = 2
_MOVE = re.compile(r"> (\d{1,11}) [+-]\d{4}(?:\t(.*))?$", re.MULTILINE)


def checkout_of(folder: str | None) -> Path | None:
    """Returns the top of the checkout that holds a folder of this machine."""
    if not (folder and os.path.isabs(folder) and os.path.isdir(folder)):
        return None
    return checkout_around(real_path(Path(folder)))


def branch_at(folder: str | None, working_in: str | None = None) -> str | None:
    """Returns the folder's branch, or that of the worktree of its repository to which the agent has gone."""
    if not (checkout := checkout_of(folder)):
        return None
    visited = checkout_of(working_in) if working_in != folder else None
    return branch_of(visited if visited and GitFolder.of(visited) == GitFolder.of(checkout) else checkout)


def branch_of(checkout: Path) -> str | None:
    """Returns the branch that is checked out or being rebased, or DETACHED, or None if HEAD does not tell."""
    folder = _own_folder(checkout)
    head = _first_line(folder / "HEAD")
    is_detached = bool(_HASH.fullmatch(head))
    names = (_first_line(folder / each) for each in _BEING_REBASED) if is_detached else (head,)
    if named := next(filter(None, map(_BRANCH.fullmatch, names)), None):
        return named[1][:BRANCH_CHARS]
    return DETACHED if is_detached else None


def files_naming_head(checkout: Path) -> list[Path]:
    """Returns the files of which one is written whenever HEAD comes to mean another commit."""
    own, common = _own_folder(checkout), GitFolder.of(checkout).path
    ref = _first_line(own / "HEAD").removeprefix("ref:").strip()
    tables = (folder / "reftable" / "tables.list" for folder in (own, common))
    return [own / "HEAD", own / "logs" / "HEAD", common / ref, common / "packed-refs", *tables]


def moved_at(checkout: Path) -> float | None:
    """Returns when a commit, a reset, a stash or a switch last moved HEAD."""
    return max((moment for moment, _ in _last_moves(checkout)), default=None)


def subjects_since(checkout: Path, since: float) -> list[str]:
    """Returns the subjects of the commits made in the checkout since then, which are not scrubbed."""
    moves = (what.partition(": ") for moment, what in _last_moves(checkout) if moment > since)
    return [subject for action, _, subject in moves if action.startswith(("commit", "cherry-pick"))]


def _last_moves(checkout: Path) -> list[tuple[float, str]]:
    """Returns the end of HEAD's log. It has whole seconds, but the file's own time dates the last exactly."""
    log, moves = _own_folder(checkout) / "logs" / "HEAD", []
    if os.path.isfile(log):
        with suppress(OSError), log.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _LOG_BYTES))
            lines = file.read(_LOG_BYTES).decode(errors="replace")
            moves = [(float(second), what) for second, what in _MOVE.findall(lines)]
            if moves and 0 < (written := os.fstat(file.fileno()).st_mtime) - moves[-1][0] < _WRITING_SECONDS:
                moves[-1] = (written, moves[-1][1])
    return moves


def _own_folder(checkout: Path) -> Path:
    """Returns the git folder that holds this worktree's HEAD."""
    pointer = _first_line(checkout / ".git")
    return checkout / pointer.removeprefix("gitdir:").strip() if pointer else checkout / ".git"


def _first_line(path: Path) -> str:
    return "".join((lines_of(path, _LOG_BYTES) or [])[:1])
