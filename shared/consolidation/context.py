"""What the steps of one run share."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

from ...config.settings import Settings
from ..embedding.embedder import Embedder
from ..learning.judge import Judge
from ..store.database import Database


@dataclass(frozen=True, kw_only=True)
class Consolidation:
    """One run of consolidation: what it works with, and counts of what it has done."""

    db: Database
    settings: Settings
    judge: Judge
    embedder: Embedder | None
    progress: Callable[[], object]  # called often, so that a long run does not look stalled
    on_fault: Callable[[Exception], object]  # raises it again if the work is worth another try
    attempt: Callable[[str], AbstractContextManager[int]]  # gives how many earlier ones never ended
    as_of: float | None = None
    done: Counter[str] = field(default_factory=Counter)

    @property
    def now(self) -> float:
        """Returns the real time. What is learned or used is so today, whatever `as_of` says."""
        return time.time()

    @property
    def aged_to(self) -> float:
        """Returns the time up to which ages are counted."""
        return self.now if self.as_of is None else self.as_of

    @property
    def archived_at(self) -> float:
        """Returns when this run archives, which is never so early as to cut the time in the archive short."""
        return max(self.now, self.aged_to)
