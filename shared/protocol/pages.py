"""Questions about what a project holds, which the web UI and the command line ask, with their replies."""

from dataclasses import field
from typing import Generic, Literal, TypeVar

from ..model.records import Record, State
from .feedback import PauseInForce
from .fields import Count, Name, Query, RecordId, Text, TextOrId
from .messages import IfPrivate, Message, Read
from .story import Headline

Row = TypeVar("Row")

PAGE = 30  # rows


class Page(Message, Generic[Row]):
    """One page of a long list."""

    rows: list[Row]
    more: bool  # whether another page follows
    total: int | None = None  # of all pages, if they are counted


class ProjectChoice(Message):
    names: list[str]  # the last active first
    here: str | None
    pauses: list[PauseInForce]  # the caller's, in any project


class ProjectNames(Read[ProjectChoice]):
    """Lists the projects that hold anything, and names the caller's."""

    if_private = IfPrivate.HIDE


class TieredMemory(Message):
    record: Record
    tier: str


class BrowseMemories(Read[Page[TieredMemory]]):
    """Gives a page of memories or, with the type `episode`, of episodes, newest first.

    An empty type or tier allows any. Each of the `words` must be in the text.
    """

    state: State = State.CURRENT
    type: Name = ""
    tier: Name = ""
    words: Query = ""
    page: Count = 1


class ServedIn(Message):
    time: float
    channel: str
    session: str
    agent: str
    project: str


class Linked(Message):
    """A record in the words that it had at some moment."""

    id: str
    type: str
    title: str
    is_reworded: bool  # since then
    is_todays: bool  # its words of that moment are not kept, so these are its present ones
    is_candidate: bool


class ListedChange(Message):
    """An entry of the audit trail, with the words that its record had then."""

    time: float
    record: str
    action: str
    cause: str
    words: str | None  # None if the record is gone
    earlier_words: str | None  # if the entry is about new words
    other: Linked | None  # the other record that took part


class BrowseChanges(Read[Page[ListedChange]]):
    """Gives a page of the audit trail, newest first."""

    page: Count = 1


class Life(Message):
    curve: list[tuple[float, float]]  # times, with the retention then if nothing recalls it meanwhile
    thresholds: dict[str, float]  # the retention from which each tier begins
    served: list[ServedIn]  # the latest first
    changes: list[ListedChange]  # the same


class ShowLife(Read[Life]):
    """Gives a record's retention over time, where it was served, and how it was changed."""

    id: RecordId


class SaidIn(Message):
    """A turn in which a memory was said, with what the other side had just said or done."""

    turn: Record
    before: list[Record]  # in the order that they happened


class ReviewItem(Message):
    reason: Literal["contradiction", "stale", "borderline"]
    memory: Record
    other: Record | None  # the memory that it may contradict
    said_in: list[SaidIn]  # of a candidate: its own turn first, and then the latest others
    times_said: int


class ReviewQueue(Message):
    items: list[ReviewItem]
    total: int


class Review(Read[ReviewQueue]):
    """Lists possible contradictions, stale memories and the most promising candidates."""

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


class BusiestFiles(Read[list[str]]):
    """Gives the files that most of a project's sessions worked on."""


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
    """Gives a page of a project's sessions, the last active first. An empty filter allows any."""

    words: Query = ""  # each must be in one of its prompts, or begin its id
    agent: Name = ""
    since: float | None = None
    until: float | None = None
    has_failures: bool = False
    page: Count = 1


class SessionStep(Message):
    """An event with the memories that were learned from it, or an injection with the records that it held."""

    id: str
    time: float
    linked: list[Linked]
    event: Record | None = None
    channel: str = ""  # of an injection
    chars: int = 0


class SessionPage(Message):
    summary: SessionSummary
    steps: list[SessionStep]  # in the order that they happened
    page: int
    earlier: str | None  # the id of the event before these, if there is one
    failures: list[Headline]  # the latest of the whole session, in the order that they happened


class ShowSession(Read[SessionPage]):
    """Gives a page of a session's events: the newest first, or the one that holds the record `at`."""

    name: Name
    at: Name = ""
    first: Name = ""  # an event that the newest page must still hold, since its reader has it in view
    page: Count = 1


class Mentioned(Message):
    """A file, an error, a symbol, a command or a package that records name."""

    entity: str  # as the index has it, such as `symbol:loaduser`
    name: str  # as a record spells it


class Neighbourhood(Message):
    centre: str  # a record's id, or an entity
    records: list[Record]
    total: int  # of the records that name an entity at the centre
    mentions: list[Mentioned]
    edges: list[tuple[str, str]]


class Graph(Read[Neighbourhood | None]):
    """Gives the part of the graph around a record, an entity, a path or an error's text, if there is one."""

    focus: TextOrId


class NamedFile(Message):
    path: str
    edits: int
    sessions: int  # in which it was edited


class FindFiles(Read[list[NamedFile]]):
    """Lists the project's files that have the same name as this path's, the most edited first."""

    path: Query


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


class BrowseRedacted(Read[Page[Record]]):
    """Gives a page of the records that lost a secret of this kind, newest first."""

    kind: Name
    page: Count = 1


class RatingCounts(Message):
    counts: dict[str, int]  # by rating
    misleading: list[Record]  # the current records that have misled, the latest first


class CountRatings(Read[RatingCounts]):
    """Counts the ratings of a project's records, whether or not a hook had served them."""
