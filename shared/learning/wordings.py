"""Finding where a text says what a statement said, and cutting that out.

A statement is known by its fingerprints, which hold none of its words, so that it can still be recognised
after it was purged. Stores keep fingerprints that can never be computed again. So the way in which words are
split and stemmed here is a stored format, and must not follow the splitter and the stemmer of `shared.text`.
"""

import hashlib
import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, groupby
from typing import NamedTuple

from ..text.excerpt import FORGOTTEN_MARK
from ..text.stop_words import STOP_WORDS

MOST_SENTENCES = 40  # of one statement
MOST_TERMS = 255  # of one sentence
_TELLING_TERMS = 4  # so many words together are no chance, whatever stands around them
_ANSWERS_SHARE = 0.75  # with fewer of its words, an answer mostly reports the work that followed
_MOST_DILUTED = 3  # a sentence that is more times as long says something of its own

_TOKEN = re.compile(
    rf"""(?P<end>[.!?]+(?=[\s"')*`]|$)|[。！？]|\n(?![ \t]*[a-z])|{re.escape(FORGOTTEN_MARK)})
      |(?P<pause>[,;:](?!\w)|[()"“”—–、，：]|\s-(?=\s)|\b(?i:and|but|so|because)\b)
      |(?P<word>\w+(?:['’]\w+)?)""",
    re.VERBOSE,
)
_DENIAL = re.compile(r"not?|nor|never|cannot|avoid\w*|\w+n['’]t|(?:do|does|wo|ca)nt")
_ENDING = re.compile(r"(?<=\w\w)(?:ie[sd]|[ye]?(?:ings?|ed|(?<!s)s)?)$")
_DOUBLED = re.compile(r"([a-z])\1$")  # as in "running"
_EMPTY = STOP_WORDS | {"always", "ever", "please", "make", "sure", "remember", "going", "forward", "ok"}

Span = tuple[int, int]


class Fingerprint(NamedTuple):
    """A digest of one sentence's words, in any order or inflection, with whether each is denied."""

    size: int
    digest: int


class Passage(NamedTuple):
    fingerprint: Fingerprint
    words: Span
    clauses: Span  # those that hold the words


class _Term(NamedTuple):
    stem: str
    denied: bool
    span: Span
    clause: Span
    sentence: int

    @property
    def weight(self) -> int:
        return _weight(self.stem, self.denied)


@lru_cache(maxsize=20_000)
def fingerprints_of(statement: str) -> frozenset[Fingerprint]:
    """Returns a fingerprint for each sentence that says enough to be known by, or else one for the whole."""
    sentences = _sentences_of(statement)
    return frozenset(Fingerprint(len(terms), sum(t.weight for t in terms) % 2**64) for terms in sentences)


def may_repeat(text: str, statement: str) -> bool:
    """Tells quickly whether a text has all the words of one of the statement's sentences."""
    folded = text.casefold()
    return any(all(term.stem in folded for term in terms) for terms in _sentences_of(statement))


def passages(text: str, wanted: Collection[Fingerprint]) -> Iterator[Passage]:
    """Finds where the text has just the words of a fingerprint, one after another."""
    terms = _terms(text) if wanted else []
    sums = [0, *accumulate(term.weight for term in terms)]
    in_clause = Counter((term.clause, term.denied) for term in terms)
    for size in {each.size for each in wanted}:
        for at in range(len(terms) - size + 1):
            if (size, digest := (sums[at + size] - sums[at]) % 2**64) not in wanted:
                continue
            found, run = Fingerprint(size, digest), terms[at : at + size]
            around = sum(in_clause[clause] for clause in {(term.clause, term.denied) for term in run})
            if size >= _TELLING_TERMS or around < 2 * size + (size > 1):
                yield Passage(found, (run[0].span[0], run[-1].span[1]), (run[0].clause[0], run[-1].clause[1]))


def verbatim(text: str, statement: str) -> list[Span]:
    """Finds the statement itself, however it is spaced."""
    pattern = r"\s+".join(map(re.escape, statement.strip(" .!").split()))
    return [found.span() for found in re.finditer(pattern, text, re.IGNORECASE)] if pattern else []


def paraphrases(text: str, statement: str, *, in_answer: bool) -> Iterator[Span]:
    """Finds the sentences that say little but the statement's words.

    An answer to the statement may affirm what that denies, as in "Friday deploys are off", or else
    leave out a few words.
    """
    for _, grouped in groupby(_terms(text), lambda term: term.sentence):
        terms = list(grouped)
        here = {(term.stem, term.denied and not in_answer) for term in terms}
        for stated in _sentences_of(statement):
            there = {(term.stem, term.denied and not in_answer) for term in stated}
            may_lack = in_answer and any(t.denied for t in terms) == any(t.denied for t in stated)
            needed = math.ceil(_ANSWERS_SHARE * len(there)) if may_lack else len(there)
            is_diluted = len(here) > _MOST_DILUTED * len(there)
            if len(here & there) >= max(needed, 1 if in_answer else 2) and not is_diluted:
                yield terms[0].clause[0], terms[-1].clause[1]


def without(text: str, spans: Iterable[Span]) -> str:
    """Puts a mark in the place of each span."""
    parts, done = [], 0
    for start, end in sorted(spans):
        words = text[start:end]
        start, end = end - len(words.lstrip()), start + len(words.rstrip())
        if start >= done:
            parts += [text[done:start], FORGOTTEN_MARK]
        done = max(done, end)
    return "".join([*parts, text[done:]])


@lru_cache(maxsize=64)
def _sentences_of(statement: str) -> list[list[_Term]]:
    sentences = [list(terms) for _, terms in groupby(_terms(statement), lambda term: term.sentence)]
    telling = [terms for terms in sentences if len(terms) >= _TELLING_TERMS] or [_terms(statement)]
    return [terms[:MOST_TERMS] for terms in telling if terms][:MOST_SENTENCES]


@lru_cache(maxsize=4)
def _terms(text: str) -> list[_Term]:
    """Reads the words that carry meaning. A denial holds to the end of its clause."""
    terms: list[_Term] = []
    waiting: list[tuple[str, bool, Span]] = []
    start, sentence, denied = 0, 0, False
    for token in _TOKEN.finditer(text + "\n"):
        if token.lastgroup != "word":
            terms += [_Term(*word, (start, token.start()), sentence) for word in waiting]
            waiting, start, denied = [], token.end(), False
            sentence += token.lastgroup == "end"
        elif (stem := _stem(token[0])) is None:
            denied = True
        elif stem:
            waiting.append((stem, denied, token.span()))
    return terms


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str | None:
    """Returns the beginning that a word's forms share: "" for an empty word, and None for a denial."""
    if _DENIAL.fullmatch(word := word.casefold()):
        return None
    word = re.split("['’]", word)[0]
    return "" if word in _EMPTY else _DOUBLED.sub(r"\1", _ENDING.sub("", word))


@lru_cache(maxsize=20_000)
def _weight(stem: str, denied: bool) -> int:
    """Returns the number that a term adds to a fingerprint. A sum does not depend on the order."""
    word = f"{denied} {stem}".encode(errors="replace")
    return int.from_bytes(hashlib.blake2b(word, digest_size=8).digest())
