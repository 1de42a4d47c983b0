"""What comes near a prompt, with the chance that the gate gives each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..learning.odds import Features
from ..learning.stretches.outcomes import announces_change
from ..model.records import GOAL, MODELS_SUMMARY, Kind
from ..search.evidence import Evidence, Findings
from ..store.reading.commits import commits_by_id
from ..store.reading.stretches import stretches_of_session, stretches_of_turns
from ..store.reading.tracked import TrackedRecord, find_tracked
from ..text.analysis import index_terms, query_words
from .context import AgentContext
from .gate import Gate, bar_for, chance_at, gate_for, match_features
from .past import LATER_CHARS, Recollection, is_news, share_held, similarities
from .tasks import Task

PAST_WEIGHED = 4
LEAST_SETTLED = 0.1  # or a stretch would only echo the prompt
RIVALLING = 0.8  # of the best chance. Beside a clear match, a fainter outcome or commit is noise.
OVERRULING_BAR = 0.25
NAMED_CHANCE = 0.7  # the least, for a memory whose subject or occasion the prompt names


@dataclass(frozen=True)
class Near:
    recollection: Recollection
    evidence: Evidence  # for a stretch, that of its best turn
    features: Features
    chance: float
    bar: float  # the chance that it needs
    words: str = ""  # in brief

    @property
    def is_past(self) -> bool:
        return bool(self.recollection.stretch or self.recollection.commit)


def gated(
    context: AgentContext, findings: Findings, task: Task, named: Sequence[Evidence] = ()
) -> list[Near]:
    """Returns what the evidence is about, each with its chance, the likeliest first."""
    found = sorted([*named, *findings.evidence], key=lambda each: (not each.names, -each.relevance))
    gathered = _gathered(context, found)
    past = [each for each, evidence in gathered if gate_for(evidence[0]) is Gate.PAST]
    wholes = similarities(context, past, Task().after(findings))
    gathered.sort(
        key=lambda each: -each[1][0].relevance - wholes.get(each[0].record.id, each[1][0].similarity or 0)
    )
    size = len(query_words(findings.text))
    is_slight = size < 2  # "push" means the same as every other "push"
    near, read = [], 0
    for recollection, evidence in gathered:
        best, gate = evidence[0], gate_for(evidence[0])
        if gate is Gate.PAST and (read := read + 1) > PAST_WEIGHED:
            continue
        # What matched may be a passing remark, so what would be quoted must bear on the prompt too.
        words = recollection.item(context, LATER_CHARS, findings.rarities).words
        quoted = set(index_terms(words))
        features = match_features(evidence, findings, size)
        features["(terms quoted)"] = share_held(quoted, findings.terms)
        if gate is Gate.PAST:
            features |= recollection.features(context.now)
            features["(task's terms quoted)"] = share_held(quoted, task.terms or findings.terms)
            if best.similarity is not None:
                features["(meaning, as a whole)"] = wholes.get(recollection.record.id, best.similarity)
        chance = max(0 if is_slight else chance_at(gate, features), NAMED_CHANCE if best.names else 0)
        near.append(Near(recollection, best, features, chance, bar_for(gate, findings.text), words))
    near.sort(key=lambda each: -each.chance)
    leader = next((each for each in near if each.is_past and each.chance >= each.bar), None)
    return [
        replace(each, bar=_bar_beside(leader, each)) if leader and each.is_past else each for each in near
    ]


def _bar_beside(best: Near, other: Near) -> float:
    """Returns the chance that an outcome or a commit needs beside the best, which it may have overruled."""
    if other.recollection.seconds > best.recollection.seconds and announces_change(other.words):
        return OVERRULING_BAR
    return max(other.bar, RIVALLING * best.chance)


def latest_first(chosen: list[Near]) -> list[Recollection]:
    """Puts the latest first among the outcomes and commits, since it prevails."""
    past = [each.recollection for each in chosen if each.is_past]
    latest = iter(sorted(past, key=lambda each: -each.seconds))
    return [next(latest) if each.is_past else each.recollection for each in chosen]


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
            elif stretch.settled >= LEAST_SETTLED and (opener := find_tracked(db, stretch.id)):
                gathered[stretch.id] = Recollection(opener, stretch, turn=record.id), [evidence]
        elif commit := commits.get(record.id):
            if is_news(context, commit):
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
