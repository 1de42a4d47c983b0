"""A search as the client sends it. Light to import: no index library, no model."""

from dataclasses import dataclass
from typing import Any

from .. import limits
from ..errors import InvalidInput

MODES = ("hybrid", "keyword", "vector")
GROUPINGS = ("record", "session")


@dataclass(frozen=True, kw_only=True)
class SearchRequest:
    query: str
    limit: int = 10
    by: str = "record"
    mode: str = "hybrid"

    def __post_init__(self) -> None:
        if not isinstance(self.query, str) or len(self.query) > limits.TEXT_CHARS:
            raise InvalidInput(f"A query is text of at most {limits.TEXT_CHARS:,} characters.")
        if not isinstance(self.limit, int) or not 1 <= self.limit <= limits.RESULTS:
            raise InvalidInput(f"`limit` is a whole number from 1 to {limits.RESULTS:,}.")
        for name, choices in (("by", GROUPINGS), ("mode", MODES)):
            if getattr(self, name) not in choices:
                raise InvalidInput(f"`{name}` is one of: {', '.join(choices)}.")

    @classmethod
    def from_wire(cls, fields: dict[str, Any]) -> "SearchRequest":
        return cls(**fields)
