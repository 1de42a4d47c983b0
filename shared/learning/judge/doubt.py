"""How far a sentence's turn and wording speak against its being meant to last.

A judge sees one sentence. The same words are likely a standing rule when they are the whole turn, and
likely a detail of one task inside a long description. Doubts are log-odds, which add to the threshold's.
"""

import math
import re

from .permanence import declares_it_lasts, is_order, is_request, says_it_lasts

UNMARKED = 0.5
MARKED = -1.3
PRACTICE = -1.8  # marked, and about what "we" do
DECLARED = -3.0
REQUEST = 1.5
RAMBLING = 1.0  # a plain statement is short
CLAUSE = 0.6
EXPLAINS_THE_UNNAMED = 2.5  # "change that, we want ...": the reason is kept without its subject
PER_DOUBLING = 0.8  # of the rest of the turn, in sentences
MOST_FOR_LENGTH = 3.0
DISCUSSION = 1.2
COMMISSION = 4.0
AGENT = 2.6

_SENTENCE_CHARS = 80
_PLAIN_WORDS = 16
_DISCUSSION = re.compile(
    r"""\b(?:i\ (?:think|guess|wonder|feel|mean|would|suspect|noticed)|wondering|maybe|perhaps|not\ sure
        |what\ (?:if|about|do\ you\ think)|how\ about|(?:we|it)\ (?:could|would|might)|(?:should|could)\ we)\b
      |\b(?:right|or|no|yeah)\ ?\?""",
    re.IGNORECASE | re.VERBOSE,
)
# What follows "Build me a ..." specifies that one thing.
_COMMISSION = re.compile(
    r"""(?:please\ |(?:can|could)\ you\ |let['’]?s\ )?(?:build|create|write|make|implement|generate|design)
       \ (?:me\ |us\ )?an?\ |you\ are\ |your\ (?:task|job)\ """,
    re.IGNORECASE | re.VERBOSE,
)
_WE = re.compile(r"\bwe\b(?! (?:always )?(?:should|could|would|can|need|want))", re.IGNORECASE)
_ABOUT_THE_PROJECT = re.compile(r"\b(?:we|our|i|my|this (?:repo\w*|project|code ?base))\b", re.IGNORECASE)


class Turn:
    """Read once, and asked about each of its sentences."""

    def __init__(self, text: str) -> None:
        self._length = len(text)
        self._discusses = bool(_DISCUSSION.search(text))
        self._commissions = bool(_COMMISSION.match(text))

    def doubt(self, sentence: str) -> float:
        rest = max(self._length - len(sentence), 0) / _SENTENCE_CHARS
        specifies = self._commissions and not _ABOUT_THE_PROJECT.search(sentence)
        for_length = min(PER_DOUBLING * math.log2(1 + 2 * rest), MOST_FOR_LENGTH)
        return for_length + DISCUSSION * self._discusses + COMMISSION * specifies


def wording_doubt(typed: str, claim: str) -> float:
    """`claim` is `typed` without its lead-in."""
    if declares_it_lasts(typed):
        return DECLARED
    if says_it_lasts(typed) or says_it_lasts(claim):
        return (PRACTICE if _WE.search(claim) else MARKED) + REQUEST * is_request(claim)
    asks_for_work = is_request(claim) or is_order(claim)
    return UNMARKED + REQUEST * asks_for_work + RAMBLING * (len(claim.split()) > _PLAIN_WORDS)


def raised(threshold: float, doubt: float) -> float:
    odds = threshold / (1 - threshold) * math.exp(doubt)
    return odds / (1 + odds)
