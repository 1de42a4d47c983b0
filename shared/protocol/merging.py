"""The request that carries the entries of an export, or of another program's memory, to the store."""

from dataclasses import field
from enum import StrEnum
from typing import Annotated

from pydantic import Field

from .entries import Entry
from .fields import ProjectName, Text
from .messages import Message, Write


class MergeResult(StrEnum):
    """What became of one record in a merge."""

    STORED = "stored"
    UPDATED = "updated"
    MOVED = "moved"  # out of the general scope
    KNOWN = "known"
    KEPT = "kept"  # it differs, and this home's stays
    FORGOTTEN = "forgotten"
    WITHDRAWN = "withdrawn"  # no longer in its file, and so archived


class Outlook(StrEnum):
    """What importing the shared file would do with one memory."""

    NEW = "new"
    CHANGED = "changed"
    CONTRADICTS = "contradicts"
    WITHDRAWN = "withdrawn"
    KNOWN = "known"
    KEPT = "kept"
    FORGOTTEN = "forgotten"


class Previewed(Message):
    id: str
    type: str
    text: str
    triggers: list[str]
    guard: bool
    status: Outlook


class MergedProject(Message):
    """The project here that a project entry stands for."""

    id: int
    name: str
    has_memories: bool


class Merged(Message):
    records: dict[str, int]  # counted by what became of them
    projects: dict[str, MergedProject]  # by their names in the file


class Merge(Write[Merged]):
    """Merges one batch of entries. Those that name no author become the caller's."""

    entries: list[Annotated[Entry, Field(discriminator="entry")]]
    cause: Text  # for the audit trail of a memory that comes without one
    into: ProjectName | None = None  # the project for all but the general scope, if the user names one
    projects: list[tuple[ProjectName, int]] = field(default_factory=list)  # as earlier batches found them
    weigh_in: list[int] = field(default_factory=list)  # the projects that held memories before

    is_idempotent = is_long = True
