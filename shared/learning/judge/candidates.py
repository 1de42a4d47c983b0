"""The parts of a person's turn that could be memories. No model is asked about the rest."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...text.turns import parts_of
from .doubt import CLAUSE, DECLARED, EXPLAINS_THE_UNNAMED, Turn, wording_doubt
from .permanence import declares_it_lasts, is_passing, says_it_lasts
from .prose import LONGEST_SENTENCE, READ_CHARS
from .standalone import as_judged, leans_on_context, points_elsewhere, subject_words, without_lead_in
from .typed import typed_paragraphs

_QUESTION = re.compile(
    r"""(?:what|why|how|where|which|who)(?:['’]?s|\ (?:is|are|was|were|do|does|did|can|should|would|about))\b
      |(?:can|could|would|should|shall|will|is|are|was|does|did|do(?=\ (?:we|you|i)\b))(?:n?['’]?t)?
       \ (?:you|we|i|it|this|that|there|the)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_ASIDE = re.compile(r"\(((?:we|i|our|my|always|never) [^()]{20,300})\)", re.IGNORECASE)
# Where a clause starts that could be a sentence of its own.
_CLAUSE_BREAK = re.compile(
    r"""(?:[,;]|\ [-—–]|\ and(?=\ (?:from\ now|always|never|remember|note)))\ (?=(?:but\ |and\ |so\ |also\ )?
        (?:we|i|our|my|always|never|from\ now|in\ future|going\ forward|remember|note\ that|btw|please
          |stop\ \w+ing|(?<=;\ )\w+|(?<=\ [-—–]\ )\w+|(?<=,\ )for\ \S+\ we
          |(?:can|could)\ (?:you|we))\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_CONDITION = re.compile(r"(?:if|when(?:ever)?|unless|once|while|suppose|imagine|assuming|rather)\b", re.I)


class Candidate(NamedTuple):
    claim: str  # what the judge is asked about
    text: str  # what would be kept, with the context that it needs
    sentence: str  # as typed
    doubt: float  # in log-odds, that it is meant to last
    marked: bool = False  # whether its wording says that it lasts


def typed_candidates(text: str) -> list[Candidate]:
    turn = Turn(parts_of(text).typed[:READ_CHARS].strip())
    found: list[Candidate] = []
    listed_as_lasting = False
    for sentences in typed_paragraphs(text):
        for each in _candidates(sentences):
            doubt = DECLARED if listed_as_lasting else each.doubt
            found.append(each._replace(doubt=doubt + turn.doubt(each.sentence)))
        if sentences and sentences[-1].endswith(":"):  # "Our conventions:" speaks for the list under it
            listed_as_lasting = declares_it_lasts(sentences[-1])
    return found


def is_question(sentence: str) -> bool:
    return sentence.rstrip("!.)\"' ").endswith(("?", "？")) or bool(_QUESTION.match(sentence))


def _candidates(sentences: list[str]) -> Iterator[Candidate]:
    for previous, sentence in zip(["", *sentences], sentences, strict=False):
        if len(sentence) > LONGEST_SENTENCE:
            continue
        whole = without_lead_in(sentence)
        doubt, marked = wording_doubt(sentence, whole), says_it_lasts(sentence)
        if _is_claim(whole):
            if not leans_on_context(whole):
                yield Candidate(as_judged(sentence), whole, sentence, doubt, marked)
            elif marked and _gives_context(context := without_lead_in(previous)):
                yield Candidate(both := f"{context} {whole}", both, sentence, doubt, marked)
        yield from _clause_candidates(whole, sentence)


def _clause_candidates(whole: str, sentence: str) -> Iterator[Candidate]:
    for clause in _clauses(whole):
        claim = without_lead_in(clause)
        if _is_claim(claim) and len(subject_words(claim)) > 1 and not leans_on_context(claim):
            before = whole[: whole.find(clause)]
            explains = leans_on_context(before) or points_elsewhere(before)
            doubt = wording_doubt(clause, claim) + (EXPLAINS_THE_UNNAMED if explains else CLAUSE)
            yield Candidate(as_judged(clause), claim, sentence, doubt, says_it_lasts(clause))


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
