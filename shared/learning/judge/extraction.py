"""Applying a judge to a text, and to an agent's final replies."""

from collections.abc import Sequence
from dataclasses import replace

from ...model.memory_types import memory_type
from ...model.verdict import Verdict
from ...text.sentences import sentences_in
from .claims import MOST_SENTENCES
from .prose import LONGEST_SENTENCE, prose_paragraphs
from .replies import findings_in
from .standalone import as_judged, is_question
from .verdict import NOTHING, Judge, Statement, threshold_of

FINDING_ODDS = 13  # how many times the threshold's odds an agent's sentence needs


def judge_text(judge: Judge, text: str, strictness: str = "balanced") -> Verdict:
    """Returns the verdict on the best sentence of any text."""
    typed = (sentence for paragraph in prose_paragraphs(text.strip()) for sentence in sentences_in(paragraph))
    sentences = [(as_judged(each) or each)[:LONGEST_SENTENCE] for each in typed]
    worded = [each for each in sentences if any(map(str.isalpha, each)) and not is_question(each)]
    verdicts = judge.judge(worded[:MOST_SENTENCES], strictness)
    return max(verdicts, key=lambda verdict: (verdict.remember, verdict.score), default=NOTHING)


def best_findings(
    judge: Judge, replies: Sequence[str], strictness: str = "balanced"
) -> list[Statement | None]:
    """Returns for each reply its clearest lesson or decision, if it has one."""
    odds = FINDING_ODDS * threshold_of(strictness) / (1 - threshold_of(strictness))
    findings = [findings_in(reply)[:MOST_SENTENCES] for reply in replies]
    sentences = list(dict.fromkeys(each for reply in findings for each in reply))
    clear = {
        sentence: Statement(sentence, sentence, replace(verdict, borderline=False))
        for sentence, verdict in zip(sentences, judge.judge(sentences, strictness), strict=True)
        if verdict.remember and verdict.score >= odds / (1 + odds) and memory_type(verdict.kind).in_replies
    }
    return [
        max(filter(None, map(clear.get, reply)), key=lambda each: each.verdict.score, default=None)
        for reply in findings
    ]
