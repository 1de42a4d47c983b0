"""Requests that list projects, or change what belongs to which."""

from typing import Annotated

from .fields import GivenProject, NameOrId, checked_by, clean_id
from .messages import IfPrivate, Message, Read, Result, Write


class ProjectTotals(Message):
    name: str
    records: int
    sessions: int


class ListProjects(Read[list[ProjectTotals]]):
    """Lists the projects that hold records."""


class LearnedMemory(Message):
    id: str
    project: str
    title: str
    text: str


class LearnedOfType(Message):
    current: int
    candidates: int
    newest: list[LearnedMemory]  # a few of the current ones


class HistoryTotals(Message):
    agents: dict[str, int]  # sessions, the most first
    projects: dict[str, int]
    learned: dict[str, LearnedOfType]  # by type of memory


class SumUp(Read[HistoryTotals]):
    """Counts the caller's sessions in every project, and the rules, decisions and fixes that those hold."""


class ProjectSession(Message):
    id: str  # the agent's own id for it
    agent: str
    folder: str | None
    active_at: float | None
    title: str | None  # of its first prompt


class ProjectDetails(Message):
    name: str | None  # None if there is no such project
    refused_marker: str | None  # the name that a marker asks for, if it is not followed
    former_names: list[str]
    remotes: list[str]
    folders: list[str]
    sessions: list[ProjectSession]


class ShowProject(Read[ProjectDetails]):
    """Gives the remotes, folders and latest sessions of the caller's project."""


class AddProject(Write[str]):
    """Gives the caller's folder a project before anything is stored in it, and returns its name."""

    is_idempotent = True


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
