"""Logistic models whose features and weights go by name."""

import math
from collections.abc import Mapping

BIAS = "(bias)"  # the name of that weight

Features = dict[str, float]
Weights = Mapping[str, float]


def chance(log_odds: float) -> float:
    return 0.5 + 0.5 * math.tanh(log_odds / 2)


def log_odds(chance: float) -> float:
    bounded = min(max(chance, 0.001), 0.999)
    return math.log(bounded / (1 - bounded))


def weighed(weights: Weights, features: Features) -> float:
    """Returns the chance that the model gives. A feature that it has no weight for counts nothing."""
    return chance(weights[BIAS] + math.fsum(weights.get(name, 0) * value for name, value in features.items()))
