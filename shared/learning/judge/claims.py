"""The sentences of a person's turn, each with what it needs in order to be understood later."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from .declarations import declares_it_lasts
from .prose import LONGEST_SENTENCE
from .standalone import is_question, leans_on_context, subject_words, without_lead_in
from .typed import typed_paragraphs

MOST_SENTENCES = 100  # that are read in one turn or text
EARLIER_TURNS = 6  # prompts and replies of its session, that make a turn's setting

# Where a clause starts that could be a sentence of its own.
_CLAUSE_BREAK = re.compile(
    r""";\ |(?<=\w[.!?])\ |\ [-—–][ ]
      |,\ (?=(?:and\ |but\ )?(?:also|btw|please|we|i|our|my|(?:can|could)\ (?:you|we))\b)
      |(?:,\ |\ (?=and\ ))(?=(?:and\ )?(?:always|never|as\ always|from\ now|remember|note\ that)\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_CONDITION = re.compile(r"(?:if|when(?:ever)?|unless|until|once|while|before|after|for|in|on)\b", re.I)


@dataclass(frozen=True)
class TypedClaim:
    """A sentence that could be a memory."""

    sentence: str  # as typed
    text: str  # without its lead-in, and after the sentence that it points at
    is_declared: bool  # the person says that it is to last
    lead_in: str  # such as "no, " or "ugh ", which tells a correction

    @property
    def asks(self) -> bool:
        return not self.is_declared and is_question(without_lead_in(self.sentence))

    @property
    def stands_alone(self) -> bool:
        is_a_word = " " not in self.text and self.text.isascii()
        names_nothing = not subject_words(self.text) and not (self.is_declared and ". " in self.text)
        return not (is_a_word or names_nothing or leans_on_context(self.text))


def claims_in(turn: str) -> list[TypedClaim]:
    return list(islice(_claims(turn), MOST_SENTENCES))


def clause_spans(text: str) -> list[tuple[int, int]]:
    """Returns where each clause starts and ends. A condition is not parted from what follows it."""
    spans: list[tuple[int, int]] = []
    edges = [0, *(edge for each in _CLAUSE_BREAK.finditer(text) for edge in each.span()), len(text)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        if spans and _CONDITION.match(without_lead_in(text[slice(*spans[-1])])):
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _claims(turn: str) -> Iterator[TypedClaim]:
    listed_as_lasting = False
    for sentences in typed_paragraphs(turn):
        for previous, sentence in pairwise(["", *sentences]):
            if len(sentence) <= LONGEST_SENTENCE and (claim := _claim(previous, sentence, listed_as_lasting)):
                yield claim
        if sentences and sentences[-1].endswith(":"):  # "Our conventions:" speaks for the list under it
            listed_as_lasting = declares_it_lasts(sentences[-1])


def _claim(previous: str, sentence: str, listed_as_lasting: bool) -> TypedClaim | None:
    text, opening = without_lead_in(sentence), sentence
    is_quotation = text.startswith(('"', "“")) and text.rstrip(".").endswith(('"', "”"))
    if is_quotation or text.endswith(":") or not any(map(str.isalpha, text)):
        return None
    first_clause = text[slice(*clause_spans(text)[0])]  # as in "we always squash, can you redo it?"
    asks = is_question(text) and (is_question(first_clause) or not declares_it_lasts(first_clause))
    is_declared = (declares_it_lasts(sentence) or listed_as_lasting) and not asks
    # "Use npm" can do without what came before it, if it has to. "Don't" and "ever" cannot.
    is_fragment = len(subject_words(text)) < (1 if is_declared else 2)
    if (is_fragment or leans_on_context(text)) and 0 < len(previous) < LONGEST_SENTENCE - len(text):
        text, opening = f"{without_lead_in(previous)} {text}".lstrip(), previous
        is_declared = is_declared or (" " not in sentence and declares_it_lasts(text[-len(sentence) - 2 :]))
    return TypedClaim(sentence, text, is_declared, opening[: opening.find(without_lead_in(opening))])
