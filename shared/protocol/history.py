"""Questions about a project's past: a recap of some days, and the story of a file."""

from dataclasses import field
from datetime import date
from typing import Annotated

from pydantic import Field

from ..model.history import FileStory, RecapDay
from .fields import Count, Digest, GivenName, Limit, Time
from .messages import Message, Read

CommitHash = Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]


class RecappedDays(Message):
    days: list[RecapDay]
    since: float  # where it stopped looking
    is_cut: bool
    omits_own: bool


class RecapDays(Read[RecappedDays]):
    """Tells what was done, decided and left open on each day, without the work of the caller's context."""

    first_day: date
    # The period's start, each midnight in it and its end. The store may be in another time zone.
    bounds: list[Time]
    latest_days: Count = 0  # if it is set, only so many days are told, back from the last with real work


class ChangedAt(Message):
    hash: CommitHash
    time: Time


class BlamedLine(Message):
    """What the caller's checkout says of a line. The line's text stays there."""

    number: Count
    digest: Digest | None  # of its text, if that is distinctive
    changes: list[ChangedAt] = field(default_factory=list)  # the last first


class Blame(Read[FileStory]):
    """Gives up to `limit` each of the commits, tasks, decisions and fixes behind a file."""

    path: GivenName  # from the root of the checkout
    line: BlamedLine | None = None
    limit: Limit
