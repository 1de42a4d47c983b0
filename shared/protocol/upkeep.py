"""Requests that look after the store, its indexes and its knowledge base."""

from dataclasses import field
from enum import StrEnum
from typing import Any

from .feedback import PauseInForce
from .fields import Id, Name, Text, Time
from .messages import Done, IfPrivate, Message, Read, Write
from .story import IsoTime


class RescrubState(StrEnum):
    WAITING = "waiting"
    SCRUBBING = "scrubbing"
    ERASING = "erasing"  # the index worker builds the indexes anew, and compacts the store
    DONE = "done"


class Consolidate(Write[dict[str, int]]):
    """Learns from new activity and archives what has faded. The reply counts each thing that was done."""

    as_of: Time | None = None
    dry_run: bool = False

    is_idempotent = is_long = True


class Reindexed(Message):
    records: int


class Reindex(Write[Reindexed]):
    """Builds both indexes anew from the store."""

    embed: bool = False  # whether every vector is computed again too

    is_idempotent = is_long = True


class Retried(Message):
    """The keys of what was set aside, by what the retry did with it."""

    retried: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    discarded: list[str] = field(default_factory=list)


class Retry(Write[Retried]):
    """Takes up again what was set aside: these keys, or else all."""

    keys: list[Name]
    discard: bool = False

    is_idempotent = is_long = True


class DocumentFile(Message):
    """A file of the knowledge base, with its text or else the reason why it has none."""

    id: Id
    path: Text
    stamp: list[int]  # its size and times, which change whenever it does
    text: Text = ""
    problem: Text | None = None


class SyncDocuments(Write[Done]):
    """Makes the store follow the files of the knowledge base that have changed or gone."""

    files: list[DocumentFile]
    gone: list[Id]

    is_idempotent = True


class WarmUp(Read[Done]):
    """Loads what the next search or prompt in the caller's project would have to wait for."""

    if_private = IfPrivate.HIDE


class SetAsideItem(Message):
    key: str
    time: IsoTime
    stage: str
    reason: str
    payload: str  # the start of what was kept of it


class ListSetAside(Read[list[SetAsideItem]]):
    """Lists what could not be processed, oldest first."""


class StoreFigures(Message):
    transcripts_due: int
    queues: dict[str, tuple[int, float]]  # each stage's backlog, and the seconds that its oldest has waited
    pauses: list[PauseInForce]
    set_aside: int
    last_set_aside: str | None  # the reason
    rescrub: dict[str, Any] | None  # as `status --json` prints it
    records: dict[str, int] | None  # by kind, and their total; None unless `counts` were asked for
    indexes: dict[str, int] | None


class ReportStore(Read[StoreFigures]):
    """Gives what `status` needs of the store."""

    counts: bool


class LastProbe(Read[str | None]):
    """Gives the session id of the last probe by `doctor` that has reached the store."""
