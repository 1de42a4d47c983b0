"""A project's past as callers get it: a recap by day, and the story of a file."""

from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum

from .records import Hit


@dataclass(frozen=True, kw_only=True)
class SessionTask:
    """One subject that a session worked on. Its texts are quotations."""

    id: str  # that of the record which states its goal
    project: str
    time: datetime  # when the work on it ended
    session: str | None
    agent: str | None
    author: str | None
    branch: str | None  # the last that its session was on
    goal: str
    result: str  # empty if the person refused it
    files: list[str]  # those that it edited
    committed: str = ""  # the subject of the last commit that it was seen to make
    is_amended: bool = False  # the subject of its result was taken up again later
    is_aside: bool = False  # a passing question or a chore

    @property
    def weight(self) -> float:
        """Returns how much it deserves a place in a list that is too long."""
        return min(len(self.files), 8) + 4 * bool(self.committed) + 2 * bool(self.result) - 20 * self.is_aside


@dataclass(frozen=True, kw_only=True)
class OpenWork:
    """What a session left open. Its texts are quotations."""

    task: SessionTask  # its last
    todos: list[str]
    failing: list[str]  # the checks' commands
    question: str  # the agent's, which nobody answered
    unanswered: str  # the person's last prompt, if the agent never finished that turn
    uncommitted: list[str]


@dataclass(frozen=True, kw_only=True)
class RecapDay:
    """One local day. Each list has the newest first."""

    date: date
    tasks: list[SessionTask]
    commits: list[Hit]
    decisions: list[Hit]  # memories, and the first turns of stretches with their settlements
    left_open: list[OpenWork]
    left_out: dict[str, int]  # how many more there are, by the name of the list


@dataclass(frozen=True, kw_only=True)
class Recap:
    """What was done, decided and left open in a period."""

    since: datetime
    until: datetime  # exclusive
    days: list[RecapDay]  # those on which something happened, newest first
    is_cut: bool = False  # the period has earlier days than these, on which something happened too
    omits_own: bool = False  # the work of the agent that asks is left out


class LineState(StrEnum):
    COMMITTED = "committed"
    UNCOMMITTED = "uncommitted"
    UNKNOWN = "unknown"  # git cannot tell


@dataclass(frozen=True, kw_only=True)
class LineChange:
    """A commit that changed a line, as git tells it."""

    hash: str
    time: datetime
    commit: Hit | None = None  # None if the memory does not hold it


@dataclass(frozen=True, kw_only=True)
class LineStory:
    """How one line came to be as it is."""

    number: int
    state: LineState
    problem: str = ""  # why git cannot tell
    changes: list[LineChange] = field(default_factory=list)  # the last first
    task: SessionTask | None = None  # in which it was written
    decisions: list[Hit] = field(default_factory=list)  # what was settled there


@dataclass(frozen=True, kw_only=True)
class FileStory:
    """What lies behind a file. Each list has the newest first."""

    path: str  # from the root of its checkout
    earlier_paths: list[str]
    line: LineStory | None
    decisions: list[Hit]  # memories, and the first turns of stretches with their settlements
    fixes: list[Hit]
    commits: list[Hit]
    tasks: list[SessionTask]
    left_out: dict[str, int]  # how many more there are, by the name of the list
