"""A stretch is the part of a session that is about one subject. Its outcome is how that ended."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple


class Part(StrEnum):
    """What a turn did in its stretch."""

    BRIEF = "brief"  # a plan or a task that a machine sent
    REMARK = "remark"  # whatever else the person typed
    REFUSAL = "refusal"  # the person refused or corrected the reply before it
    ACCEPTANCE = "acceptance"
    CHOICE = "choice"  # a dialog, or a reply's options, of which only the chosen ones are quoted
    REPLY = "reply"
    REFUSED = "refused"  # a reply that the person went on to refuse or correct


class WeighedSpan(NamedTuple):
    """A sentence of a turn, by its place in the turn's text."""

    start: int
    end: int
    weight: float  # the chance that it tells what was decided or found, and that this held


@dataclass(frozen=True, kw_only=True)
class StretchTurn:
    """A turn of a stretch, with the sentences that may be quoted from it."""

    id: str
    part: Part
    text: str
    passages: list[WeighedSpan]

    @property
    def weight(self) -> float:
        return max((each.weight for each in self.passages), default=0)


class Voice(StrEnum):
    """How a quotation is introduced."""

    USER = "user said"
    CHOSEN = "user chose"
    PLAN = "the plan said"
    AGENT = "agent said"


@dataclass(frozen=True, kw_only=True)
class Quotation:
    voice: Voice
    text: str


@dataclass(frozen=True, kw_only=True)
class Settlement:
    """A stretch's outcome, in the words of those who settled it."""

    id: str  # that of the stretch's first turn
    time: datetime  # when it ended
    asked: str
    quotations: list[Quotation] = field(default_factory=list)  # in the order that they were said
    amended_by: str | None = None  # the id of the latest stretch that took the subject up again
