"""Which files and symbols a project's folder holds today."""

import os
import re
import subprocess
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from ..text.entities import symbols_in

FILE, SYMBOL = "file:", "symbol:"

_GIT_SECONDS = 20
_GREP_FOR_WORDS = ("grep", "--untracked", "-IFwoh", "-f", "-")
_MAX_WALKED_FILES = 20_000
_MAX_READ_BYTES = 1_000_000
_NOT_SOURCE = {"node_modules", "venv", "target", "dist", "build", "__pycache__"}


def anchors_of(text: str, files: Iterable[str]) -> set[str]:
    """Returns a memory's anchors: the files and symbols that it names and that a checkout may hold."""
    relative = (file for file in files if not file.startswith(("/", "~", "..")))
    return {FILE + file for file in relative} | {SYMBOL + name for name in symbols_in(text)}


def present_in(root: Path, anchors: set[str], progress: Callable[[], object]) -> set[str] | None:
    """Returns the anchors that the folder holds, or None if it is gone or too large to tell."""
    progress()
    if not os.path.isdir(root):
        return None
    symbols = {anchor.removeprefix(SYMBOL) for anchor in anchors if anchor.startswith(SYMBOL)}
    listed = _git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    files = _walk(root) if listed is None else listed.split("\0")
    if files is None:
        return None
    progress()
    if listed is None or not symbols:
        found = _read_for(root, files, symbols, progress)
    elif (matches := _git(root, *_GREP_FOR_WORDS, given="\n".join(symbols))) is not None:
        found = set(matches.split())
    else:
        return None
    wanted = {anchor.removeprefix(FILE) for anchor in anchors if anchor.startswith(FILE)}
    names = {os.path.basename(path) for path in wanted}
    named = [f"/{file}" for file in files if os.path.basename(file) in names and os.path.exists(root / file)]
    there = {p for p in wanted if os.path.exists(root / p) or any(each.endswith(f"/{p}") for each in named)}
    return {FILE + path for path in there} | {SYMBOL + name for name in symbols & found}


def _git(root: Path, *arguments: str, given: str = "") -> str | None:
    """Returns git's output, or None if it fails. The repository's settings cannot make it run a program."""
    switched_off = ("core.fsmonitor", "color.ui", "color.grep", "grep.lineNumber", "grep.column")
    command = ["git", *(word for name in switched_off for word in ("-c", f"{name}=false"))]
    with suppress(OSError, subprocess.TimeoutExpired):
        done = subprocess.run(
            [*command, *arguments], cwd=root, input=given.encode(), capture_output=True, timeout=_GIT_SECONDS
        )
        return os.fsdecode(done.stdout) if done.returncode in (0, 1) else None
    return None


def _walk(root: Path) -> list[str] | None:
    files: list[str] = []
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if name[0] != "." and name not in _NOT_SOURCE]
        files += (os.path.relpath(os.path.join(folder, name), root) for name in names)
        if len(files) > _MAX_WALKED_FILES:
            return None
    return files


def _read_for(root: Path, files: list[str], symbols: set[str], progress: Callable[[], object]) -> set[str]:
    found: set[str] = set()
    for file in files:
        if found == symbols:
            break
        progress()
        with suppress(OSError):
            if (path := root / file).is_file() and path.stat().st_size <= _MAX_READ_BYTES:
                found |= symbols.intersection(re.findall(r"\w+", path.read_text(errors="replace")))
    return found
