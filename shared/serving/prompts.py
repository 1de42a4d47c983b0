"""What a typed prompt brings: the few memories, outcomes and commits with real evidence of bearing on it."""

from dataclasses import dataclass, replace

from ..learning import occasions
from ..learning.fixes import signatures
from ..model.records import OF_A_PERSON
from ..model.signatures import Symptoms
from ..search.evidence import Evidence, Findings
from ..store.reading.tracked import TrackedRecord, find_tracked
from ..text.items import Item, within
from . import candidates
from .context import AgentContext
from .fixes import best_fix
from .nearness import Near, gated, latest_first
from .past import Recollection, told
from .rulebook import Entry, words_in
from .tasks import Task

SLOTS = 3
READ_CHARS = 3_000
CANDIDATES_WEIGHED = 5
SUBJECT_SIMILARITY = 0.2  # the least for a memory whose subject the prompt names
NAMED_COVERAGE = 0.5  # what naming its subject or its occasion counts as

_QUOTED_CHARS = 60
_BEARS, _NO_ROOM = "it is unconfirmed, and the prompt bears on it", "current memories took the room"


@dataclass(frozen=True)
class Weighed:
    """A record that comes near a prompt, and why it is served or not."""

    record: TrackedRecord  # for a turn, the first of its stretch
    evidence: Evidence
    item: Item | None  # if it is served
    reason: str


def weigh(context: AgentContext, findings: Findings, task: Task, room: int) -> list[Weighed]:
    """Returns all that comes near a prompt: current records, best first, and then candidates."""
    words = words_in(findings.text)
    in_words = _read_against(context, findings, words)
    named = context.rulebook.records_of(each for each in in_words if not each.is_candidate)
    found = [replace(in_words[entry], record=record) for entry, record in named.items()]
    current = _current(context, findings, task, found, room)
    items = [each.item for each in current if each.item]
    room = room - sum(len(item.line) + 1 for item in items) if len(items) < SLOTS else 0
    doubtful = sorted(
        (each for each in in_words if each.is_candidate), key=lambda each: -in_words[each].relevance
    )
    weighed: list[Weighed] = []
    for entry, record in context.rulebook.records_of(doubtful[:CANDIDATES_WEIGHED]).items():
        evidence, item = in_words[entry], None
        reason = candidates.shortfall(entry, evidence, words, findings)
        if not reason and any(record.text[:_QUOTED_CHARS] in each.words for each in items):
            reason = "an outcome quotes it"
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


def _current(
    context: AgentContext, findings: Findings, task: Task, named: list[Evidence], room: int
) -> list[Weighed]:
    near: dict[str, Near] = {}
    for fix in best_fix(context, Symptoms(signatures(findings.text))):  # a pasted error
        if record := find_tracked(context.db, fix.record.id):
            evidence = Evidence(record, ["the error's signature"], 1, 1)
            near[record.id] = Near(Recollection(record), evidence, {}, 1, 0)
    for each in gated(context, findings, task, named):
        near.setdefault(each.recollection.record.id, each)
    passing = [(each.recollection.record, each.chance) for each in near.values() if each.chance >= each.bar]
    best = context.picks(passing, SLOTS)
    chosen = latest_first([near[record.id] for record, _ in best])
    exploring = {record.id for record, is_exploring in best if is_exploring}
    served = {
        item.record.id: replace(item, exploring=item.record.id in exploring)
        for item in told(context, chosen, findings.rarities, room)[:SLOTS]
    }

    def reason(record: TrackedRecord, each: Near) -> str:
        if record.id in served:
            names, amends = each.evidence.names, each.recollection not in chosen
            passes = "it amends one that passes the gate" if amends else "it passes the gate"
            return f"the prompt names its topic: {names}" if names else passes
        if each.chance < each.bar:
            return f"its chance of being of use is {each.chance:.0%}, and the gate asks for {each.bar:.0%}"
        no_room = (
            "the budget has no room for it" if each.recollection in chosen else "better ones took the slots"
        )
        return context.objection(record) or no_room

    for each in [near[record.id] for record, _ in best]:
        if (later := each.recollection.amendment(context)) and later.record.id in served:
            near.setdefault(later.record.id, replace(each, recollection=later))
    order = {record_id: at for at, record_id in enumerate(served)}
    return [
        Weighed(record, each.evidence, served.get(record.id), reason(record, each))
        for each in sorted(near.values(), key=lambda each: order.get(each.recollection.record.id, SLOTS))
        for record in [each.recollection.record]
    ]
