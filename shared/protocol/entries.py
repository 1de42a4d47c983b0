"""The entries of an export, one a line. Fields are named after the columns in `store/schema.sql`."""

from typing import Literal, Self

from pydantic import Field, model_validator

from ..model import limits
from ..model.events import ObservationType, Outcome
from ..model.location import Location
from ..model.memory_types import NOTE
from ..model.records import Kind, State
from ..model.usefulness import Rating
from .fields import (
    Count,
    Digest,
    FilePath,
    Hash,
    Id,
    Model,
    Name,
    Object,
    Place,
    ProjectName,
    Share,
    Text,
    Time,
)

FORMAT, VERSION = "afterword-export", 1
HEADER = {"format": FORMAT, "version": VERSION}
END = {"entry": "end"}  # a file without it was cut short


class SessionName(Model):
    """The three names by which any store knows a session."""

    project: ProjectName
    agent: Name
    name: Name


class Habit(Model):
    what: Name
    value: Text
    count: Count
    detail: Object


class Version(Model):
    text: Text
    replaced_at: Time


class Source(Model):
    source: Id
    founding: bool
    time: Time


class Anchor(Model):
    anchor: Text
    seen: bool


class Repeat(Model):
    time: Time
    ref: Name | None = None
    own_id: Id


class RatingEntry(Model):
    id: Name
    time: Time
    session: SessionName | None = None
    rating: Rating
    inferred: bool = False
    evidence: Text = ""


class Change(Model):
    time: Time
    action: Text
    cause: Text
    other: Id | None = None


class Identity(Model):
    key: Digest
    project: ProjectName


class Goal(Model):
    started_at: Time
    closed_at: Time | None = None


class CommitHash(Model):
    hash: Hash
    committed_at: Time
    clone: Id | None = None


class CommitFile(Model):
    path: FilePath
    earlier_path: FilePath | None = None


class CommitEntry(Model):
    """What a record of the type `commit` has besides. The session that made it is worked out anew."""

    hash: Hash
    reason: Share
    reverted_by: Id | None = None
    changed: Count = 0
    is_revert: bool = False
    hashes: list[CommitHash] = Field(default_factory=list)
    files: list[CommitFile] = Field(default_factory=list)


class Serve(Model):
    record: Id
    exploring: bool = False


class CheckoutEntry(Model):
    by_marker: bool = False
    machine: Name | None = None
    folder: Name | None = None
    origin: Name | None = None
    earlier_origin: Name | None = None
    first_commit: Name | None = None
    made_at: Time | None = None
    seen_at: Time | None = None

    @classmethod
    def of_key(cls, key: str) -> Self:
        """Returns the checkout for one of a project's `keys`, which is all that the first release wrote."""
        if key.startswith("origin:"):
            return cls(origin=key.removeprefix("origin:"))
        machine, _, folder = key.partition("path:")
        return cls(machine=machine.removesuffix(":") or None, folder=folder)


class ProjectEntry(Model):
    entry: Literal["project"] = "project"
    name: ProjectName
    keys: list[Name] = Field(default_factory=list)  # its paths and remotes; `checkouts` says more of them
    checkouts: list[CheckoutEntry] = Field(default_factory=list)
    former_names: list[ProjectName] = Field(default_factory=list)
    first_name: ProjectName | None = None
    joined_origins: list[Name] = Field(default_factory=list)
    found_at: Place | None = None  # in no file: the folder of this machine that the entries are about

    @classmethod
    def at(cls, location: Location, name: str | None = None) -> Self:
        return cls(name=name or location.name, found_at=location if location.keys else None)

    @property
    def known_by(self) -> list[CheckoutEntry]:
        return self.checkouts or [CheckoutEntry.of_key(key) for key in self.keys]

    @property
    def location(self) -> Location:
        return self.found_at or Location(name=self.name)


class SessionEntry(SessionName):
    entry: Literal["session"] = "session"
    root: Name | None = None
    ended_at: Time | None = None
    forgotten_at: Time | None = None
    unlearned: bool = False
    episode: Id | None = None
    author: Name | None = None
    first_project: ProjectName | None = None
    branch: Text | None = None
    habits: list[Habit] = Field(default_factory=list)


class RecordEntry(Model):
    """A record with its rows of other tables. A field that an importer leaves None is derived later."""

    entry: Literal["record"] = "record"
    id: Id
    project: ProjectName
    session: SessionName | None = None
    kind: Kind
    type: Name = NOTE
    state: State = State.CURRENT
    title: Text | None = None
    text: Text
    left_out: Text = ""
    time: Time | None = None
    stored_at: Time | None = None
    stated_at: Time | None = None
    used_at: Time | None = None
    state_at: Time | None = None
    expires_at: Time | None = None
    replaced_by: Id | None = None
    origin: Name | None = None
    outcome: Outcome | None = None
    importance: float | None = Field(default=None, ge=0, le=1)
    speaker: Text | None = None
    author: Name | None = None
    personal: bool = False
    ref: Name | None = None
    tool: Name | None = None
    command: Text | None = None
    action: Digest | None = None
    result: Digest | None = None
    count: Count = 1
    lasting: bool = False
    pinned: bool = False
    guard: bool = False
    stale: bool = False
    unweighed: bool = False
    learned: bool = False  # consolidation has read this observation
    triggers: list[Text] = Field(default_factory=list)  # one that `is_trigger` refuses is kept, and reported
    metadata: Object = Field(default_factory=dict)
    files: list[Text] | None = None
    anchors: list[Anchor] | None = None
    signatures: list[Text] = Field(default_factory=list)
    sources: list[Source] = Field(default_factory=list)
    conflicts: list[Id] = Field(default_factory=list)
    versions: list[Version] = Field(default_factory=list)
    recalls: list[Count] = Field(default_factory=list)
    repeats: list[Repeat] = Field(default_factory=list)
    ratings: list[RatingEntry] = Field(default_factory=list)
    goal: Goal | None = None
    commit: CommitEntry | None = None
    synthesised_to: Time | None = None
    audit: list[Change] = Field(default_factory=list)
    identities: list[Identity] = Field(default_factory=list)

    @model_validator(mode="after")
    def _is_storable(self) -> Self:
        if self.kind is Kind.DOCUMENT:
            raise ValueError("a document comes in as a file in the knowledge base")
        if self.kind is Kind.MEMORY and not self.text.strip():
            raise ValueError("the memory has no text")
        if self.commit and (self.kind, self.type) != (Kind.OBSERVATION, ObservationType.COMMIT):
            raise ValueError("only an observation of the type `commit` has a `commit`")
        if len(self.text) > 4 * limits.TEXT_CHARS:
            raise ValueError("the text is too long")
        return self


class InjectionEntry(Model):
    entry: Literal["injection"] = "injection"
    id: Name
    time: Time
    session: SessionName
    subagent: Name = ""
    channel: Name
    chars: Count
    ref: Name | None = None
    serves: list[Serve] = Field(default_factory=list)


class PauseEntry(Model):
    entry: Literal["pause"] = "pause"
    project: ProjectName | None = None
    what: Name
    since: Time
    until: Time | None = None
    author: Name | None = None


class TombstoneEntry(Model):
    """The audit trail and the digests that remain of a record that is gone."""

    entry: Literal["tombstone"] = "tombstone"
    id: Id
    audit: list[Change] = Field(default_factory=list)
    identities: list[Identity] = Field(default_factory=list)


class LinksEntry(Model):
    """A record's links to others. It is in no file, and is sent after all the records that it may name."""

    entry: Literal["links"] = "links"
    record: Id
    sources: list[Source] = Field(default_factory=list)
    conflicts: list[Id] = Field(default_factory=list)


class UnlearnedEntry(SessionName):
    """A session that consolidation must read. It is in no file, and is sent once the session is whole."""

    entry: Literal["unlearned"] = "unlearned"


class ListingEntry(Model):
    """All the memories that an instruction file or the shared file holds now. It is in no export."""

    entry: Literal["listing"] = "listing"
    project: ProjectName
    file: Text
    records: list[Id]


Exported = ProjectEntry | SessionEntry | RecordEntry | InjectionEntry | PauseEntry | TombstoneEntry
Entry = Exported | LinksEntry | UnlearnedEntry | ListingEntry

EXPORTED: dict[str, type[Exported]] = {
    "project": ProjectEntry,
    "session": SessionEntry,
    "record": RecordEntry,
    "injection": InjectionEntry,
    "pause": PauseEntry,
    "tombstone": TombstoneEntry,
}
