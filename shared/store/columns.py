"""The columns of the `records` table, as they are read and as they are written. schema.sql explains them."""

from dataclasses import dataclass
from typing import Any, TypedDict

from ..model.records import Kind, State


@dataclass(frozen=True, kw_only=True)
class StoredRecord:
    """A record with the store's own bookkeeping, which the public `Record` leaves out."""

    seq: int
    id: str
    project: int  # its scope
    owner: str | None  # of that scope, if it is personal
    session: int | None
    kind: Kind
    type: str
    time: float
    outcome: str | None
    speaker: str | None
    ref: str | None
    tool: str | None
    command: str | None
    count: int
    importance: float
    state: State
    state_at: float | None
    replaced_by: str | None
    origin: str | None
    stated_at: float
    used_at: float
    expires_at: float | None
    lasting: bool
    pinned: bool
    guard: bool
    stale: bool
    unweighed: bool
    triggers: list[str]
    metadata: dict[str, Any]
    files: list[str]
    title: str
    text: str
    left_out: str
    author: str | None

    @property
    def fades(self) -> bool:
        """Tells whether it is a memory that is archived once it has gone unused for long."""
        return self.kind is Kind.MEMORY and not (self.lasting or self.pinned)

    def has_expired(self, when: float) -> bool:
        return bool(self.expires_at and self.expires_at <= when)


class Bookkeeping(TypedDict, total=False):
    """The columns that may change in place. A new text, scope or state must reach the indexes too."""

    ref: str | None
    count: int
    importance: float
    state_at: float | None
    replaced_by: str | None
    origin: str | None
    stated_at: float
    used_at: float
    expires_at: float | None
    lasting: bool
    pinned: bool
    guard: bool
    stale: bool
    unweighed: bool
    triggers: list[str]
    author: str | None
