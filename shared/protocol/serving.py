"""Questions about what is served, and to whom."""

from ..model.records import Record
from ..model.verdict import Verdict
from .envelope import Caller
from .fields import Limit, Name, Query, WordsOrEmpty
from .messages import Message, Read

UNHOOKED = "mcp"  # the agent of a session that only its MCP server knows


class Identify(Read[Caller]):
    """Finds the session that makes a call of an MCP tool, and so the project that the call is about.

    The envelope's caller holds what the MCP server knows for certain, which may be nothing.
    """

    call: Name | None  # the id under which the call's hook has announced it
    client: Name  # the MCP client's name
    is_chosen: bool  # whether the user has named the caller's project, so that no session overrides it
    otherwise: Caller  # the session to go by if no other is found

    follows_hooks = True


class ChosenLessons(Message):
    records: list[Record]
    exploring: list[str]  # the ids of those that have the slot kept for new memories
    more: int  # without a query, how many others there are
    cautions: list[str]  # about fixes that go against a rule


class Lessons(Read[ChosenLessons]):
    """Gives up to `limit` memories of each stance: for the query, or else for the whole project."""

    query: Query
    limit: Limit


class ListUnrated(Read[list[Record]]):
    """Lists what the caller's session was served and has not rated."""


class JudgeText(Read[Verdict]):
    """Tells whether the text is worth remembering, taken by itself."""

    text: WordsOrEmpty
    strictness: Name | None = None


class WeighedCandidate(Message):
    id: str
    kind: str
    type: str
    title: str
    words: list[str]  # this and the next two are the evidence, as search/evidence.py describes it
    coverage: float
    similarity: float | None
    matched: str  # the id of the record that the evidence is about: for an episode, one of its turns
    served: bool
    reason: str


class PromptPreview(Message):
    text: str  # what would be injected
    reason: str | None  # why nothing would be
    candidates: list[WeighedCandidate]


class Why(Read[PromptPreview]):
    """Tells what a prompt would bring in the caller's session, and why the rest would not come."""

    typed: Query  # what a person wrote of the prompt


class UsefulShare(Message):
    rated: int
    useful: int  # with those that the agent should have used, and did not
    overlooked: int
    misled: int
    rate: float | None  # None if nothing was rated


class ChannelStats(Message):
    injections: int
    chars: int
    serves: int
    stated: UsefulShare
    inferred: UsefulShare
    exploring: UsefulShare  # in the slot kept for new memories, which the other two leave out


class ServingStats(Message):
    sessions: int
    channels: dict[str, ChannelStats]
    total: ChannelStats


class Stats(Read[ServingStats]):
    """Tells what each channel served, what that cost, and how often it was of use."""

    since: float = 0
