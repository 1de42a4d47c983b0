"""A stored record, as workers hold it and as callers get it."""

from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, Self

from .events import Outcome
from .stretches import Settlement

GENERAL = "general"  # the scope that every project sees
GOAL = "goal"  # the type of an episode that an agent started
SECTION = "section"  # the type of a document
MODELS_SUMMARY = "A model's summary"  # the label of the last line of an episode that has one
INFERRED_IMPORTANCE = 0.75  # of a memory that is current only because the like was said in another session
AMBIGUOUS_SESSION = "Several sessions' ids begin that way. Give the whole id; `afterword show` prints it."


class Kind(StrEnum):
    """The tier that a record belongs to."""

    OBSERVATION = "observation"
    EPISODE = "episode"
    MEMORY = "memory"
    DOCUMENT = "document"  # a section of the user's knowledge base


class State(StrEnum):
    """Where a record is in its life. Only a current one is searched and served."""

    CURRENT = "current"
    CANDIDATE = "candidate"  # too doubtful to keep, until it is confirmed or said again
    SUPERSEDED = "superseded"
    ARCHIVED = "archived"


class Origin(StrEnum):
    """Whose word a memory is."""

    SAVED = "saved"
    STATED = "stated"  # typed by a person, and picked up by the judge
    AGENT = "agent"
    SHARED = "shared"  # by a teammate
    OBSERVED = "observed"  # from commands and their results


class Standing(StrEnum):
    """Why a turn must not be taken as it stands."""

    REFUSED = "refused"  # the person went on to refuse or correct it
    AMENDED = "amended"  # its subject was taken up again later


OF_A_PERSON = (Origin.SAVED, Origin.STATED)


@dataclass(frozen=True, kw_only=True)
class Brief:
    """A memory as the report of a write names it."""

    id: str
    type: str
    text: str = ""  # empty once it is purged
    triggers: list[str] = field(default_factory=list)
    guard: bool = False
    pinned: bool = False


@dataclass(frozen=True, kw_only=True)
class Record:
    """An observation, an episode, a memory or a section of a document."""

    id: str
    kind: Kind
    type: str  # an ObservationType, or one of MEMORY_TYPES
    title: str
    text: str
    project: str
    time: datetime  # when it happened
    session: str | None = None
    ref: str | None = None
    agent: str | None = None
    speaker: str | None = None
    tool: str | None = None
    command: str | None = None  # the command line, for a call of the shell
    files: list[str] = field(default_factory=list)
    outcome: Outcome | None = None
    importance: float = 0.5  # 0 to 1
    count: int = 1  # how often the same action gave the same result, or a memory recurred
    metadata: dict[str, Any] = field(default_factory=dict)
    state: str = State.CURRENT
    origin: str | None = None
    sources: list[str] = field(default_factory=list)  # the ids of the records that it was derived from
    replaced_by: str | None = None
    triggers: list[str] = field(default_factory=list)
    expires: datetime | None = None
    pinned: bool = False
    guard: bool = False
    stale: bool = False
    author: str | None = None  # in a team's store
    personal: bool = False  # only its author sees it
    # The memories that it has just replaced, where a write returns it. It has their triggers, guard and pin.
    replaced: list[Brief] = field(default_factory=list, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """Returns the record as JSON values."""
        times = {"time": _iso(self.time), "expires": self.expires and _iso(self.expires)}
        return vars(self) | times | {"replaced": [vars(each) for each in self.replaced]}

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        known = {each.name: values[each.name] for each in fields(cls) if each.name in values}
        known["kind"] = Kind(values["kind"])
        known["outcome"] = values["outcome"] and Outcome(values["outcome"])
        known["time"] = datetime.fromisoformat(values["time"])
        known["expires"] = values["expires"] and datetime.fromisoformat(values["expires"])
        known["replaced"] = [Brief(**each) for each in values.get("replaced", [])]
        return cls(**known)


def _iso(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


@dataclass(frozen=True, kw_only=True)
class CommitFacts:
    """What is known of a commit besides its message."""

    hash: str
    session: str | None  # the one that made it
    agent: str | None
    reverted_by: str | None  # the id of the commit that took it back
    is_revert: bool
    is_routine: bool  # a merge, a version bump or a bot's


@dataclass(frozen=True, kw_only=True)
class Background:
    """What a reader needs beside a record to take it rightly."""

    commit: CommitFacts | None = None
    settlement: Settlement | None = None  # of a turn: how its stretch ended, if that settled something
    amendment: Settlement | None = None  # how a later stretch on the same subject ended
    standing: Standing | None = None

    def background_dict(self) -> dict[str, Any]:
        """Returns these fields as JSON values."""
        own = Background(**{each.name: getattr(self, each.name) for each in fields(Background)})
        return asdict(
            own, dict_factory=lambda pairs: {n: _iso(v) if isinstance(v, datetime) else v for n, v in pairs}
        )


@dataclass(frozen=True, kw_only=True)
class Hit(Background, Record):
    """A record in a result list. Scores compare within one list; a listing has none."""

    score: float | None = None
    relevance: float | None = None  # 0 to 1, comparable between searches; in the hybrid mode only
    explanation: dict[str, float] | None = None  # each signal's share of the score, when asked for

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | self.background_dict()


@dataclass(frozen=True, kw_only=True)
class Forgotten:
    """What a forget did or, in a dry run, would do."""

    ids: list[str]  # what was asked for, and what was derived from it
    out_of_reach: list[str]  # after a purge, the copies that it could not erase
    counts: dict[str, int] = field(default_factory=dict)  # of `ids`, by kind
    memories: list[Brief] = field(default_factory=list)  # those among `ids`
    restored: list[Brief] = field(default_factory=list)  # current again, since what replaced them is gone
    spared: list[Brief] = field(default_factory=list)  # they lost a source, and stay on other evidence
    inherited: list[Brief] = field(default_factory=list)  # rivals in the review that took over the marks
    cut: list[str] = field(default_factory=list)  # the records that stay, without the words that they quoted
    others_personal: int = 0  # how many personal memories of other authors went too
    dry_run: bool = False


def unknown_id(*record_ids: str) -> str:
    """Returns the message for one or more ids that name no record."""
    named = " or ".join(map(repr, record_ids))
    return f"No record has the id {named}. `afterword search` and `afterword list` show ids."
