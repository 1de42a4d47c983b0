"""What the judge says of a sentence."""

from dataclasses import dataclass

from .memory_types import JUDGED_TYPES

KINDS = JUDGED_TYPES


@dataclass(frozen=True)
class Verdict:
    remember: bool
    kind: str | None  # None unless remembered or borderline
    score: float  # 0 to 1
    borderline: bool
