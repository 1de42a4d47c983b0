"""What `Show` tells of a record: where it came from, and what has happened to it."""

from datetime import datetime
from typing import Annotated

from pydantic import PlainSerializer

from ..model.history import OpenWork
from ..model.records import Background, Hit, Record
from .messages import Message

IsoTime = Annotated[datetime, PlainSerializer(datetime.isoformat)]  # in JSON it ends in +00:00, not in Z


class Headline(Message):
    """Enough of a record to link to it."""

    id: str
    type: str
    title: str
    session: str | None = None


class EarlierVersion(Message):
    text: str
    replaced_at: IsoTime


class HistoryEntry(Message):
    time: IsoTime
    action: str
    cause: str
    other: str | None  # the other record that took part


class PastRating(Message):
    time: IsoTime
    rating: str
    inferred: bool
    evidence: str  # a line of text or, if it was inferred, the id of an observation
    session: str | None


class Story(Message):
    """A record's past. Each list has the oldest first."""

    versions: list[EarlierVersion]
    history: list[HistoryEntry]
    serves: dict[str, int]  # by channel
    ratings: list[PastRating]
    usefulness: float
    learned_from: list[Headline]


class Vitality(Message):
    """How far a memory has faded."""

    strength: float
    retention: float
    fades: bool
    tier: str


class ShownRecord(Message):
    record: Record
    story: Story
    derived_triggers: list[str]  # those that its words imply
    vitality: Vitality | None  # only a memory has one
    background: Background
    left_open: OpenWork | None  # by the session of an episode
    timeline: list[Hit]  # as `Timeline` gives it, if `around` was asked for
