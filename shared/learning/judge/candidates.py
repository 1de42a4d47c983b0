"""The parts of a person's turn that could be memories. No model is asked about the rest."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .permanence import is_general_when_alone, is_passing, is_request, says_it_lasts
from .prose import LONGEST_SENTENCE, typed_paragraphs
from .standalone import as_judged, leans_on_context, points_elsewhere, subject_words, without_lead_in

_QUESTION = re.compile(
    r"""(?:what|why|how|where|which|who)(?:['’]?s|\ (?:is|are|was|were|do|does|did|can|should|would|about))\b
      |(?:can|could|would|should|shall|will|is|are|was|does|did|do(?=\ (?:we|you|i)\b))(?:n?['’]?t)?
       \ (?:you|we|i|it|this|that|there|the)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_ASIDE = re.compile(r"\(((?:we|i|our|my|always|never) [^()]{20,300})\)", re.IGNORECASE)
# Where a clause starts that could be a sentence of its own.
_CLAUSE_BREAK = re.compile(
    r"""(?:[,;]|\ [-—–]|\ and(?=\ (?:from\ now|always|never|remember)))\ (?=(?:but\ |and\ |so\ |also\ )?
        (?:we|i|our|my|always|never|from\ now|in\ future|going\ forward|remember|please|(?<=,\ )for\ \S+\ we
          |(?:can|could)\ (?:you|we))\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_CONDITION = re.compile(r"(?:if|when(?:ever)?|unless|once|while|suppose|imagine|assuming|rather)\b", re.I)
_REVIEW = re.compile(
    r"""(?:^|[.!]\ )Consider\ \w+ing\b|\b(?:High|Medium|Low)\ Severity\b
      |\b(?:[Tt]his|which)\ (?:could|can|would|may|will)\ (?:\w+ly\ )?(?:cause|lead|allow|result|break)\b""",
    re.VERBOSE | re.MULTILINE,
)
_PERSONAL = re.compile(
    r"\b(?:I|i|[Ww]e|[Mm]y|[Oo]ur|me|us|[Ll]et['’]?s|[Yy]ou|Always|Never|Don['’]?t|Use)\b(?!\.e)"
)
_CODE_NAME = re.compile(r"[a-z][A-Z_][a-z]{2}|\w\(\)|`")
_REPORT_CHARS = 250


class Candidate(NamedTuple):
    claim: str  # what the judge is asked about
    text: str  # what would be kept, with the context that it needs
    sentence: str  # as typed
    marked: bool  # whether its wording says that it lasts


def typed_candidates(text: str) -> list[Candidate]:
    paragraphs = typed_paragraphs(text)
    found = [
        candidate
        for sentences in paragraphs
        if not _is_report(" ".join(sentences))
        for candidate in _candidates(sentences)
        if candidate.marked or not is_request(candidate.text)
    ]
    if found and found[0].sentence == text.strip() and is_general_when_alone(found[0].text):
        found[0] = found[0]._replace(marked=True)
    return found


def is_question(sentence: str) -> bool:
    return sentence.rstrip("!.)\"' ").endswith(("?", "？")) or bool(_QUESTION.match(sentence))


def _is_report(paragraph: str) -> bool:
    """A review comment or an analysis, pasted with nothing to mark it: formal, and about no one."""
    if _PERSONAL.search(paragraph):
        return False
    return bool(
        _REVIEW.search(paragraph) or (len(paragraph) > _REPORT_CHARS and _CODE_NAME.search(paragraph))
    )


def _candidates(sentences: list[str]) -> Iterator[Candidate]:
    for previous, sentence in zip(["", *sentences], sentences, strict=False):
        if len(sentence) > LONGEST_SENTENCE:
            continue
        whole = without_lead_in(sentence)
        if _is_claim(whole):
            if not leans_on_context(whole):
                marked = says_it_lasts(sentence) or says_it_lasts(whole)
                yield Candidate(as_judged(sentence), whole, sentence, marked)
            elif says_it_lasts(sentence) and _gives_context(context := without_lead_in(previous)):
                yield Candidate(whole, f"{context} {whole}", sentence, marked=True)
        for clause in _clauses(whole):
            claim = without_lead_in(clause)
            if _is_claim(claim) and len(subject_words(claim)) > 1 and not leans_on_context(claim):
                yield Candidate(as_judged(clause), claim, sentence, says_it_lasts(clause))


def _clauses(sentence: str) -> list[str]:
    """People tuck a rule into a request. A clause is no rule without its condition or its time limit."""
    opening, *others = _CLAUSE_BREAK.split(sentence)
    if _CONDITION.match(opening) or (is_passing(opening) and len(subject_words(opening)) < 2):
        return []
    return [*([opening, *others] if others else ()), *_ASIDE.findall(sentence)]


def _is_claim(text: str) -> bool:
    is_one_word = " " not in text and text.isascii()
    if is_one_word or text.endswith(":") or is_question(text):
        return False
    is_quotation = text[0] in '"“' and text.rstrip(".")[-1] in '"”'
    return not (is_quotation or is_passing(text) or points_elsewhere(text)) and bool(subject_words(text))


def _gives_context(sentence: str) -> bool:
    return len(sentence) <= LONGEST_SENTENCE and _is_claim(sentence) and not leans_on_context(sentence)
