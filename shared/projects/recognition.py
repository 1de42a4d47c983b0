"""Decides which of the checkouts seen so far a folder is, or is a clone of.

A repository is known by its remote, then by being the very clone that was seen, then by its first commit,
and only then by its path. A first commit alone joins nothing, since forks and templates share theirs.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from ..model.location import Location
from .locating import has_left


@dataclass(frozen=True, kw_only=True)
class Checkout:
    """A folder or a remote that leads to a project. What was not known when it was seen is None."""

    id: int = 0
    project: int
    by_marker: bool = False  # whether it leads there only through its marker file
    machine: str | None = None
    folder: str | None = None
    origin: str | None = None
    earlier_origin: str | None = None  # what its remote was before the user changed it
    first_commit: str | None = None
    made_at: float | None = None
    seen_at: float | None = None  # when the folder was first seen to exist

    @property
    def keys(self) -> tuple[str, ...]:
        path = f"{self.machine}:path:{self.folder}" if self.machine else f"path:{self.folder}"
        return tuple(filter(None, (self.folder and path, self.origin and f"origin:{self.origin}")))

    def as_location(self, name: str) -> Location:
        return Location(
            name=name,
            keys=self.keys,
            root=self.folder,
            machine=self.machine,
            first_commit=self.first_commit,
            made_at=self.made_at,
        )


def recognise(known: Sequence[Checkout], location: Location) -> Checkout | None:
    """Returns the checkout that decides the location's project. `known` has the newest first."""
    if location.origin and (clone := next((each for each in known if each.origin == location.origin), None)):
        return clone
    if same := next((each for each in known if is_same_clone(each, location)), None):
        return None if _parts_from_its_siblings(same, known, location) else same
    return next((each for each in known if _stands_in_for(each, known, location)), None)


def is_at(checkout: Checkout, location: Location) -> bool:
    same_folder = bool(location.folder) and checkout.folder == location.folder
    return same_folder and checkout.machine == location.machine


def is_same_clone(checkout: Checkout, location: Location) -> bool:
    """Tells whether the location is the very clone that was seen, in its old folder or a renamed one."""
    if location.made_at is None or checkout.made_at != location.made_at:
        return False
    if is_at(checkout, location):
        return True
    # A copy has the time of its original. Another machine's disk cannot say which of the two this is.
    gone = checkout.origin == location.origin if location.machine else _is_gone(checkout)
    return gone and (checkout.machine, checkout.first_commit) == (location.machine, location.first_commit)


def _parts_from_its_siblings(clone: Checkout, known: Sequence[Checkout], location: Location) -> bool:
    """Tells a repository made from a template from one whose remote was only renamed.

    The first clone to leave a remote could be either. A second that leaves it for yet another is no rename.
    """
    return bool(location.origin and clone.origin) and any(
        (each.project, each.earlier_origin) == (clone.project, clone.origin) and each.id != clone.id
        for each in known
    )


def _stands_in_for(checkout: Checkout, known: Sequence[Checkout], location: Location) -> bool:
    """Tells whether the location has taken the place of a checkout that has no remote in common with it."""
    same_history = location.first_commit and checkout.first_commit == location.first_commit
    if not is_at(checkout, location):
        return bool(same_history and not (checkout.origin or location.machine) and _is_gone(checkout))
    was_repository = bool(checkout.origin or checkout.first_commit)
    if not (location.origin or location.first_commit or location.made_at):
        return not (location.outside_git and was_repository)  # a folder that is gone has only its path
    if was_repository:
        return bool(same_history and not (checkout.origin and location.origin))
    # Only its path is known. `git init` there goes on with the same work, and a later clone does not.
    made_since = checkout.seen_at and location.made_at and location.made_at > checkout.seen_at
    has_remote = any(each.project == checkout.project and each.origin for each in known)
    return not (made_since and (location.cloned or has_remote))


def _is_gone(checkout: Checkout) -> bool:
    return bool(checkout.folder and not checkout.machine and has_left(checkout.folder, checkout.made_at))
