"""What a typed prompt brings: the few memories, outcomes and commits with real evidence of bearing on it."""

from dataclasses import dataclass, field, replace

from ..learning import occasions
from ..learning.fixes import signatures
from ..learning.odds import Features
from ..model.records import GOAL, MODELS_SUMMARY, OF_A_PERSON, Kind
from ..search.evidence import Evidence, Findings
from ..store.reading.commits import commits_by_id
from ..store.reading.stretches import stretches_of_session, stretches_of_turns
from ..store.reading.tracked import TrackedRecord, find_tracked
from ..text.items import Item, within
from . import candidates
from .calls import best_fix
from .context import AgentContext
from .gate import Gate, bar_for, chance_at, gate_for, match_features, prompt_features
from .past import FIRST_CHARS, Recollection, coverage_of, told
from .rulebook import Entry, words_in
from .tasks import Task

SLOTS = 3
READ_CHARS = 3_000
CANDIDATES_WEIGHED = 5
PAST_WEIGHED = 6
SUBJECT_SIMILARITY = 0.2  # the least for a memory whose subject the prompt names
NAMED_COVERAGE = 0.5  # what naming its subject or its occasion counts as
NAMED_CHANCE = 0.7  # the least, for such a memory

_BEARS, _NO_ROOM = "it is unconfirmed, and the prompt bears on it", "current memories took the room"


@dataclass(frozen=True)
class Weighed:
    """A record that comes near a prompt, and why it is served or not."""

    record: TrackedRecord  # for a turn, the first of its stretch
    evidence: Evidence
    item: Item | None  # if it is served
    reason: str
    features: Features = field(default_factory=dict)  # what the gate went by


@dataclass(frozen=True)
class _Near:
    recollection: Recollection
    evidence: Evidence
    features: Features
    chance: float


def weigh(context: AgentContext, findings: Findings, task: Task, room: int) -> list[Weighed]:
    """Returns all that comes near a prompt: current records, best first, and then candidates."""
    words = words_in(findings.text)
    in_words = _read_against(context, findings, words)
    named = context.rulebook.records_of(each for each in in_words if not each.is_candidate)
    found = [replace(in_words[entry], record=record) for entry, record in named.items()]
    current = _current(context, findings, task, [*found, *findings.evidence], room)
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


def _current(
    context: AgentContext, findings: Findings, task: Task, found: list[Evidence], room: int
) -> list[Weighed]:
    near: dict[str, _Near] = {}
    for fix in best_fix(context, signatures(findings.text)):  # a pasted error
        if record := find_tracked(context.db, fix.record.id):
            evidence = Evidence(record, ["the error's signature"], 1, 1)
            near[record.id] = _Near(Recollection(record), evidence, {}, 1)
    for each in _with_chances(context, findings, task, found):
        near.setdefault(each.recollection.record.id, each)
    bar = bar_for(findings.text)
    passing = [(each.recollection.record, each.chance) for each in near.values() if each.chance >= bar]
    best = context.picks(passing, SLOTS)
    chosen = [near[record.id].recollection for record, _ in best]
    exploring = {record.id for record, is_exploring in best if is_exploring}
    served = {
        item.record.id: replace(item, exploring=item.record.id in exploring)
        for item in told(context, chosen, findings.rarities, room)[:SLOTS]
    }

    def reason(record: TrackedRecord, each: _Near) -> str:
        if record.id in served:
            names, amends = each.evidence.names, each.recollection not in chosen
            passes = "it amends one that passes the gate" if amends else "it passes the gate"
            return f"the prompt names its topic: {names}" if names else passes
        if each.chance < bar:
            return (
                f"its chance of bearing on the prompt is {each.chance:.0%}, and the gate asks for {bar:.0%}"
            )
        no_room = (
            "the budget has no room for it" if each.recollection in chosen else "better ones took the slots"
        )
        return context.objection(record) or no_room

    for each in [near[record.id] for record, _ in best]:
        if (later := each.recollection.amendment(context)) and later.record.id in served:
            near.setdefault(later.record.id, replace(each, recollection=later, features={}))
    order = {record_id: at for at, record_id in enumerate(served)}
    return [
        Weighed(record, each.evidence, served.get(record.id), reason(record, each), each.features)
        for each in sorted(near.values(), key=lambda each: order.get(each.recollection.record.id, SLOTS))
        for record in [each.recollection.record]
    ]


def _with_chances(
    context: AgentContext, findings: Findings, task: Task, found: list[Evidence]
) -> list[_Near]:
    """Returns what the evidence is about, each with its chance, the likeliest first."""
    found = sorted(found, key=lambda each: (not each.names, -each.relevance))
    of_prompt = prompt_features(findings, task)
    to_task = task.similarities(context.db, [each.record.id for each in found])
    near, read = [], 0
    for recollection, evidence in _gathered(context, found):
        best, gate = evidence[0], gate_for(evidence[0])
        features = of_prompt | match_features(evidence, findings) | recollection.features(context.now)
        if best.similarity is not None:
            features["(meaning, to the task)"] = to_task.get(best.record.id, best.similarity)
        if gate is Gate.PAST:
            if (read := read + 1) > PAST_WEIGHED:
                continue
            words = recollection.item(context, FIRST_CHARS, findings.rarities).words
            features |= coverage_of(words, findings.rarities)
        chance = chance_at(gate, features)
        near.append(_Near(recollection, best, features, max(chance, NAMED_CHANCE) if best.names else chance))
    return sorted(near, key=lambda each: -each.chance)


def _gathered(context: AgentContext, found: list[Evidence]) -> list[tuple[Recollection, list[Evidence]]]:
    """Gathers the turns by their stretches. A turn comes only once its session has been divided."""
    db, ids = context.db, [each.record.id for each in found]
    stretches, commits = stretches_of_turns(db, ids), commits_by_id(db, ids)
    gathered: dict[str, tuple[Recollection, list[Evidence]]] = {}
    for evidence in found:
        record = evidence.record
        if record.id in stretches:
            stretch, _ = stretches[record.id]
            if stretch.id in gathered:
                gathered[stretch.id][1].append(evidence)
            elif opener := find_tracked(db, stretch.id):
                gathered[stretch.id] = Recollection(opener, stretch, turn=record.id), [evidence]
        elif commit := commits.get(record.id):
            if commit.reason and not commit.reverted_by:
                gathered[record.id] = Recollection(record, commit=commit), [evidence]
        elif record.kind is not Kind.OBSERVATION and not _is_told_better(context, record):
            gathered.setdefault(record.id, (Recollection(record), [evidence]))
    return list(gathered.values())


def _is_told_better(context: AgentContext, record: TrackedRecord) -> bool:
    """Tells whether this is an episode that only quotes its session, whose stretches say what held."""
    if (
        record.kind is not Kind.EPISODE
        or record.type == GOAL
        or record.lasting
        or MODELS_SUMMARY in record.text
    ):
        return False
    return bool(record.session_id and stretches_of_session(context.db, record.session_id))
