"""Changes that a person makes to what they have just seen, and taking each back."""

from dataclasses import field
from enum import StrEnum
from typing import Annotated

from ..model import identity
from ..model.errors import InvalidInput
from ..model.memory_types import NOTE, STATEMENT_TYPES
from ..model.records import Record, State
from .fields import ChangedId, Count, FilePath, GivenProject, Id, Name, Text, Triggers, WordsOrEmpty, one_of
from .messages import Done, Message, Write

MOST_RECORDS = 200  # in one change


class Act(StrEnum):
    ADD = "add"
    EDIT = "edit"
    SET_TRIGGERS = "triggers"
    RETYPE = "retype"
    MOVE = "move"
    PIN = "pin"
    UNPIN = "unpin"
    ARCHIVE = "archive"
    CONFIRM = "confirm"
    PREFER = "prefer"  # of a pair in the review, the first
    KEEP_BOTH = "both"


def revision_of(record: Record) -> str:
    """Returns a name for all that a person sees of a record, and may be about to overwrite."""
    marks = (record.triggers, record.guard, record.pinned, record.stale, str(record.expires))
    return identity.record_id(record.text, record.type, record.project, record.state, *marks)


class Seen(Message):
    """A record as a page showed it."""

    id: ChangedId
    revision: Id


class KeptAnchor(Message):
    name: Text
    seen: bool


class KeptSource(Message):
    id: Id
    founding: bool
    time: float


class Condition(Message):
    """All that curating can change of a record. schema.sql explains the columns."""

    project: Name
    owner: Name | None
    type: Name
    title: Text
    text: Text
    left_out: Text
    files: list[FilePath]
    state: State
    state_at: float | None
    replaced_by: Id | None
    origin: Name | None
    author: Name | None
    count: Count
    importance: float
    stated_at: float
    used_at: float
    expires_at: float | None
    lasting: bool
    pinned: bool
    guard: bool
    stale: bool
    unweighed: bool
    triggers: list[Text]
    anchors: list[KeptAnchor]
    sources: list[KeptSource]
    recalls: list[Count]
    conflicts: list[tuple[Id, Id]]
    versions: Count


class RecordChange(Message):
    """What one act did to one record."""

    id: ChangedId
    before: Condition | None  # None if the act made it
    after: Condition
    audited: list[Name]  # the actions that it added to the audit trail


class Curated(Message):
    """What an act did: enough to tell it, and to take it back."""

    subjects: list[Id]  # the records that it was about; for a new text, the memory that stands for it
    changes: list[RecordChange]  # also those of other records, such as one that was replaced
    time: float  # when it was over


class Curate(Write[Curated]):
    """Does one act to some records, unless one of them has changed since it was seen."""

    act: Act
    records: list[Seen] = field(default_factory=list)
    text: WordsOrEmpty = ""
    triggers: Triggers = field(default_factory=list)
    guard: bool = False
    type: Annotated[str, one_of(STATEMENT_TYPES)] = NOTE
    project: GivenProject | None = None  # where they are moved to

    def __post_init__(self) -> None:
        pair = self.act in (Act.PREFER, Act.KEEP_BOTH)
        if self.act in (Act.ADD, Act.EDIT) and not self.text:
            raise InvalidInput("The text is empty.")
        if self.act is Act.MOVE and not self.project:
            raise InvalidInput("Choose where to move it to.")
        if self.act is not Act.ADD and not 0 < len(self.records) <= MOST_RECORDS:
            raise InvalidInput(f"Select from 1 to {MOST_RECORDS} records.")
        if pair and len(self.records) != 2:
            raise InvalidInput("A contradiction is between two memories.")


class Undo(Write[Done]):
    """Puts back what an act changed, unless any of that has changed again since."""

    done: Curated
