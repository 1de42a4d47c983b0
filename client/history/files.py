"""Asking for a file's story. Git is run here, since the checkout may not be where the store is."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from ...shared.model.errors import InvalidInput
from ...shared.model.history import FileStory, LineState
from ...shared.model.location import Location
from ...shared.projects import blaming
from ...shared.projects.git_folder import checkout_around, real_path
from ...shared.projects.locating import locate
from ...shared.projects.running_git import GitFailed
from ...shared.protocol.envelope import Caller
from ...shared.protocol.history import Blame, BlamedLine, ChangedAt
from ...shared.scrub import is_secret_file
from ...shared.text.counts import counted
from ...shared.text.paths import line_digest
from ..connection import Connection

DEFAULT_LIMIT = 30
PATH_CHARS = 4_096
FILE_BYTES = 20 * 2**20

# Compilers and editors add a column or a last line, of which only the line counts.
_WITH_LINE = re.compile(r"(?P<file>.+?):(?P<line>\d{1,9})(?:[:,-]\d{1,9})?:?")


@dataclass(frozen=True)
class _Target:
    file: Path  # absolute
    location: Location | None  # of the checkout or the project's folder that it is in
    path: str  # from the root of that, or else absolute


def ask_blame(
    connection: Connection, given: str | os.PathLike[str], line: int | None, limit: int, folder: str
) -> FileStory:
    """Returns the story of FILE or FILE:LINE. A relative path starts at the folder."""
    name = os.fspath(given) if isinstance(given, str | os.PathLike) else ""
    if not (name.strip() and name.isprintable() and len(name) <= PATH_CHARS):
        raise InvalidInput("Give a file's path, or a path and a line, as in src/app.py:12.")
    caller, here = connection.caller, connection.caller.place
    target = _target(name, folder, caller)
    if line is None and not os.path.lexists(target.file) and (parts := _WITH_LINE.fullmatch(name)):
        # The longest name that exists is meant, as in `notes:2024:12`.
        whole, _, last = name.rpartition(":")
        is_whole = last.isdigit() and os.path.lexists(_target(whole, folder, caller).file)
        target = _target(whole if is_whole else parts["file"], folder, caller)
        line = int(last if is_whole else parts["line"])
    if os.path.isdir(target.file):
        raise InvalidInput(f"{name} is a folder. Give a file in it.")
    if here.root and target.location and target.location.root != str(real_path(Path(here.root))):
        connection = connection.at(target.location)  # it lies in another checkout
    if line is None:
        return connection.send(Blame(path=target.path, limit=limit))
    blamed, problem = _blamed_line(target, line)
    story = connection.send(Blame(path=target.path, line=blamed, limit=limit))
    if problem and story.line:
        return replace(story, line=replace(story.line, state=LineState.UNKNOWN, problem=problem))
    return story


def _target(name: str, folder: str, caller: Caller) -> _Target:
    """Finds a file from the working folder or, if it is only there, from the top of the checkout."""
    here = caller.place
    top = checkout_around(real_path(Path(folder))) or real_path(Path(here.root or folder))
    spellings = (os.path.expanduser(each) for each in (name, name.replace("\\", "/")))
    # A bare name may be that of a deleted file here, and must not find its namesake at the top.
    starts = (folder, top if re.search(r"\w[/\\]", name) else folder)
    places = [Path(os.path.normpath(Path(start, each))) for each in spellings for start in starts]
    file = next(filter(os.path.lexists, places), places[2])
    file = real_path(file.parent) / file.name  # a link is a file with a story of its own
    # An agent that works in a folder of several repositories keeps its sessions in that folder's project.
    is_in_workspace = caller.is_agent and here.root and not checkout_around(top) and file.is_relative_to(top)
    if checkout_around(file.parent) and not is_in_workspace:
        location = locate(str(file.parent))
        return _Target(file, location, file.relative_to(location.root or top).as_posix())
    return _Target(file, None, (file.relative_to(top) if file.is_relative_to(top) else file).as_posix())


def _blamed_line(target: _Target, line: int) -> tuple[BlamedLine, str]:
    """Returns what the checkout says of a line, and why git cannot tell its commit, if it cannot."""
    if not isinstance(line, int) or line < 1:
        raise InvalidInput("A line's number is a whole number from 1.")
    checkout, committed, problem = checkout_around(target.file.parent), None, "the file is in no repository"
    path = target.file.relative_to(checkout).as_posix() if checkout else ""
    if checkout:
        try:
            committed, problem = blaming.committed_lines(checkout, path), ""
        except GitFailed as error:
            problem = str(error)
    now = _lines_now(target, committed)
    if line > len(now):
        raise InvalidInput(f"{target.path} has {counted(len(now), 'line')}, so it has no line {line}.")
    digest = None if is_secret_file(target.path) else line_digest(now[line - 1].decode(errors="replace"))
    blamed = BlamedLine(number=line, digest=digest)
    if not (checkout and committed and (before := blaming.number_before(committed, now, line))):
        return blamed, problem
    try:
        commits = blaming.commits_of_line(checkout, path, before)
    except GitFailed as error:
        return blamed, str(error)
    known = [each for each in commits if not blaming.ends_shallow_clone(checkout, each.hash)]
    changes = [ChangedAt(hash=each.hash, time=each.time) for each in known]
    return replace(blamed, changes=changes), "" if known else "this shallow clone ends before its last change"


def _lines_now(target: _Target, committed: list[bytes] | None) -> list[bytes]:
    if target.file.is_symlink() or not target.file.is_file():
        if committed is None:
            raise InvalidInput(f"There is no file {target.path} now. Leave out the line to get its story.")
        return committed
    if target.file.stat().st_size > FILE_BYTES:
        raise InvalidInput(
            f"{target.path} is over {FILE_BYTES // 2**20} MB. Leave out the line to get its story."
        )
    return blaming.lines_in(target.file.read_bytes())
