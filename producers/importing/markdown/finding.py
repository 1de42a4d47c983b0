"""Finding Markdown histories, and telling the user's own from those that came with a repository."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ....shared.projects.git_folder import checkout_around
from ....shared.projects.running_git import GitFailed, run_git
from ...reading.unpacking import DAMAGED_PACKING, open_bytes
from .aider import AiderReader
from .reading import MarkdownReader
from .specstory import SpecStoryReader

MARKDOWN_READERS: tuple[type[MarkdownReader], ...] = (SpecStoryReader, AiderReader)
COMMITTED = (
    "a history that is committed may be someone else's, and is imported only when it or its folder is named"
)

_START_BYTES = 2**16
_LEVELS_BELOW_HOME = 4
_NO_PROJECTS = ("Library", "Applications", "Downloads", "Movies", "Music", "Pictures", "node_modules", "snap")


def markdown_reader_of(path: Path) -> type[MarkdownReader] | None:
    """Returns the reader for a file's content or else for its place, since its start may have been cut."""
    with open_bytes(path) as file, suppress(*DAMAGED_PACKING):
        start = file.read(_START_BYTES)
        marked = (each for each in MARKDOWN_READERS if each.mark.search(start))
        placed = (
            each for each in MARKDOWN_READERS if start.strip() and path.absolute().match(each.usual_place)
        )
        return next(marked, None) or next(placed, None)
    return None


def histories_of(project: Path) -> list[Path]:
    return sorted(file for each in MARKDOWN_READERS for file in project.glob(each.usual_place))


def project_folders() -> set[Path]:
    """Returns the current folder and its checkout, and the folders near the top of the user's home."""
    here = Path.cwd()
    return {here, checkout_around(here) or here, *_folders_in(Path.home().resolve(), _LEVELS_BELOW_HOME)}


def committed(files: Iterable[Path]) -> set[Path]:
    """Returns those of the files that git tracks, and those of which it will not tell."""
    by_folder = defaultdict(list)
    for file in files:
        by_folder[file.absolute().parent].append(file)
    found: set[Path] = set()
    for folder, inside in by_folder.items():
        if checkout_around(folder):
            try:
                tracked = os.fsdecode(run_git(folder, "ls-files", "-z")).split("\0")
                found.update(file for file in inside if file.name in tracked)
            except GitFailed:
                found.update(inside)
    return found


def _folders_in(folder: Path, levels: int) -> Iterator[Path]:
    """Yields the folder and those below it, but not those within a checkout that lies there."""
    yield folder
    if not levels or (levels < _LEVELS_BELOW_HOME and os.path.exists(folder / ".git")):
        return
    with suppress(OSError), os.scandir(folder) as entries:
        below = [each for each in entries if each.is_dir(follow_symlinks=False)]
        for entry in below:
            if not entry.name.startswith(".") and entry.name not in _NO_PROJECTS:
                yield from _folders_in(Path(entry.path), levels - 1)
