"""Which project a folder belongs to."""

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path, PurePath, PureWindowsPath
from typing import Any

from . import limits
from .errors import InvalidInput

MARKER = ".afterword"

_ORIGIN = re.compile(r'^\[remote "origin"\][^\[]*?^\s*url\s*=\s*(\S+)', re.MULTILINE)
_HOSTED = re.compile(r"(?:\w[\w+]*://)?(?:[^/]*@)?([\w.-]+)(?::\d+/|[:/])/*([^?#]+?)(?:\.git)?/*")


@dataclass(frozen=True, kw_only=True)
class Location:
    """A project that the user named, or one known by its keys, with a name to try."""

    name: str
    keys: tuple[str, ...] = ()  # most specific first
    parent: str = ""  # the enclosing folder's name, to tell two `api`s apart
    root: str | None = None  # what file paths are relative to
    machine: str | None = None  # where its paths are, if not on the store's own

    @classmethod
    def from_wire(cls, fields: dict[str, Any]) -> "Location":
        given = {name: fields[name] for name in ("name", "parent", "root")}
        return cls(**given, keys=tuple(fields["keys"]), machine=fields.get("machine"))

    def on(self, machine: str | None) -> "Location":
        """As another machine's store must know it: the same path there may hold anything."""
        if not machine or self.machine:
            return self
        keys = tuple(f"{machine}:{key}" if key.startswith("path:") else key for key in self.keys)
        return replace(self, keys=keys, machine=machine)


def named(name: str) -> Location:
    name = name.strip()
    if not 0 < len(name) <= limits.NAME_CHARS or not name.isprintable():
        raise InvalidInput(f"A project's name has 1 to {limits.NAME_CHARS} printable characters.")
    return Location(name=name)


def locate(folder: str) -> Location:
    """By a marker file, else the git repository, else the folder, which need not exist any more."""
    if not Path(folder).is_absolute():  # from another system's transcript, and not to be sought here
        return _by_path(PureWindowsPath(folder), folder)
    start = _real(Path(folder))
    lineage = [start, *start.parents]
    checkout = next((each for each in lineage if _is_checkout(each)), None)
    git_dir = checkout and _shared_git_dir(checkout)
    main = git_dir and (git_dir.parent if git_dir.name in (".git", ".bare") else git_dir)
    # The path as the agent spells it, which may go through a symlink.
    root = next((str(each) for each in _lineage(folder) if _real(each) == checkout), str(checkout or folder))

    # An untracked marker is absent from worktrees, so the main checkout is asked too.
    for each in lineage + ([main] if main else []):
        if (lines := _lines(each / MARKER)) is not None:
            names = [line for line in lines if not line.startswith("#")]
            return Location(name=_usable(names[0]), root=root) if names else _by_path(each, root)
    return _by_path(main, root, _origin(git_dir)) if git_dir and main else _by_path(start, root)


def _real(path: Path) -> Path:
    """Before Python 3.13, `resolve` raises on a loop of links."""
    return Path(os.path.realpath(path))


def _lineage(folder: str) -> list[Path]:
    return [Path(folder), *Path(folder).parents]


def _by_path(path: PurePath, root: str, origin: str | None = None) -> Location:
    keys = (f"path:{path}", f"origin:{origin}") if origin else (f"path:{path}",)
    name = _usable(path.name.removesuffix(".git"))
    return Location(name=name, keys=keys, parent=_usable(path.parent.name), root=root)


def _usable(name: str) -> str:
    return "".join(filter(str.isprintable, name))[: limits.NAME_CHARS].strip() or "root"


def _is_checkout(folder: Path) -> bool:
    return any(_lines(folder / name) for name in (".git/HEAD", ".git"))


def _shared_git_dir(checkout: Path) -> Path:
    """The git folder that all worktrees of the repository have in common."""
    git_dir = checkout / ".git"
    if pointer := _lines(git_dir):
        git_dir = checkout / pointer[0].removeprefix("gitdir:").strip()
    if common := _lines(git_dir / "commondir"):
        git_dir /= common[0]
    return _real(git_dir)


def _origin(git_dir: Path) -> str | None:
    """The remote's host and path, the same over SSH and HTTPS, and without credentials."""
    url = _ORIGIN.search("\n".join(_lines(git_dir / "config") or []))
    if url and (folder := url[1].removeprefix("file://").rstrip("/")).startswith("/"):  # on a shared disk
        return folder.removesuffix(".git").rstrip("/")
    hosted = url and not url[1].startswith((".", "file:")) and _HOSTED.fullmatch(url[1])
    return f"{hosted[1]}/{hosted[2]}".lower() if hosted else None


def _lines(path: Path) -> list[str] | None:
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return None
    return [line.strip() for line in text.splitlines() if line.strip()]
