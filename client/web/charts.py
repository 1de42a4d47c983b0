"""The geometry of the pages' drawings. The templates turn it into SVG."""

import statistics
import time
from collections import Counter
from datetime import date, timedelta
from typing import Any

from ...shared.protocol.pages import Neighbourhood

Fields = dict[str, Any]

BARS = 52
MAP_WIDTH, _RECORDS_AT, _MENTIONS_AT, _ROW = 1000, 470, 690, 30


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


def mention_map(found: Neighbourhood) -> Fields:
    """Places the records in one column and what they mention in another, so that no two labels meet."""
    rows = {record.id: row for row, record in enumerate(found.records)}

    def among_its_records(entity: str) -> float:
        return statistics.fmean([rows[one] for one, other in found.edges if other == entity] or [0])

    entities = sorted((each.entity for each in found.mentions), key=among_its_records)
    height = _ROW * max(len(rows), len(entities))
    places = {
        name: (x, round(height * (at + 0.5) / len(column), 1))
        for x, column in ((_RECORDS_AT, list(rows)), (_MENTIONS_AT, entities))
        for at, name in enumerate(column)
    }
    lines = [(places[one], places[other]) for one, other in found.edges if other in entities]
    return {"size": (MAP_WIDTH, height), "places": places, "lines": lines}
