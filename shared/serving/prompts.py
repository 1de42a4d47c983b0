"""What a typed prompt brings: the few memories and past sessions with real evidence of bearing on it."""

from dataclasses import dataclass, replace

from ..learning import occasions
from ..learning.fixes import signatures
from ..model.records import OF_A_PERSON, Kind
from ..search.evidence import Evidence, Findings
from ..store.reading.servable import episode_of
from ..store.reading.tracked import TrackedRecord, find_tracked
from ..store.timeline import exchange_around
from ..text.analysis import query_words
from ..text.items import QUOTED_FROM_CHARS, Item, telling, within
from . import candidates
from .calls import best_fix
from .context import AgentContext
from .gate import shortfall
from .rulebook import Entry, words_in

SLOTS = 3
READ_CHARS = 3_000
CANDIDATES_WEIGHED = 5
SUBJECT_SIMILARITY = 0.2  # the least for a memory whose subject the prompt names
NAMED_COVERAGE = 0.5  # what naming its subject or its occasion counts as

_BEARS, _NO_ROOM = "it is unconfirmed, and the prompt bears on it", "current memories took the room"


@dataclass(frozen=True)
class Weighed:
    """A record that comes near a prompt, and why it is served or not."""

    record: TrackedRecord  # a memory, or the episode of the turn that the evidence is about
    evidence: Evidence
    item: Item | None  # if it is served
    reason: str


def weigh(context: AgentContext, findings: Findings, room: int) -> list[Weighed]:
    """Returns all that comes near a prompt: current records, best first, and then candidates."""
    words = words_in(findings.text)
    in_words = _read_against(context, findings, words)
    named = context.rulebook.records_of(each for each in in_words if not each.is_candidate)
    found = [replace(in_words[entry], record=record) for entry, record in named.items()]
    current = _current(context, findings.text, [*found, *findings.evidence], room)
    items = [each.item for each in current if each.item]
    room = room - sum(len(item.line) + 1 for item in items) if len(items) < SLOTS else 0
    doubtful = sorted(
        (each for each in in_words if each.is_candidate), key=lambda each: -in_words[each].relevance
    )
    weighed: list[Weighed] = []
    for entry, record in context.rulebook.records_of(doubtful[:CANDIDATES_WEIGHED]).items():
        evidence, item = in_words[entry], None
        reason = candidates.shortfall(entry, evidence, words, findings)
        if not reason and any(each.item or each.record.id in context.served for each in weighed):
            reason = "a prompt brings only the nearest unconfirmed statement"
        if not (reason := reason or (candidates.objection(context, record) if room > 0 else _NO_ROOM)):
            item = next(iter(within([candidates.quoted(context, record)], room)), None)
        weighed.append(Weighed(record, evidence, item, reason or (_BEARS if item else _NO_ROOM)))
    return current + weighed


def _read_against(context: AgentContext, findings: Findings, words: dict[str, str]) -> dict[Entry, Evidence]:
    """Returns the evidence for the rules and candidates that share a word or an occasion with a prompt."""
    kinds, asked_for = occasions.kinds_named(findings.text), occasions.occasions_in(findings.text)
    entries = [
        each
        for each in context.rulebook.near({*words, *kinds}, asked_for)
        if each.is_candidate or (each.record.origin in OF_A_PERSON or each.opens)
    ]
    similarities = context.rulebook.similarities(entries, findings)

    def named(entry: Entry) -> str:
        triggers = [each for each in entry.triggers if each in asked_for]
        if triggers and (candidates.warns_of(entry, triggers) if entry.is_candidate else entry.opens):
            return triggers[0].partition(":")[2]
        if entry.is_candidate or len(words) < 2 or similarities.get(entry, 0) < SUBJECT_SIMILARITY:
            return ""
        if entry.subject and entry.subject <= words.keys():
            return " ".join(words[term] for term in sorted(entry.subject))
        return min(entry.kinds & kinds, default="") if entry.opens else ""

    found = {}
    for entry in entries:
        shared = [word for term, word in findings.uncommon.items() if term in entry.words and term in words]
        if (name := named(entry)) or (shared and entry.is_candidate):
            coverage = max(len(shared) / max(len(findings.uncommon), 1), NAMED_COVERAGE if name else 0)
            found[entry] = Evidence(entry.record, shared, coverage, similarities.get(entry), name)
    return found


def _current(context: AgentContext, prompt: str, found: list[Evidence], room: int) -> list[Weighed]:
    size = len(query_words(prompt))
    near: dict[str, tuple[TrackedRecord, Evidence, str | None]] = {}
    for fix in best_fix(context, signatures(prompt)):  # a pasted error
        if record := find_tracked(context.db, fix.record.id):
            near[record.id] = (record, Evidence(record, ["the error's signature"], 1, 1), None)
    for evidence in sorted(found, key=lambda each: (bool(shortfall(each, size)), -each.relevance)):
        if record := _served_as(context, evidence.record):
            near.setdefault(record.id, (record, evidence, shortfall(evidence, size)))
    passing = ((record, evidence.relevance) for record, evidence, short in near.values() if not short)
    best = [_told(context, item, near[item.record.id][1]) for item in context.best(passing, SLOTS)]
    served = {item.record.id: item for item in within(best, room)}

    def reason(record: TrackedRecord, evidence: Evidence, short: str | None) -> str:
        if record.id in served:
            return f"the prompt names its topic: {evidence.names}" if evidence.names else "it passes the gate"
        outranked = all(item.record.id != record.id for item in best)
        no_room = "better ones took the slots" if outranked else "the budget has no room for it"
        return short or context.objection(record) or no_room

    return [
        Weighed(record, evidence, served.get(record.id), reason(record, evidence, short))
        for record, evidence, short in near.values()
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
