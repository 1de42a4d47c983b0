"""Questions about what a project holds, which the web UI and the command line ask, with their replies."""

from dataclasses import field
from typing import Generic, Literal, TypeVar

from ..model.records import Record, State
from .fields import Count, Name, RecordId, Text, TextOrId
from .messages import IfPrivate, Message, Read
from .story import Headline

Row = TypeVar("Row")


class Page(Message, Generic[Row]):
    """One page of a long list."""

    rows: list[Row]
    more: bool  # whether another page follows


class ProjectChoice(Message):
    names: list[str]  # the last active first
    here: str | None


class ProjectNames(Read[ProjectChoice]):
    """Lists the projects that hold anything, and names the caller's."""

    if_private = IfPrivate.HIDE


class Activity(Message):
    days: dict[str, int]  # observations, by local date
    memories: int
    sessions: int
    observations: int


class Overview(Read[Activity]):
    """Gives a project's totals, and its activity by day."""


class TieredMemory(Message):
    record: Record
    tier: str


class BrowseMemories(Read[Page[TieredMemory]]):
    """Gives a page of memories, newest first. An empty type or tier allows any."""

    state: State = State.CURRENT
    type: Name = ""
    tier: Name = ""
    page: Count = 1


class ServedIn(Message):
    time: float
    channel: str
    session: str
    agent: str
    project: str


class Life(Message):
    curve: list[tuple[float, float]]  # times, with the retention then if nothing recalls it meanwhile
    thresholds: dict[str, float]  # the retention from which each tier begins
    served: list[ServedIn]  # the latest first


class ShowLife(Read[Life]):
    """Gives a record's retention over time, and where it was served."""

    id: RecordId


class ReviewItem(Message):
    reason: Literal["contradiction", "stale", "borderline"]
    memory: Record
    other: Record | None  # the memory that it may contradict


class ReviewQueue(Message):
    items: list[ReviewItem]
    total: int


class Review(Read[ReviewQueue]):
    """Lists possible contradictions, stale memories and borderline statements."""

    start: Count = 0
    stop: Count | None = None


class RuleText(Message):
    id: str
    text: str


class ProjectProfile(Message):
    commands: dict[str, list[str]]  # by what they are for: test, build, lint, format or run
    files: list[str]
    rules: list[RuleText]


class Profile(Read[ProjectProfile]):
    """Gives a project's usual commands, busiest files and standing rules."""

    declared: dict[Name, list[Name]] = field(default_factory=dict)  # by the manifests of the caller's folder


class SessionSummary(Message):
    name: str
    agent: str
    author: str | None
    active_at: float | None
    ended_at: float | None
    title: str | None  # that of its episode, or else of its first prompt
    events: int
    failures: int
    fixed: int


class BrowseSessions(Read[Page[SessionSummary]]):
    """Gives a page of a project's sessions, the last active first."""

    page: Count = 1


class SessionStep(Message):
    """An event with the memories that were learned from it, or an injection with the records that it held."""

    id: str
    time: float
    linked: list[Headline]
    event: Record | None = None
    channel: str = ""  # of an injection
    chars: int = 0


class SessionPage(Message):
    summary: SessionSummary
    steps: list[SessionStep]  # in the order that they happened
    page: int
    more: bool  # whether there are earlier events


class ShowSession(Read[SessionPage]):
    """Gives a page of a session's events: the newest first, or the one that holds the record `at`."""

    name: Name
    at: Name = ""
    page: Count = 1


class Neighbourhood(Message):
    centre: str  # a record's id, or an entity
    records: list[Record]
    entities: list[str]
    edges: list[tuple[str, str]]


class Graph(Read[Neighbourhood | None]):
    """Gives the part of the graph around a record, an entity, a path or an error's text, if there is one."""

    focus: TextOrId


class ListedDocument(Message):
    path: str
    project: str
    problem: str | None  # why it could not be read
    sections: int


class ListDocuments(Read[list[ListedDocument]]):
    """Lists the files of the knowledge base that a project sees."""


class ListSections(Read[list[Record]]):
    """Lists the sections of one file of the knowledge base."""

    path: Text


class CountRedactions(Read[dict[str, int]]):
    """Counts the secrets that were scrubbed, by kind."""


class ListedChange(Message):
    time: float
    record: str
    action: str
    cause: str
    title: str | None  # None if the record is gone


class BrowseChanges(Read[Page[ListedChange]]):
    """Gives a page of the audit trail, newest first."""

    page: Count = 1
