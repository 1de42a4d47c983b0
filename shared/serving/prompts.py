"""What a typed prompt brings: the few memories and past sessions with real evidence of bearing on it."""

import sqlite3
from dataclasses import dataclass, replace

from ..learning.fixes import signatures
from ..model.records import Kind
from ..search.evidence import Evidence
from ..store.records import rows_where
from ..store.timeline import exchange_around
from ..text.analysis import query_words
from .calls import best_fix
from .context import Context
from .gate import shortfall
from .items import QUOTED_FROM_CHARS, Item, telling, within

SLOTS = 3
READ_CHARS = 3_000


@dataclass(frozen=True)
class Weighed:
    row: sqlite3.Row  # a memory, or the episode of the turn that the evidence is about
    evidence: Evidence
    item: Item | None  # if it is served
    reason: str


def weigh(context: Context, prompt: str, found: list[Evidence], room: int) -> list[Weighed]:
    """Every candidate, best first."""
    size = len(query_words(prompt))
    candidates: dict[str, tuple[sqlite3.Row, Evidence, str | None]] = {}
    for fix in best_fix(context, signatures(prompt)):  # a pasted error
        [row] = rows_where(context.db, "r.id = ?", fix.record.id)
        candidates[row["id"]] = (row, Evidence(row, ["the error's signature"], 1, 1), None)
    for evidence in sorted(found, key=lambda each: (bool(shortfall(each, size)), -each.relevance)):
        for row in _standing_for(context, evidence.row):
            candidates.setdefault(row["id"], (row, evidence, shortfall(evidence, size)))
    passing = ((row, evidence.relevance) for row, evidence, short in candidates.values() if not short)
    best = [_told(context, item, candidates[item.record.id][1]) for item in context.best(passing, SLOTS)]
    served = {item.record.id: item for item in within(best, room)}

    def reason(row: sqlite3.Row, short: str | None) -> str:
        if row["id"] in served:
            return "it passes the gate"
        outranked = all(item.record.id != row["id"] for item in best)
        no_room = "better ones took the slots" if outranked else "the budget has no room for it"
        return short or context.objection(row) or no_room

    return [
        Weighed(row, evidence, served.get(row["id"]), reason(row, short))
        for row, evidence, short in candidates.values()
    ]


def _standing_for(context: Context, row: sqlite3.Row) -> list[sqlite3.Row]:
    """A turn is served as its session's episode, once there is one."""
    if row["kind"] != Kind.OBSERVATION:
        return [row]
    episode = "r.id = (SELECT episode FROM sessions WHERE id = ?) AND r.state = 'current'"
    return rows_where(context.db, episode, row["session"])


def _told(context: Context, item: Item, evidence: Evidence) -> Item:
    """A session has many topics, so its line quotes the exchange that matched."""
    if evidence.row["kind"] != Kind.OBSERVATION:
        return item
    # The turns may be newer than the last consolidation, which cuts forgotten words out of them.
    exchange = exchange_around(context.db, evidence.row)
    asked, answered = (context.forgotten.hidden(text[:QUOTED_FROM_CHARS]) for text in exchange)
    return replace(item, words=telling(asked, answered, ("asked", "answered"), evidence.words))
