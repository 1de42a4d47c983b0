"""The order in which an import reads its sessions: the newest first, since recent work is asked for most."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ...shared.model.events import Event, EventKind, Route


@dataclass(frozen=True, kw_only=True)
class Opening:
    """What is known of a session before it is read."""

    time: float | None = None
    marks: tuple[object, ...] = ()  # parts that have a mark in common may hold the same rows
    is_continuation: bool = False  # its first rows may be copied from the middle of another session
    is_rendering: bool = False  # it is Markdown, which may repeat what an agent's own record tells better

    @classmethod
    def of(cls, first: Event) -> "Opening":
        """Returns the opening of a file. A subagent's has its caller's session, a fork's its parent's row."""
        if first.channel is Route.MARKDOWN:
            return cls(time=first.time, is_rendering=True)
        marks = (first.session, (first.time, first.delivery))
        return cls(time=first.time, marks=marks, is_continuation=first.kind is EventKind.SUMMARY)


@dataclass(frozen=True, kw_only=True)
class ImportPart:
    """A file, or one session of a database."""

    opening: Opening
    events: Iterator[Event]
    size: int  # its share of the import, in bytes


def newest_first(parts: Iterable[ImportPart]) -> list[ImportPart]:
    """Orders the parts. Those that may share rows stay in the given order, since the first one gets them."""
    families: list[list[ImportPart]] = []
    by_mark: dict[object, list[ImportPart]] = {}
    for part in parts:
        if not (family := next((by_mark[mark] for mark in part.opening.marks if mark in by_mark), [])):
            families.append(family)
        family.append(part)
        for mark in part.opening.marks:
            by_mark.setdefault(mark, family)
    return [part for family in sorted(families, key=_place_of) for part in family]


def _place_of(family: list[ImportPart]) -> tuple[bool, bool, float]:
    first = family[0].opening
    if first.is_continuation:  # it follows every session that it can have been copied from
        return False, True, first.time or 0
    # What has no time is dated as it is read, and so is the newest.
    newest = max((part.opening.time for part in family if part.opening.time is not None), default=math.inf)
    return first.is_rendering, False, -newest
