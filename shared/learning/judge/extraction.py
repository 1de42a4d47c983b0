"""Applying a judge to whole turns: which sentences it is asked about, and what becomes a statement."""

from collections.abc import Sequence
from dataclasses import replace

from ...model.memory_types import memory_type
from ...model.verdict import Verdict
from ...text.sentences import sentences_in
from .candidates import Candidate, is_question, typed_candidates
from .doubt import UNMARKED, raised
from .permanence import is_order
from .prose import LONGEST_SENTENCE, prose_paragraphs
from .replies import reply_candidates
from .standalone import as_judged
from .verdict import NOTHING, Judge, Statement, threshold_of

MOST_SENTENCES = 100  # that are judged in one turn or text


def judge_text(judge: Judge, text: str, strictness: str = "balanced") -> Verdict:
    """The verdict on the best sentence of any text."""
    typed = (sentence for paragraph in prose_paragraphs(text.strip()) for sentence in sentences_in(paragraph))
    sentences = [(as_judged(each) or each)[:LONGEST_SENTENCE] for each in typed]
    worded = [each for each in sentences if any(map(str.isalpha, each)) and not is_question(each)]
    verdicts = judge.judge(worded[:MOST_SENTENCES], strictness)
    return max(verdicts, key=lambda verdict: (verdict.remember, verdict.score), default=NOTHING)


def statements(
    judge: Judge, turns: Sequence[tuple[str, bool]], strictness: str = "balanced"
) -> list[list[Statement]]:
    """For each turn, given as (text, from_agent), its remembered and its borderline statements."""
    threshold = threshold_of(strictness)
    candidates = [
        (reply_candidates if from_agent else typed_candidates)(text)[:MOST_SENTENCES]
        for text, from_agent in turns
    ]
    claims = list(dict.fromkeys(each.claim for turn in candidates for each in turn))
    verdicts = dict(zip(claims, judge.judge(claims, strictness), strict=True)) if claims else {}
    return [
        (_best_of_reply if from_agent else _kept)(turn, verdicts, threshold)
        for turn, (_, from_agent) in zip(candidates, turns, strict=True)
    ]


def _kept(candidates: list[Candidate], verdicts: dict[str, Verdict], threshold: float) -> list[Statement]:
    """A clause or a sentence is not repeated beside a statement that holds it."""
    found = {
        each.text: Statement(each.text, each.sentence, verdict)
        for each in candidates
        if (verdict := _in_its_turn(each, verdicts[each.claim], threshold))
    }
    errands = [each.text for each in candidates if is_order(each.text) and not verdicts[each.claim].remember]

    def merit(statement: Statement) -> tuple[bool, bool, int]:
        holds_an_errand = any(errand in statement.text for errand in errands)
        return statement.verdict.remember, not holds_an_errand, len(statement.text)

    kept: list[Statement] = []
    for each in sorted(found.values(), key=merit, reverse=True):
        if not any(each.text in other.text or other.text in each.text for other in kept):
            kept.append(each)
    return [each for each in found.values() if each in kept]


def _in_its_turn(candidate: Candidate, verdict: Verdict, threshold: float) -> Verdict | None:
    """A near miss is left for review if it says that it lasts, or is all that the turn says."""
    if candidate.doubt <= 0:
        return verdict if verdict.remember or verdict.borderline else None
    if verdict.remember and verdict.score >= raised(threshold, candidate.doubt):
        return verdict
    if (candidate.marked or candidate.doubt <= UNMARKED) and (verdict.remember or verdict.borderline):
        return replace(verdict, remember=False, borderline=True)
    return None


def _best_of_reply(
    candidates: list[Candidate], verdicts: dict[str, Verdict], threshold: float
) -> list[Statement]:
    kept = _kept(candidates, verdicts, threshold)
    clear = [each for each in kept if memory_type(each.verdict.kind).in_replies]
    return sorted(clear, key=lambda each: -each.verdict.score)[:1]
