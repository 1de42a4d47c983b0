"""How memories fade. `days` is the time since a memory was stored or last used."""

import math
from collections.abc import Iterable

from ...config.settings import Settings
from ..model.memory_types import memory_type
from ..model.records import Kind

EVICTABLE = "evictable"


def fades(kind: str, *, lasting: bool, pinned: bool) -> bool:
    """Tells whether a record fades: only a memory does, and not one that the user has vouched for."""
    return kind == Kind.MEMORY and not (lasting or pinned)


def strength(days: float, settings: Settings) -> float:
    return max(settings.strength_floor, math.pow(settings.decay_factor, max(0, days) / settings.decay_days))


def reinforcement(days_since_recalls: Iterable[float], settings: Settings) -> float:
    """Returns the worth of a memory's useful recalls: a half each, which halves again every `decay_days`."""
    return sum(math.pow(0.5, 1 + max(0, days) / settings.decay_days) for days in days_since_recalls)


def retention(type_name: str, days: float, reinforced: float, settings: Settings) -> float:
    salience: float = getattr(settings, f"salience_{memory_type(type_name).salience}")
    fading = salience * math.exp(-settings.retention_rate * max(0, days))
    return min(1, fading + settings.reinforcement_weight * reinforced)


def tier(retained: float, settings: Settings) -> str:
    tiers = (("hot", settings.hot_from), ("warm", settings.warm_from), ("cold", settings.cold_from))
    return next((name for name, least in tiers if retained >= least), EVICTABLE)
