"""A stored record, as workers hold it and as callers get it."""

from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, Self

from .events import Outcome

GENERAL = "general"  # the scope that every project sees
NOTE = "note"  # the type of a memory that was saved explicitly
MEMORY_TYPES = (NOTE,)


class Kind(StrEnum):
    OBSERVATION = "observation"
    MEMORY = "memory"


@dataclass(frozen=True, kw_only=True)
class Record:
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
    count: int = 1  # how often the same action gave the same result
    metadata: dict[str, Any] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        """The record as JSON values."""
        return vars(self) | {"time": self.time.astimezone(UTC).isoformat().replace("+00:00", "Z")}

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        known = {each.name: values[each.name] for each in fields(cls) if each.name in values}
        known["kind"] = Kind(values["kind"])
        known["outcome"] = values["outcome"] and Outcome(values["outcome"])
        known["time"] = datetime.fromisoformat(values["time"])
        return cls(**known)


@dataclass(frozen=True, kw_only=True)
class Hit(Record):
    """A record in a result list. Scores compare within one list; a listing has none."""

    score: float | None = None
    relevance: float | None = None  # 0 to 1, comparable between searches; in the hybrid mode only
    explanation: dict[str, float] | None = None  # each signal's share of the score, when asked for
