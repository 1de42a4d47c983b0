"""What was sent and when, and the times at which the design allows a hook's event to be lost."""

import math
from dataclasses import dataclass, field
from enum import StrEnum

from afterword.producers.hook import DEADLINE_SECONDS


class Route(StrEnum):
    HOOK = "hook only"
    BOTH = "hook and transcript"
    TRANSCRIPT = "transcript only"
    WRITE = "acknowledged write"
    UNCONFIRMED = "unconfirmed write"  # it may have been made, or not


class Mishap(StrEnum):
    IN_KILLED_REDIS = "in Redis when it was killed"
    NOWHERE = "sent with Redis down and the disk full"
    SPOOLING_TOO_SLOW = "its hook ran out of time, with Redis down"
    TOO_SLOW = "its hook ran out of time, though Redis lived"  # on a machine that is starved


@dataclass
class Span:
    began: float
    ended: float = math.inf

    def meets(self, other: "Span") -> bool:
        return self.began <= other.ended and other.began <= self.ended


@dataclass
class Ledger:
    sent: dict[str, tuple[Route, Span]] = field(default_factory=dict)  # by each event's own word
    in_killed_redis: set[str] = field(default_factory=set)  # read from its stream just before each kill
    redis_kills: list[Span] = field(default_factory=list)  # from that reading until it was dead
    redis_down: list[Span] = field(default_factory=list)  # between its lifetimes
    disk_full: list[Span] = field(default_factory=list)

    def mishap(self, word: str) -> Mishap | None:
        """That Redis died later is no excuse: the event must have been in it at that moment."""
        span = self.sent[word][1]
        if word in self.in_killed_redis or any(map(span.meets, self.redis_kills)):
            return Mishap.IN_KILLED_REDIS
        if (down := any(map(span.meets, self.redis_down))) and any(map(span.meets, self.disk_full)):
            return Mishap.NOWHERE
        if span.ended - span.began >= DEADLINE_SECONDS:
            return Mishap.SPOOLING_TOO_SLOW if down else Mishap.TOO_SLOW
        return None
