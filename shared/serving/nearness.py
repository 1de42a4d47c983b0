"""What comes near a prompt, with the chance that the gate gives each."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import fmean

from ..learning.odds import Features
from ..learning.stretches.outcomes import announces_change
from ..model.events import ObservationType
from ..model.memory_types import FIX
from ..model.records import GOAL, MODELS_SUMMARY, Kind, Origin
from ..search.evidence import Evidence, Findings
from ..store.reading.commits import commits_by_id
from ..store.reading.stretches import stretches_of_session, stretches_of_turns
from ..store.reading.tracked import TrackedRecord
from ..text.analysis import index_terms
from .context import AgentContext
from .gate import LOW_BAR, SUBJECT_BAR, Gate, bar_for, chance_at, gate_for, match_features
from .past import Recollection, is_news, share_held, similarities
from .statements import ASKED_FOR, Mentions, pointed_to
from .tasks import Task

PAST_WEIGHED = 4
LEAST_SETTLED = 0.1  # or a stretch would only echo the prompt
RIVALLING = 0.8  # of the best chance. Beside a clear match, a fainter outcome or commit is noise.
OVERRULING_BAR = 0.25
_ALIKE = 0.55  # the similarity from which an earlier prompt counts as the same errand

_Found = tuple[Recollection, list[Evidence]]  # for a stretch, the evidence of its turns, the best first


@dataclass(frozen=True)
class Near:
    recollection: Recollection
    evidence: Evidence  # for a stretch, that of its best turn
    features: Features
    chance: float
    bar: float  # the chance that it needs

    @property
    def is_past(self) -> bool:
        return bool(self.recollection.stretch or self.recollection.commit)

    @property
    def shortfall(self) -> str:
        """Returns why it does not pass the gate, if it does not."""
        if self.chance >= self.bar:
            return ""
        return f"its chance of being of use is {self.chance:.0%}, and {self.bar:.0%} is needed"


def gated(context: AgentContext, findings: Findings, task: Task) -> list[Near]:
    """Returns what comes near a prompt, each with its chance, the likeliest first."""
    mentions = Mentions.of(findings.text)
    named = pointed_to(context.rulebook, findings, mentions)
    gathered = _gathered(context, [*named, *sorted(findings.evidence, key=lambda each: -each.relevance)])
    bars = {gate: bar_for(gate, findings.text) for gate in (Gate.STATEMENT, Gate.PAST)}
    near = []

    def add(found: _Found, gate: Gate, features: Features, bar: float) -> None:
        features |= match_features(found[1])
        # A prompt of one word, such as "push", means the same as every other "push". Only a rule on it helps.
        chance = chance_at(gate, features) if len(mentions.words) > 1 or features.get(ASKED_FOR) else 0
        near.append(Near(found[0], found[1][0], features, chance, bar))

    for found in (each for each in gathered if gate_for(each[1][0]) is Gate.STATEMENT):
        entry = context.rulebook.entry_of(found[0].record)
        bar = LOW_BAR if mentions.asks_for(entry, found[0].record) else bars[Gate.STATEMENT]
        bar = SUBJECT_BAR if mentions.is_about(entry) else bar
        add(found, Gate.STATEMENT, mentions.features(entry, found[1][0]), bar)
    past = [each for each in gathered if gate_for(each[1][0]) is Gate.PAST]
    if bars[Gate.PAST] > LOW_BAR:  # unless the past is asked about, a learned fix waits for its error
        past = [each for each in past if not _is_a_learned_fix(each[1][0].record)]
    for found, features in _nearest_of(context, past, findings, task):
        features["(prompt is slight)"] = 1 / max(1, len(mentions.words) - 1)
        add(found, Gate.PAST, features, bars[Gate.PAST])
    near.sort(key=lambda each: -each.chance)
    leader = next((each for each in near if each.is_past and not each.shortfall), None)
    return [
        replace(each, bar=_bar_beside(leader, each)) if leader and each.is_past else each for each in near
    ]


def _is_a_learned_fix(record: TrackedRecord) -> bool:
    return record.type == FIX and record.origin == Origin.OBSERVED and not record.lasting


def _nearest_of(
    context: AgentContext, past: list[_Found], findings: Findings, task: Task
) -> Iterator[tuple[_Found, Features]]:
    """Yields the few outcomes, commits, fixes and routines that are worth reading, with their features."""
    wholes = {each.id: evidence[0].similarity or 0 for each, evidence in past}
    wholes |= similarities(context, [each for each, _ in past], Task().after(findings))
    nearest = sorted(past, key=lambda each: -each[1][0].relevance - wholes[each[0].id])[:PAST_WEIGHED]
    alike = {
        each.record.session_id
        for each in findings.evidence
        if each.record.type == ObservationType.PROMPT and (each.similarity or 0) >= _ALIKE
    }
    for recollection, evidence in nearest:
        # What matched may be a passing remark, so what would be quoted must bear on the prompt too.
        held, whole = set(index_terms(recollection.sketch)), wholes[recollection.id]
        shared = {word for each in evidence for word in each.words}
        features = recollection.features(context.now) | {
            "(rarity)": math.log1p(sum(findings.rarities.get(word, 0) for word in shared) / 5),
            "(turns found)": math.log(len(evidence)),
            "(is observed)": evidence[0].record.origin == Origin.OBSERVED,
            "(terms held)": share_held(held, findings.terms),
            "(task's terms held)": share_held(held, task.terms or findings.terms),
        }
        if evidence[0].similarity is not None:
            others = sorted(value for each, value in wholes.items() if each != recollection.id)
            features |= {
                "(meaning, as a whole)": whole,
                "(meaning, beyond the others)": whole - fmean([0, 0, 0, *others][-3:]),
                "(meaning, by rarity)": whole * features["(rarity)"],
                "(meaning, by recency)": whole * features["(is recent)"],  # a clear match may be old
                "(meaning, of a routine errand)": math.log1p(len(alike)),
            }
        yield (recollection, evidence), features


def _bar_beside(best: Near, other: Near) -> float:
    """Returns the chance that an outcome or a commit needs beside the best, which it may have overruled."""
    if other.recollection.seconds > best.recollection.seconds and announces_change(other.recollection.sketch):
        return OVERRULING_BAR
    return max(other.bar, RIVALLING * best.chance)


def latest_first(chosen: list[Near]) -> list[Recollection]:
    """Puts the latest first among the outcomes and commits, since it prevails."""
    past = [each.recollection for each in chosen if each.is_past]
    latest = iter(sorted(past, key=lambda each: -each.seconds))
    return [next(latest) if each.is_past else each.recollection for each in chosen]


def _gathered(context: AgentContext, found: list[Evidence]) -> list[_Found]:
    """Gathers the turns by their stretches. A turn comes only once its session has been divided."""
    db, ids = context.db, [each.record.id for each in found]
    stretches, commits = stretches_of_turns(db, ids), commits_by_id(db, ids)
    gathered: dict[str, _Found] = {}
    for evidence in found:
        record = evidence.record
        if record.id in stretches:
            stretch, _ = stretches[record.id]
            if stretch.settled >= LEAST_SETTLED:
                recollection = Recollection(db, stretch.id, stretch, turn=record.id)
                gathered.setdefault(stretch.id, (recollection, []))[1].append(evidence)
        elif commit := commits.get(record.id):
            if is_news(context, commit):
                gathered[record.id] = Recollection.of(db, record, commit), [evidence]
        elif record.kind is not Kind.OBSERVATION and not _is_told_better(context, record):
            gathered.setdefault(record.id, (Recollection.of(db, record), [evidence]))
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
