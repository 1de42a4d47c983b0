"""A search as the client sends it. Light to import: no index library, no model."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from ..model import limits
from ..model.errors import InvalidInput
from ..model.events import ObservationType, Outcome
from ..model.records import MEMORY_TYPES, Kind

MODES = ("hybrid", "keyword", "vector", "rrf")
GROUPINGS = ("record", "session")
KINDS = tuple(map(str, (*Kind, *ObservationType, *MEMORY_TYPES)))


@dataclass(frozen=True, kw_only=True)
class Filters:
    since: float | None = None
    until: float | None = None  # exclusive
    kinds: list[str] = field(default_factory=list)
    outcome: str | None = None
    agent: str | None = None
    session: str | None = None
    file: str | None = None
    where: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for kind in self.kinds:
            _one_of("kind", kind, KINDS)
        if self.outcome is not None:
            _one_of("outcome", self.outcome, tuple(Outcome))
        for name in ("agent", "session", "file"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, str) and value.isprintable() and value.strip()):
                raise InvalidInput(f"`{name}` is a line of text.")
        if self.since is not None and self.until is not None and self.since >= self.until:
            raise InvalidInput("`since` must be before `until`.")

    def __bool__(self) -> bool:
        return self != Filters()


@dataclass(frozen=True, kw_only=True)
class SearchRequest:
    query: str
    limit: int = 10
    by: str = "record"
    mode: str = "hybrid"
    filters: Filters = field(default_factory=Filters)
    as_of: str = field(default_factory=lambda: datetime.now().astimezone().isoformat())  # with its offset
    min_relevance: float = 0
    explain: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.query, str) or len(self.query) > limits.TEXT_CHARS:
            raise InvalidInput(f"A query is text of at most {limits.TEXT_CHARS:,} characters.")
        checked_limit(self.limit)
        _one_of("by", self.by, GROUPINGS)
        _one_of("mode", self.mode, MODES)
        if not isinstance(self.min_relevance, int | float) or not 0 <= self.min_relevance <= 1:
            raise InvalidInput("`min_relevance` is a number from 0 to 1.")
        if self.min_relevance and self.mode != "hybrid":
            raise InvalidInput("Only the hybrid mode knows relevance. Leave out `mode` or `min_relevance`.")

    def to_wire(self) -> dict[str, Any]:
        return vars(self) | {"filters": asdict(self.filters)}

    @classmethod
    def from_wire(cls, fields: dict[str, Any]) -> "SearchRequest":
        filters = Filters(**fields.pop("filters"))
        return cls(filters=filters, **fields)


def checked_limit(limit: int) -> int:
    if not isinstance(limit, int) or not 1 <= limit <= limits.RESULTS:
        raise InvalidInput(f"`limit` is a whole number from 1 to {limits.RESULTS:,}.")
    return limit


def normalised_kinds(kind: str | Iterable[str] | None) -> list[str]:
    kinds = [] if kind is None else [kind] if isinstance(kind, str) else kind
    return [re.sub("[- ]", "_", str(each).strip().lower()) for each in kinds]


def normalised_where(where: Mapping[str, Any] | None) -> dict[str, Any]:
    if where is not None and not (
        isinstance(where, Mapping)
        and all(isinstance(k, str) and isinstance(v, str | int | float | None) for k, v in where.items())
    ):
        raise InvalidInput("`where` maps metadata keys to text, numbers, booleans or None.")
    return dict(where or {})


def _one_of(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InvalidInput(f"`{name}` is one of: {', '.join(choices)}.")
