"""Tells a word that somebody made up or picked as a password from the ordinary words of technical English."""

from collections.abc import Iterator
from functools import cache

from ..spans import regex
from .randomness import CHEAPEST, STEPS_PER_BIT, rows_of

LETTERS = "_abcdefghijklmnopqrstuvwxyz"  # the first stands for a word's edge
SHORTEST_WORD = 6  # letters

_COINED = 4.4  # bits for each letter, which few names of products reach
_ENDINGS = ("", "s", "es", "d", "ed", "ing", "ly", "er", "able", "less")


def is_unusual(word: str) -> bool:
    if len(word) <= SHORTEST_WORD or not (word.isascii() and word.isalpha() and word[1:].islower()):
        return False
    return not is_common(word)


def is_common(word: str) -> bool:
    return not _common_words().isdisjoint(map(word.lower().removesuffix, _ENDINGS))


def is_coined(word: str) -> bool:
    """Tells whether an unusual word is also spelled unlike English and the names that are built from it."""
    if not is_unusual(word) or regex(r"[^aeiouy]{4}|ctl|js$|^py").search(word):
        return False  # it is common, or an abbreviation
    rows, place = rows_of("letter_triples.txt"), LETTERS.index
    costs = [
        rows[place(first) * len(LETTERS) + place(second)][place(last)] - CHEAPEST
        for first, second, last in triples_of(word.lower())
    ]
    return sum(costs) >= _COINED * STEPS_PER_BIT * len(costs)


def triples_of(word: str) -> Iterator[tuple[str, str, str]]:
    return zip(f"__{word}", f"_{word}", f"{word}_", strict=False)


@cache
def _common_words() -> frozenset[str]:
    return frozenset(map(bytes.decode, rows_of("common_words.txt")))
