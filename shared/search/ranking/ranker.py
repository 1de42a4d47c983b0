"""The one ranker: a weighted sum of signals, and a relevance. benchmarks/fit_ranker.py fits both."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..vectors.segments import Ints
from .signals import Candidates, Signals

Scores = NDArray[np.float64]

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
POOLING = 0.5  # how far below a session's best record another still adds to the session's score


@dataclass(frozen=True)
class Ranker:
    """The weights in weights.json, by the name of a signal or of a kind of evidence."""

    order: dict[str, float]
    relevance: dict[str, float]
    relevance_without_model: dict[str, float]

    @classmethod
    def load(cls) -> "Ranker":
        return cls(**json.loads(WEIGHTS_FILE.read_bytes()))

    def shares(self, candidates: Candidates) -> Signals:
        return {name: weight * candidates.signals[name] for name, weight in self.order.items()}

    def relevance_of(self, candidates: Candidates, scores: Scores, *, with_model: bool) -> Scores:
        """Returns the chance that each bears on the query, were related and unrelated ones equally likely."""
        evidence = relevance_evidence(candidates, scores)
        weights = self.relevance if with_model else self.relevance_without_model
        return np.asarray(1 / (1 + np.exp(-total({n: w * evidence[n] for n, w in weights.items()}))))


def total(shares: Signals) -> Scores:
    return np.asarray(np.sum(list(shares.values()), axis=0), np.float64)


def relevance_evidence(candidates: Candidates, scores: Scores) -> Signals:
    """Returns all that the relevance is a function of."""
    return candidates.evidence | {"behind_best": scores.max() - scores, "bias": np.ones(len(scores))}


def pool(scores: Scores, groups: Ints) -> tuple[Ints, Scores]:
    """Returns each group's best member, and the group's score, which is a soft maximum."""
    order = np.lexsort((-scores, groups))
    starts = np.flatnonzero(np.diff(groups[order], prepend=groups.min(initial=0) - 1))
    return order[starts], POOLING * np.logaddexp.reduceat(scores[order] / POOLING, starts)
