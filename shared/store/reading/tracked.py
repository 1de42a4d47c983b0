"""Reading records together with the bookkeeping that indexing, ranking and serving go by."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from ...learning import retention
from ...model.records import INFERRED_IMPORTANCE, Origin, Record
from ..database import IN_LIST, Database
from ..records import rows_where, to_record


@dataclass(frozen=True, kw_only=True)
class TrackedRecord(Record):
    """A public record, and what the store keeps of it besides."""

    seq: int
    scope: int
    session_id: int | None
    seconds: float  # its `time` exactly as it is stored, which a datetime rounds
    used_at: float
    lasting: bool
    left_out: str  # words of the part of its text that was cut

    @property
    def fades(self) -> bool:
        return retention.fades(self.kind, lasting=self.lasting, pinned=self.pinned)

    @property
    def is_inferred(self) -> bool:
        """Tells whether the person has only repeated it, and neither declared nor confirmed it."""
        return self.origin == Origin.STATED and self.importance == INFERRED_IMPORTANCE and self.fades

    def has_expired(self, now: float) -> bool:
        return bool(self.expires and self.expires.timestamp() <= now)


def tracked_where(db: Database, condition: str, *parameters: object) -> list[TrackedRecord]:
    """Selects records for this package's own functions. The condition calls the record `r`."""
    return [
        to_record(
            row,
            TrackedRecord,
            seq=row["seq"],
            scope=row["project"],
            session_id=row["session"],
            seconds=row["time"],
            used_at=row["used_at"],
            lasting=bool(row["lasting"]),
            left_out=row["left_out"],
        )
        for row in rows_where(db, condition, *parameters)
    ]


def tracked_by_seq(db: Database, seqs: Iterable[int]) -> list[TrackedRecord]:
    """Returns those of these records that still exist, in no particular order."""
    return tracked_where(db, f"r.seq {IN_LIST}", json.dumps(list(seqs)))


def tracked_by_id(db: Database, ids: Iterable[str]) -> dict[str, TrackedRecord]:
    return {each.id: each for each in tracked_where(db, f"r.id {IN_LIST}", json.dumps(list(ids)))}


def find_tracked(db: Database, record_id: str) -> TrackedRecord | None:
    return next(iter(tracked_where(db, "r.id = ?", record_id)), None)
