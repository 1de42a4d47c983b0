"""What a judge is and what it says. Needs only the standard library."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from ...model.errors import InvalidInput
from ...model.verdict import Verdict

THRESHOLDS = {"strict": 0.75, "balanced": 0.5, "loose": 0.3}  # the least score that is remembered
BORDER = 0.1  # a score this near its threshold, on either side, is borderline


@dataclass(frozen=True)
class Statement:
    text: str  # stands alone
    sentence: str  # as typed
    verdict: Verdict
    is_inferred: bool = False  # only its likeness to what other sessions said makes it current


class Ground(StrEnum):
    """Why a statement is current."""

    DECLARED = "declared lasting"
    REPEATED = "said in another session too"
    SURE = "clearly lasting"


class Judge(Protocol):
    def judge(self, sentences: Sequence[str], strictness: str = "balanced") -> list[Verdict]: ...


NOTHING = Verdict(remember=False, kind=None, score=0.0, borderline=False)


def threshold_of(strictness: str) -> float:
    if strictness not in THRESHOLDS:
        raise InvalidInput(f"Unknown strictness {strictness!r}. Use one of: {', '.join(THRESHOLDS)}.")
    return THRESHOLDS[strictness]


def verdict_of(score: float, kind: str, threshold: float) -> Verdict:
    remember, borderline = score >= threshold, abs(score - threshold) < BORDER
    return Verdict(remember, kind if remember or borderline else None, score, borderline)
