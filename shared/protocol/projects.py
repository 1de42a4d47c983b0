"""Requests that list projects, or change what belongs to which."""

from typing import Annotated, Any

from .fields import GivenProject, NameOrId, checked_by, clean_id
from .messages import IfPrivate, Message, Read, Result, Write


class ListProjects(Read[dict[str, Any]]):
    """Lists the projects that hold records."""


class ShowProject(Read[dict[str, Any]]):
    """Gives the remotes, folders and latest sessions of the caller's project."""


class Regrouping(Write[Result]):
    """A change to what belongs to which project."""

    is_long = True


class Renamed(Message):
    project: str
    was: str | None


class Moved(Message):
    project: str
    sources: list[str]
    sessions: int
    records: int


class JoinedRemotes(Message):
    project: str
    remotes: list[str]


class RenameProject(Regrouping[Renamed]):
    """Renames a project. Its old name still leads to it."""

    project: GivenProject
    into: GivenProject


class MergeProjects(Regrouping[Moved]):
    """Moves all of one project into another."""

    project: GivenProject
    into: GivenProject


class Move(Regrouping[Moved]):
    """Moves sessions, with what was learned from them, and single memories to a project."""

    ids: list[Annotated[NameOrId, checked_by(lambda name: clean_id(name) and name.strip())]]
    into: GivenProject
    project: GivenProject | None = None  # where to look, if several projects have such a session


class SplitProject(Regrouping[Moved]):
    """Gives the caller's repository a project of its own."""

    into: GivenProject | None = None

    if_private = IfPrivate.SHARE


class AcceptMarker(Regrouping[Renamed]):
    """Lets the marker of the caller's repository name the project that it asks for."""

    if_private = IfPrivate.SHARE


class ConfirmProject(Regrouping[JoinedRemotes]):
    """Records the user's word that a project's remotes belong together."""

    project: GivenProject
