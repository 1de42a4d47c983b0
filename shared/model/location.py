"""Where a project is: what a name or a folder says about it."""

from dataclasses import dataclass, fields, replace
from typing import Any

from . import limits
from .errors import InvalidInput

MARKER = ".afterword"  # the file that names the project of its folder


@dataclass(frozen=True, kw_only=True)
class Location:
    """A project that the user named, or a folder with what identifies it and a name to try."""

    name: str
    keys: tuple[str, ...] = ()  # "path:FOLDER", and "origin:REMOTE" if it has one
    parent: str = ""  # the enclosing folder's name, to tell two `api`s apart
    root: str | None = None  # what file paths are relative to
    machine: str | None = None  # where its paths are, if not on the store's own
    first_commit: str | None = None
    made_at: float | None = None  # when this clone was made
    cloned: bool = False  # whether its history came from elsewhere
    outside_git: bool = False  # whether the folder is there, and is no repository
    marked_at: float | None = None  # set if `name` is what a marker file asks for: when that was written
    own_name: str = ""  # the name to try if the marker is not accepted
    submodule: dict[str, Any] | None = None  # in a submodule of the project: that repository's own location

    @classmethod
    def from_wire(cls, wire: dict[str, Any]) -> "Location":
        given = {each.name: wire[each.name] for each in fields(cls) if each.name in wire}
        given["keys"] = tuple(given["keys"])
        return cls(**given)

    @property
    def folder(self) -> str | None:
        return next((key.partition("path:")[2] for key in self.keys if not key.startswith("origin:")), None)

    @property
    def origin(self) -> str | None:
        return next((key.removeprefix("origin:") for key in self.keys if key.startswith("origin:")), None)

    @property
    def is_marked(self) -> bool:
        return self.marked_at is not None

    def unmarked(self) -> "Location":
        """Returns the location as it would be if its marker asked for nothing."""
        return replace(self, name=self.own_name, marked_at=None, own_name="") if self.is_marked else self

    def on(self, machine: str | None) -> "Location":
        """Returns the location as another machine's store must know it, where its path may hold anything."""
        if not machine or self.machine:
            return self
        keys = tuple(f"{machine}:{key}" if key.startswith("path:") else key for key in self.keys)
        submodule = self.submodule and vars(Location.from_wire(self.submodule).on(machine))
        return replace(self, keys=keys, machine=machine, submodule=submodule)


def named(name: str) -> Location:
    name = name.strip()
    if not 0 < len(name) <= limits.NAME_CHARS or not name.isprintable():
        raise InvalidInput(f"A project's name has 1 to {limits.NAME_CHARS} printable characters.")
    return Location(name=name)
