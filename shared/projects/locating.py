"""What a folder says about the project that it belongs to. `recognition.py` decides which that is."""

import os
from dataclasses import replace
from pathlib import Path, PurePath, PureWindowsPath

from ..model import limits
from ..model.location import MARKER, Location
from ..scrub import is_secret_file
from .git_folder import GitFolder, checkout_around, lines_of, real_path, superproject_of


def locate(folder: str) -> Location:
    """Locates a folder, even one that is gone: by a marker file, else its git repository, else its path."""
    if not Path(folder).is_absolute():  # from another system's transcript, and not to be sought here
        return _by_path(PureWindowsPath(folder), folder)
    start = real_path(Path(folder))
    if not (checkout := checkout_around(start)):
        return _marked([start, *start.parents], folder) or _outside_git(start, folder)
    root = _as_spelled(checkout, folder)
    # An untracked marker is absent from worktrees, so the main checkout is asked too.
    if marked := _marked([start, *start.parents, GitFolder.of(checkout).main_checkout], root):
        return marked
    own = _by_repository(checkout, root)
    if superproject := superproject_of(checkout):
        return replace(locate(_as_spelled(superproject, folder)), submodule=vars(own))
    return own


def locate_recorded(folder: str, origin: str | None) -> Location:
    """Locates a transcript's folder. If that is gone, the remote that the transcript names stands in."""
    location = locate(folder)
    if not origin or location.origin or location.is_marked or os.path.isdir(folder):
        return location
    return replace(location, keys=(*location.keys, f"origin:{origin}"))


def has_left(folder: str, made_at: float | None) -> bool:
    """Tells whether the clone that was made at that time is no longer in this folder."""
    checkout = checkout_around(Path(folder)) if os.path.isdir(folder) else None
    return not checkout or GitFolder.of(checkout).made_at() != made_at


def _marked(folders: list[Path], root: str) -> Location | None:
    """Reads the first marker in these folders. It speaks for the repository or folder that holds it."""
    for folder in folders:
        if (lines := lines_of(folder / MARKER)) is None:
            continue
        checkout = checkout_around(folder)
        if _leads_astray(folder / MARKER, checkout or folder):
            continue
        if not (names := [line for line in lines if not line.startswith("#")]):
            return _apart_in(checkout, folder, root) if checkout else _outside_git(folder, root)
        holder = _by_repository(checkout, root) if checkout else _outside_git(folder, root)
        written = (folder / MARKER).lstat().st_ctime  # an archive can set any other time
        return replace(holder, name=_usable(names[0]), own_name=holder.name, marked_at=written)
    return None


def _leads_astray(marker: Path, top: Path) -> bool:
    """Tells whether the marker is a link to a file whose first line is not the repository's to give away."""
    target = real_path(marker)
    return target != marker and (
        not target.is_relative_to(top) or target.is_relative_to(top / ".git") or is_secret_file(str(target))
    )


def _by_repository(checkout: Path, root: str) -> Location:
    git = GitFolder.of(checkout)
    place = _by_path(git.main_checkout, root)
    return replace(
        place,
        keys=(*place.keys, f"origin:{origin}") if (origin := git.origin()) else place.keys,
        first_commit=git.first_commit(),
        made_at=git.made_at(),
        cloned=git.was_cloned(),
    )


def _apart_in(checkout: Path, folder: Path, root: str) -> Location:
    """Locates a folder that an empty marker makes a project of its own, apart from other clones."""
    whole, place = _by_repository(checkout, root), _by_path(folder, root)
    first_commit = whole.first_commit
    if folder != checkout:
        first_commit = f"{first_commit or ''}/{folder.relative_to(checkout)}"
    return replace(place, first_commit=first_commit, made_at=whole.made_at, cloned=whole.cloned)


def _outside_git(folder: Path, root: str) -> Location:
    return replace(_by_path(folder, root), outside_git=os.path.isdir(folder))


def _by_path(path: PurePath, root: str) -> Location:
    name = _usable(path.name.removesuffix(".git"))
    return Location(name=name, keys=(f"path:{path}",), parent=_usable(path.parent.name), root=root)


def _as_spelled(checkout: Path, folder: str) -> str:
    """Returns the checkout's path as the agent spells it, which may go through a link."""
    lineage = (Path(folder), *Path(folder).parents)
    return str(next((each for each in lineage if real_path(each) == checkout), checkout))


def _usable(name: str) -> str:
    return "".join(filter(str.isprintable, name))[: limits.NAME_CHARS].strip() or "root"
