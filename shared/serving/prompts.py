"""What a typed prompt brings: the few memories and episodes with real evidence of bearing on it."""

from dataclasses import dataclass

from ..search.evidence import Evidence
from .context import Context
from .items import Item, within

SLOTS = 3
READ_CHARS = 3_000
WORDS_NEEDED = 2
STRONG_MEANING = 0.6
SOME_MEANING = 0.25


@dataclass(frozen=True)
class Weighed:
    evidence: Evidence
    relevance: float
    item: Item | None
    reason: str


def relevance_of(evidence: Evidence) -> float:
    return (evidence.similarity or 0) + 0.3 * evidence.coverage


def shortfall(evidence: Evidence) -> str | None:
    """Why it does not pass the gate."""
    similarity = evidence.similarity
    if similarity is not None and similarity >= STRONG_MEANING:
        return None
    if len(evidence.words) < WORDS_NEEDED:
        return "too little evidence"
    if similarity is not None and similarity < SOME_MEANING:
        return "it shares words, but not the meaning"
    return None


def weigh(context: Context, found: list[Evidence], room: int) -> list[Weighed]:
    """Every candidate, best first, with its item if it is served and otherwise the reason why not."""
    found = sorted(found, key=relevance_of, reverse=True)
    passing = [each for each in found if not shortfall(each)]
    best = context.best(((each.row, relevance_of(each)) for each in passing), SLOTS)
    served = {item.record.id: item for item in within(best, room)}

    def reason(evidence: Evidence) -> str:
        if evidence.row["id"] in served:
            return "it passes the gate"
        outranked = all(item.record.id != evidence.row["id"] for item in best)
        no_room = "better ones took the slots" if outranked else "the budget has no room for it"
        return shortfall(evidence) or context.objection(evidence.row) or no_room

    return [Weighed(each, relevance_of(each), served.get(each.row["id"]), reason(each)) for each in found]
