"""The sentences of a person's turn that could be memories. No model is asked about the rest."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .prose import LONGEST_SENTENCE, typed_paragraphs
from .standalone import leans_on_context, points_elsewhere, subject_words, without_lead_in

_QUESTION = re.compile(
    r"""(?:what|why|how|where|which|who)(?:['’]?s|\ (?:is|are|was|were|do|does|did|can|should|would|about))\b
      |(?:can|could|would|should|shall|will|is|are|was|does|did|do(?=\ (?:we|you|i)\b))(?:n?['’]?t)?
       \ (?:you|we|i|it|this|that|there|the)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_ONLY_NOW = re.compile(
    r"""\b(?:for\ now|right\ now|just\ (?:now|yet|this\ once)|this\ time|for\ the\ (?:moment|time\ being)|today
      |tonight|temporarily|(?:this|that|the\ current)\ (?:pr|branch|task|commit|session|change|ticket|run)
      |lines?\ \d+)\b|\w\.\w{1,4}:\d""",
    re.IGNORECASE | re.VERBOSE,
)


class Candidate(NamedTuple):
    claim: str  # what the judge is asked about
    text: str  # the claim, with the context that it needs
    sentence: str  # as typed


def typed_candidates(text: str) -> list[Candidate]:
    return [each for sentences in typed_paragraphs(text) for each in _candidates(sentences)]


def _candidates(sentences: list[str]) -> Iterator[Candidate]:
    for sentence in sentences:
        claim = without_lead_in(sentence)
        if len(claim) > LONGEST_SENTENCE or claim.endswith(("?", ":")) or _QUESTION.match(claim):
            continue
        if _ONLY_NOW.search(claim) or points_elsewhere(claim) or not subject_words(claim):
            continue
        if " " in claim and not leans_on_context(claim):
            yield Candidate(claim, claim, sentence)
