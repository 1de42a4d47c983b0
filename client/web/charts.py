"""The geometry of the pages' drawings. The templates turn it into SVG."""

import math
import time
from collections import Counter
from datetime import date, timedelta
from typing import Any

from ...shared.protocol.pages import Neighbourhood

Fields = dict[str, Any]

BARS = 52
GRAPH_SIZE = (1000, 580)
_INNER, _OUTER = (150, 200), (255, 335)  # each ring's radii
_RECORD_ARC = 0.62  # of each side's half circle: labels would collide at the top and the bottom


def activity_bars(days: dict[str, int]) -> list[Fields]:
    """Returns bars up to the last active day: each one's first day, span in days, count and height to 1."""
    if not days:
        return []
    first, last = date.fromisoformat(min(days)), date.fromisoformat(max(days))
    span = (last - first).days // BARS + 1
    counts: Counter[int] = Counter()
    for day, count in days.items():
        counts[(last - date.fromisoformat(day)).days // span] += count
    return [
        {"day": last - timedelta((back + 1) * span - 1), "span": span, "count": counts[back]}
        | {"height": counts[back] / max(counts.values())}
        for back in reversed(range(BARS))
    ]


def decay_line(curve: list[tuple[float, float]], width: int, height: int) -> Fields | None:
    if not curve:
        return None
    start, end = curve[0][0], curve[-1][0]

    def across(moment: float) -> float:
        return round(width * (moment - start) / (end - start), 1)

    points = " ".join(f"{across(moment)},{height * (1 - retained):.1f}" for moment, retained in curve)
    return {"points": points, "today": across(max(start, time.time())), "start": start, "end": end}


def graph_places(found: Neighbourhood) -> dict[str, tuple[float, float]]:
    """Places the records in two columns of an outer ring, and what they mention on an inner one."""
    centre = found.centre
    records = [each.id for each in found.records if each.id != centre]
    entities = [each for each in found.entities if each != centre]
    rows = math.ceil(len(records) / 2)
    angles = {
        name: math.pi * (at // rows + _RECORD_ARC * ((at % rows + 0.5) / rows - 0.5))
        for at, name in enumerate(records)
    }

    def toward_its_records(entity: str) -> float:
        linked = [angles[one] for one, other in found.edges if other == entity and one in angles]
        return math.atan2(sum(map(math.sin, linked)), sum(map(math.cos, linked))) % math.tau

    places = {centre: _on_ring((0, 0), 0)} | {name: _on_ring(_OUTER, angle) for name, angle in angles.items()}
    for at, entity in enumerate(sorted(entities, key=toward_its_records)):
        places[entity] = _on_ring(_INNER, math.tau * (at + 0.35) / len(entities))
    return places


def _on_ring(radii: tuple[int, int], angle: float) -> tuple[float, float]:
    x, y = GRAPH_SIZE[0] / 2 + radii[0] * math.cos(angle), GRAPH_SIZE[1] / 2 + radii[1] * math.sin(angle)
    return round(x, 1), round(y, 1)
