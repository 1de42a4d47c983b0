"""Applying a judge to whole turns: which sentences it is asked about, and what becomes a statement."""

from collections.abc import Sequence

from .candidates import Candidate, is_question, typed_candidates
from .prose import LONGEST_SENTENCE, prose_paragraphs, sentences_in
from .replies import reply_candidates
from .standalone import as_judged
from .verdict import NOTHING, Judge, Statement, Verdict, threshold_of

MOST_SENTENCES = 100  # that are judged in one turn or text
# For a typed sentence whose wording does not say that it lasts, and for anything that an agent wrote.
HIGH_THRESHOLDS = {"strict": 0.98, "balanced": 0.93, "loose": 0.75}
REPLY_KINDS = ("lesson", "decision")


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
    threshold_of(strictness)
    candidates = [
        (reply_candidates if from_agent else typed_candidates)(text)[:MOST_SENTENCES]
        for text, from_agent in turns
    ]
    claims = list(dict.fromkeys(each.claim for turn in candidates for each in turn))
    verdicts = dict(zip(claims, judge.judge(claims, strictness), strict=True)) if claims else {}
    high = HIGH_THRESHOLDS[strictness]
    return [
        (_best_of_reply if from_agent else _kept)(turn, verdicts, high)
        for turn, (_, from_agent) in zip(candidates, turns, strict=True)
    ]


def _kept(candidates: list[Candidate], verdicts: dict[str, Verdict], high: float) -> list[Statement]:
    """A clause or a sentence is not repeated beside a statement that holds it."""
    found = {
        each.text: Statement(each.text, each.sentence, verdict)
        for each in candidates
        if (verdict := verdicts[each.claim]).remember or verdict.borderline
        if each.marked or verdict.score >= high
    }
    kept: list[Statement] = []
    for each in sorted(
        found.values(), key=lambda each: (each.verdict.remember, len(each.text)), reverse=True
    ):
        if not any(each.text in other.text or other.text in each.text for other in kept):
            kept.append(each)
    return [each for each in found.values() if each in kept]


def _best_of_reply(candidates: list[Candidate], verdicts: dict[str, Verdict], high: float) -> list[Statement]:
    clear = [each for each in _kept(candidates, verdicts, high) if each.verdict.kind in REPLY_KINDS]
    return sorted(clear, key=lambda each: -each.verdict.score)[:1]
