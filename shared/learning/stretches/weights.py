"""The fitted weights by which sessions are divided. `benchmarks.fit_stretches` writes them."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..odds import Weights

SHIPPED = Path(__file__).with_name("weights.json")


@dataclass(frozen=True, kw_only=True)
class StretchWeights:
    model: str  # the name of the embedding model whose vectors they were fitted with
    going_on: Weights
    going_on_by_words: Weights  # with any other model, or none
    amending: Weights
    amending_by_words: Weights
    refusing: Weights
    accepting: Weights
    belonging: Weights  # whether a sentence belongs in the outcome


@cache
def shipped_weights() -> StretchWeights:
    return StretchWeights(**json.loads(SHIPPED.read_bytes()))
