"""Requests that search, list or show records."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import field
from datetime import datetime
from typing import Annotated, Any

from ..model.errors import InvalidInput
from ..model.events import ObservationType, Outcome
from ..model.memory_types import MEMORY_TYPES
from ..model.records import Hit, Kind, Record, State
from .fields import Count, GivenName, GivenPath, Id, Limit, Query, RecordId, Values, checked_by, one_of
from .messages import Message, Read
from .story import ShownRecord

MODES = ("hybrid", "keyword", "vector", "rrf")
GROUPINGS = ("record", "session")
TYPES = tuple(map(str, (*ObservationType, *MEMORY_TYPES)))
KINDS = (*map(str, Kind), *TYPES)


def normalised_kinds(kind: str | Iterable[str] | None) -> list[str]:
    kinds = [] if kind is None else [kind] if isinstance(kind, str) else kind
    return [re.sub("[- ]", "_", str(each).strip().lower()) for each in kinds]


def _checked_where(where: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(where, Mapping) or not all(
        isinstance(key, str) and isinstance(value, str | int | float | None) for key, value in where.items()
    ):
        raise InvalidInput("`where` maps metadata keys to text, numbers, booleans or None.")
    return dict(where)


def _checked_relevance(relevance: float) -> float:
    if not isinstance(relevance, int | float) or not 0 <= relevance <= 1:
        raise InvalidInput("`min_relevance` is a number from 0 to 1.")
    return relevance


def _checked_length(limit: int) -> int:
    if not isinstance(limit, int) or not 1 <= limit < 2**31:
        raise InvalidInput("`limit` is a whole number from 1.")
    return limit


class Filters(Message):
    """What a record must have to be found. It is false if it lets everything pass."""

    since: float | None = None
    until: float | None = None  # exclusive
    kinds: list[Annotated[str, one_of(KINDS, "kind")]] = field(default_factory=list)
    outcome: Annotated[str, one_of(Outcome)] | None = None
    agent: GivenName | None = None
    session: GivenName | None = None
    file: GivenPath | None = None
    where: Annotated[Values, checked_by(_checked_where)] = field(default_factory=dict)
    without: list[Id] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.since is not None and self.until is not None and self.since >= self.until:
            raise InvalidInput("`since` must be before `until`.")

    def __bool__(self) -> bool:
        return self != Filters()


class Search(Read[list[Hit] | None]):
    """Gives the best matches. The reply is None while the vectors of `awaits` are on their way."""

    query: Query
    limit: Limit = 10
    by: Annotated[str, one_of(GROUPINGS)] = "record"
    mode: Annotated[str, one_of(MODES)] = "hybrid"
    filters: Filters = field(default_factory=Filters)
    as_of: datetime = field(default_factory=lambda: datetime.now().astimezone())
    min_relevance: Annotated[float, checked_by(_checked_relevance)] = 0
    explain: bool = False
    awaits: Id | None = None  # a record that the caller has just written

    def __post_init__(self) -> None:
        if self.min_relevance and self.mode != "hybrid":
            raise InvalidInput("Only the hybrid mode knows relevance. Leave out `mode` or `min_relevance`.")


class Consulted(Message):
    strong: list[Hit]
    weak: list[Hit]  # they only fill a result that has few strong hits
    held: int  # how many strong hits were left out because the context has them
    cautions: list[str]  # about fixes that go against a rule


class Consult(Read[Consulted]):
    """Gives an agent the best matches, without fragments and without what its context already holds."""

    search: Search


class ListRecords(Read[list[Record]]):
    """Lists the records of one kind and state, newest first."""

    kind: Annotated[str, one_of(Kind)]
    state: Annotated[str, one_of(State)]
    types: list[Annotated[str, one_of(TYPES, "type")]] = field(default_factory=list)  # empty for all
    limit: Annotated[int, checked_by(_checked_length)] | None = None


class Show(Read[ShownRecord]):
    """Gives a record, with where it came from and what happened to it."""

    id: RecordId
    around: Count = 0  # how many of the records on each side of it come too


class Timeline(Read[list[Hit]]):
    """Gives a record with up to `limit` on each side of it, in the order that they happened."""

    id: RecordId
    limit: Limit


class Related(Read[list[Hit]]):
    """Gives the records that mention the same things as this one."""

    id: RecordId
    limit: Limit
