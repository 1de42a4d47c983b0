"""What the steps of one run share."""

from collections import Counter
from dataclasses import dataclass, field

from ...config.settings import Settings
from ..embedding.embedder import Embedder
from ..learning.judge import Judge
from ..store.database import Database


@dataclass(frozen=True, kw_only=True)
class Run:
    db: Database
    settings: Settings
    judge: Judge
    embedder: Embedder | None
    now: float  # what ages are counted to
    done: Counter[str] = field(default_factory=Counter)
