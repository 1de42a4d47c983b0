"""The default judge: a small trained classifier, which follows a change of embedding model."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...model.errors import AfterwordError
from ...model.memory_types import JUDGED_TYPES
from ...model.verdict import Verdict
from .examples import LABELS, read_examples
from .softmax import Matrix
from .verdict import Judge, threshold_of, verdict_of
from .weights import Weights, fit_weights, load_weights, no_vectors, save_weights

Embed = Callable[[Sequence[str]], Matrix]

DEFAULT_WEIGHTS = Path(__file__).with_name("default_weights.json")
WORDING_WEIGHTS = Path(__file__).with_name("wording_weights.json")


@dataclass(frozen=True)
class LinearJudge:
    weights: Weights
    embed: Embed

    def judge(self, sentences: Sequence[str], strictness: str = "balanced") -> list[Verdict]:
        threshold = threshold_of(strictness)
        if not sentences:
            return []
        return [
            verdict_of(round(float(row.sum()), 4), JUDGED_TYPES[row.argmax()], threshold)
            for row in self._kind_shares(sentences)
        ]

    def kinds(self, sentences: Sequence[str]) -> list[str]:
        """The kind that each sentence would have if it were kept."""
        return [JUDGED_TYPES[row.argmax()] for row in self._kind_shares(sentences)]

    def share_of(self, labels: Sequence[str], sentences: Sequence[str]) -> list[float]:
        """Returns for each sentence the probability that it has one of these labels."""
        shares = self.weights.shares(sentences, self.embed(sentences))
        return list(map(float, shares[:, [LABELS.index(label) for label in labels]].sum(axis=1)))

    def _kind_shares(self, sentences: Sequence[str]) -> Matrix:
        return self.weights.shares(sentences, self.embed(sentences))[:, : len(JUDGED_TYPES)]


def trained_judge(embed: Embed, identity: str, cache_dir: Path) -> Judge:
    """The first call for a model other than the default embeds the training set, and fits on it."""
    if (weights := _ready_weights(identity, cache_dir)) is None:
        examples = read_examples()
        weights = fit_weights(examples, embed([example.text for example in examples]), identity)
        with suppress(OSError):  # without a cache it only has to be fitted again
            save_weights(weights, _cache_file(identity, cache_dir))
        # As saved, so that every process gives the same scores.
        weights = _ready_weights(identity, cache_dir) or weights
    return LinearJudge(weights, embed)


def is_fitted(identity: str, cache_dir: Path) -> bool:
    """Whether `trained_judge` would return at once."""
    return _ready_weights(identity, cache_dir) is not None


def wording_judge() -> LinearJudge:
    """For while there is no model."""
    return LinearJudge(_shipped(WORDING_WEIGHTS), no_vectors)


def _ready_weights(identity: str, cache_dir: Path) -> Weights | None:
    default = _shipped(DEFAULT_WEIGHTS)
    return default if default.identity == identity else load_weights(_cache_file(identity, cache_dir))


@cache
def _shipped(path: Path) -> Weights:
    if (weights := load_weights(path)) is None:
        raise AfterwordError(f"{path} is missing or damaged. Install Afterword again.")
    return weights


def _cache_file(identity: str, cache_dir: Path) -> Path:
    # The shipped weights change with the examples, the cues or the fitting, and so must this name.
    digest = hashlib.sha256(identity.encode() + WORDING_WEIGHTS.read_bytes()).hexdigest()
    return cache_dir / "judges" / f"{digest[:16]}.json"
