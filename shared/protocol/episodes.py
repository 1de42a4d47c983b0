"""Requests about episodes, and about what an agent makes of them."""

from dataclasses import field
from typing import Literal

from ..model.events import Outcome
from ..model.records import Record
from .fields import Limit, RecordId, Triggers, Words, WordsOrEmpty
from .messages import Message, Read, Write


class StartEpisode(Write[Record]):
    """Opens an episode in the caller's session."""

    goal: Words


class CloseEpisodes(Write[list[str]]):
    """Closes the episode that is named, else all that are abandoned, else the session's latest."""

    episode: RecordId = ""
    abandoned: bool = False
    outcome: Outcome | None = None
    summary: WordsOrEmpty = ""


class Synthesise(Write[list[Record]]):
    """Applies the agent's decision on a finished episode. The reply holds the memory that is kept, if any."""

    episode: RecordId
    decision: Literal["new", "augment", "merge", "ignore"]
    text: WordsOrEmpty = ""
    ids: list[RecordId] = field(default_factory=list)
    outcome: Literal["success", "failure"] | None = None
    triggers: Triggers = field(default_factory=list)


class ListedEpisode(Message):
    record: Record
    own: bool  # whether it is of the caller's session
    open: bool  # whether an agent has started it, and nobody has closed it
    session_over: bool
    finished: bool
    synthesised: bool


class ListEpisodes(Read[list[ListedEpisode]]):
    """Lists the caller's own episodes in its project, newest first."""

    left_open: bool  # only those that other sessions have not closed
    limit: Limit


class SynthesisMaterial(Message):
    episode: Record
    observations: list[Record]
    left_out: int  # lesser observations
    memories: list[Record]
    fixed: list[str]  # the ids of those memories that the agent may not reword
    waiting: int  # other episodes


class PrepareSynthesis(Read[SynthesisMaterial | None]):
    """Gives a finished episode, what happened in it and the memories near it, or None if none waits."""

    episode: RecordId = ""  # by default the next one that awaits synthesis
