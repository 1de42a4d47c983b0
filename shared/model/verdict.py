"""What the judge says of a sentence."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Verdict:
    remember: bool
    kind: str | None  # None unless remembered or borderline
    score: float  # 0 to 1
    borderline: bool
