"""Tells a word that somebody made up or picked as a password from the ordinary words of technical English."""

import os
from functools import cache

# `python -m benchmarks.fit_scrubber` writes this file. Importing pathlib would slow the hook.
COMMON_WORDS = os.path.join(os.path.dirname(__file__), "common_words.txt")
SHORTEST_WORD = 6  # letters

_ENDINGS = ("", "s", "es", "d", "ed", "ing", "ly", "er", "able", "less")


def is_unusual(word: str) -> bool:
    if len(word) <= SHORTEST_WORD or not (word.isascii() and word.isalpha() and word[1:].islower()):
        return False
    forms = {word.lower().removesuffix(ending) for ending in _ENDINGS}
    return _common_words().isdisjoint(forms)


@cache
def _common_words() -> frozenset[str]:
    with open(COMMON_WORDS, encoding="ascii") as file:
        return frozenset(file.read().split())
