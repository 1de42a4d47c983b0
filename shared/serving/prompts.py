"""What a typed prompt brings: the few memories and past sessions with real evidence of bearing on it."""

from dataclasses import dataclass, replace

from ..learning.fixes import signatures
from ..model.records import Kind
from ..search.evidence import Evidence
from ..store.reading.servable import episode_of
from ..store.reading.tracked import TrackedRecord, find_tracked
from ..store.timeline import exchange_around
from ..text.analysis import query_words
from ..text.items import QUOTED_FROM_CHARS, Item, telling, within
from .calls import best_fix
from .context import AgentContext
from .gate import shortfall

SLOTS = 3
READ_CHARS = 3_000


@dataclass(frozen=True)
class Weighed:
    """A candidate for a prompt, and why it is served or not."""

    record: TrackedRecord  # a memory, or the episode of the turn that the evidence is about
    evidence: Evidence
    item: Item | None  # if it is served
    reason: str


def weigh(context: AgentContext, prompt: str, found: list[Evidence], room: int) -> list[Weighed]:
    """Returns every candidate, best first."""
    size = len(query_words(prompt))
    candidates: dict[str, tuple[TrackedRecord, Evidence, str | None]] = {}
    for fix in best_fix(context, signatures(prompt)):  # a pasted error
        if record := find_tracked(context.db, fix.record.id):
            candidates[record.id] = (record, Evidence(record, ["the error's signature"], 1, 1), None)
    for evidence in sorted(found, key=lambda each: (bool(shortfall(each, size)), -each.relevance)):
        if record := _served_as(context, evidence.record):
            candidates.setdefault(record.id, (record, evidence, shortfall(evidence, size)))
    passing = ((record, evidence.relevance) for record, evidence, short in candidates.values() if not short)
    best = [_told(context, item, candidates[item.record.id][1]) for item in context.best(passing, SLOTS)]
    served = {item.record.id: item for item in within(best, room)}

    def reason(record: TrackedRecord, short: str | None) -> str:
        if record.id in served:
            return "it passes the gate"
        outranked = all(item.record.id != record.id for item in best)
        no_room = "better ones took the slots" if outranked else "the budget has no room for it"
        return short or context.objection(record) or no_room

    return [
        Weighed(record, evidence, served.get(record.id), reason(record, short))
        for record, evidence, short in candidates.values()
    ]


def _served_as(context: AgentContext, record: TrackedRecord) -> TrackedRecord | None:
    """Returns the record itself or, for a turn, its session's episode once there is one."""
    return episode_of(context.db, record.session_id) if record.kind is Kind.OBSERVATION else record


def _told(context: AgentContext, item: Item, evidence: Evidence) -> Item:
    """Makes a session's item quote the exchange that matched, since a session has many topics."""
    if evidence.record.kind is not Kind.OBSERVATION:
        return item
    # The turns may be newer than the last consolidation, which cuts forgotten words out of them.
    exchange = exchange_around(context.db, evidence.record)
    asked, answered = (context.forgotten.hidden(text[:QUOTED_FROM_CHARS]) for text in exchange)
    return replace(item, words=telling(asked, answered, ("asked", "answered"), evidence.words))
