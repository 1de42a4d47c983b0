"""The evidence that a record bears on a text. Reading it needs no index library; `nearest.py` gathers it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..store.reading.tracked import TrackedRecord

if TYPE_CHECKING:
    from ..embedding.encoders import Vectors

WORDS_WEIGHT = 0.3


@dataclass(frozen=True)
class Evidence:
    record: TrackedRecord
    words: list[str]  # of the text, that the record has too and that are not common in the store
    coverage: float  # their share of the weight of all the text's words that are not common
    similarity: float | None  # None without a vector
    names: str = ""  # the occasion or the subject of the record, if the text names that

    @property
    def relevance(self) -> float:
        return (self.similarity or 0) + WORDS_WEIGHT * self.coverage


@dataclass(frozen=True, kw_only=True)
class Findings:
    """All that the indexes and the model say about one prompt."""

    text: str  # scrubbed
    evidence: list[Evidence]
    vector: "Vectors | None"  # the text's, as a query; None without a model, or if the text has no words
    centre: "Vectors | None" = None  # the mean vector, from which similarities are seen
    uncommon: dict[str, str] = field(default_factory=dict)  # the text's words that few records hold, by term
    rarities: dict[str, float] = field(default_factory=dict)  # the weight of each of those words
    terms: dict[str, float] = field(default_factory=dict)  # and of every term, however common
    model: str | None  # the identity of the model that the stored vectors are from
