"""How memories fade. `days` is the time since a memory was stored or last used."""

import math
from collections.abc import Iterable

from ...config.settings import Settings

# The salience that each type of memory takes.
_CATEGORY = {
    "decision": "architecture",
    "preference": "preference",
    "rule": "pattern",
    "lesson": "bug",
    "fix": "bug",
    "workflow": "workflow",
}
EVICTABLE = "evictable"


def strength(days: float, settings: Settings) -> float:
    return max(settings.strength_floor, math.pow(settings.decay_factor, max(0, days) / settings.decay_days))


def reinforcement(days_since_recalls: Iterable[float], settings: Settings) -> float:
    """Each useful recall adds a half, and is itself half forgotten after `decay_days`."""
    return sum(math.pow(0.5, 1 + max(0, days) / settings.decay_days) for days in days_since_recalls)


def retention(memory_type: str, days: float, reinforced: float, settings: Settings) -> float:
    salience: float = getattr(settings, f"salience_{_CATEGORY.get(memory_type, 'fact')}")
    fading = salience * math.exp(-settings.retention_rate * max(0, days))
    return min(1, fading + settings.reinforcement_weight * reinforced)


def tier(retained: float, settings: Settings) -> str:
    tiers = (("hot", settings.hot_from), ("warm", settings.warm_from), ("cold", settings.cold_from))
    return next((name for name, least in tiers if retained >= least), EVICTABLE)
