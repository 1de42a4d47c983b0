"""The sentences of an agent's final reply that state a cause or a decision."""

import re

from .candidates import Candidate
from .prose import LONGEST_SENTENCE, prose_paragraphs, sentences_in
from .standalone import leans_on_context, subject_words

REPLY_KINDS = ("lesson", "decision")
REPLY_THRESHOLDS = {"strict": 0.97, "balanced": 0.9, "loose": 0.8}
_STATED = re.compile(r"\b(?:root cause|caused by|decided|chose)\b", re.IGNORECASE)


def reply_candidates(text: str) -> list[Candidate]:
    sentences = (each for paragraph in prose_paragraphs(text) for each in sentences_in(paragraph))
    return [
        Candidate(each, each, each)
        for each in sentences
        if _STATED.search(each) and len(each) <= LONGEST_SENTENCE
        if len(subject_words(each)) > 6 and not leans_on_context(each)
    ]
