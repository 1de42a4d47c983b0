"""The question behind a project's first page."""

from .messages import Message, Read
from .pages import Linked


class Activity(Message):
    days: dict[str, int]  # observations, by local date
    memories: int
    sessions: int
    observations: int


class ToldLine(Message):
    """One item of a start, as the agent is given it."""

    id: str
    label: str  # its age and its source, where the agent is told those
    words: str
    details: list[str]


class NextStart(Message):
    """What a session would begin with, if it began now in the folder of the latest."""

    is_on: bool  # False while the start is paused or switched off
    branch: str | None
    handoff: list[ToldLine]
    memories: list[ToldLine]
    closing: list[str]  # the lines that follow the items


class Handed(Message):
    """Something that a hook put into a context after its start."""

    id: str
    time: float
    channel: str
    session: str
    agent: str
    linked: list[Linked]


class ProjectOverview(Message):
    activity: Activity
    next_start: NextStart
    handed: list[Handed]  # the latest first


class Overview(Read[ProjectOverview]):
    """Gives a project's totals, what its next session will be told, and what its last ones were."""
