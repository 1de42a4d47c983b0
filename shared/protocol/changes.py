"""Requests that save, change or forget records."""

from dataclasses import field
from typing import Annotated

from ..model.errors import InvalidInput
from ..model.events import Outcome
from ..model.memory_types import NOTE, STATEMENT_TYPES
from ..model.records import GENERAL, Forgotten, Record
from ..model.triggers import NEEDS_TRIGGER
from .fields import ChangedId, GivenName, GivenProject, Metadata, Time, Triggers, Words, WordsOrEmpty, one_of
from .messages import Write

GivenOutcome = Annotated[str, one_of(Outcome)]
GivenScope = Annotated[str, one_of(("project", GENERAL))]


class Remember(Write[Record]):
    """Saves a memory. The reply is the memory that stands for it, which may be one that it restates."""

    text: Words
    type: Annotated[str, one_of(STATEMENT_TYPES)] = NOTE
    metadata: Metadata = field(default_factory=dict)
    triggers: Triggers = field(default_factory=list)
    guard: bool = False
    expires_at: Time | None = None

    def __post_init__(self) -> None:
        if self.guard and not self.triggers:
            raise InvalidInput(NEEDS_TRIGGER)


class Observe(Write[Record]):
    """Records something that happened."""

    text: Words
    outcome: GivenOutcome | None = None
    metadata: Metadata = field(default_factory=dict)


class Edit(Write[Record]):
    """Replaces a record's text, keeping the old one as a version, or moves a memory. None changes nothing."""

    id: ChangedId
    text: Words | None = None
    metadata: Metadata | None = None
    scope: GivenScope | None = None  # "project" is the caller's

    def __post_init__(self) -> None:
        if self.text is None and self.metadata is None and self.scope is None:
            raise InvalidInput("Give a new text, metadata or a scope.")


class Update(Write[Record]):
    """Replaces a memory's text, its triggers or both, in the agent's name."""

    id: ChangedId
    text: WordsOrEmpty = ""
    triggers: Triggers | None = None


class Archive(Write[Record]):
    """Takes a record out of results."""

    id: ChangedId


class Confirm(Write[Record]):
    """Makes a record current, whatever its state, and keeps it from fading."""

    id: ChangedId


class Pin(Write[Record]):
    """Keeps a record from fading and from being replaced without review, or ends that."""

    id: ChangedId
    pinned: bool = True


class SetTriggers(Write[Record]):
    """Sets the tool calls that bring a memory, and whether it stops them. None leaves either as it is."""

    id: ChangedId
    triggers: Triggers | None = None
    guard: bool | None = None


class Forget(Write[Forgotten]):
    """Removes records, a session or a project, with what was derived from them."""

    id: ChangedId | None = None
    more_ids: list[ChangedId] = field(default_factory=list)  # they go in the same cascade as `id`
    session: GivenName | None = None
    project: GivenProject | None = None
    purge: bool = False
    dry_run: bool = False

    def __post_init__(self) -> None:
        names_whole = self.session is not None or self.project is not None
        if (self.id is not None) == names_whole or "" in (*self.ids, self.session):
            raise InvalidInput("Give either an id, or a session, a project or both.")

    @property
    def ids(self) -> list[str]:
        return [] if self.id is None else [self.id, *self.more_ids]

    @property
    def is_idempotent(self) -> bool:
        return self.dry_run

    @property
    def is_long(self) -> bool:
        return self.purge or self.id is None
