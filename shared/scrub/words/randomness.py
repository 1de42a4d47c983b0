"""Tells random strings from words and identifiers, by which letters follow which."""

import os
from functools import cache, lru_cache
from itertools import pairwise
from math import log2

from ..spans import PLAIN_NAME, regex

# All digits are one symbol, and so is everything that is no letter or digit.
SYMBOLS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0_"
# In the tables, a cost is a character: this one is free, and each next one costs a step more.
CHEAPEST = ord("0")
STEPS_PER_BIT = 3

_DIGIT, _OTHER = SYMBOLS.index("0"), SYMBOLS.index("_")
_SYMBOL_OF = bytes(
    _DIGIT if chr(code) in "0123456789" else SYMBOLS.find(chr(code)) % len(SYMBOLS) for code in range(256)
)
_JUDGED_LENGTH = 160  # characters
_MOST_SURPRISE = 3.0  # bits that one pair may add, so that a few abbreviations do not make a name random
_DIGIT_BITS = log2(10)
_ALPHABET = r"(?i)abcdefghijk|0123456789a"

HEX = r"(?:0x)?(?:[0-9a-f]++|[0-9A-F]++)"
COMMIT = r"[0-9a-f]{7,12}|[0-9a-f]{40}"
UUID = r"[0-9a-fA-F]{8}-(?:[0-9a-fA-F]{4}-){3}[0-9a-fA-F]{12}"


@cache
def rows_of(file: str) -> list[bytes]:
    """Returns the rows of a table in this folder, which `python -m benchmarks.fit_scrubber` wrote."""
    with open(os.path.join(os.path.dirname(__file__), file), "rb") as table:  # pathlib would slow the hook
        return table.read().split()


def symbols_of(text: str) -> bytes:
    return text.encode("ascii", "replace").translate(_SYMBOL_OF)


def _evidence(text: str, length: int) -> float:
    """Returns the most bits by which chance explains `length` or more characters better than words do."""
    text = text.lower() if text.isupper() else text
    symbols = symbols_of(text)
    letters = 26 * (text != text.lower()) + 26 * (text != text.upper())
    alphabet = letters + 10 * (_DIGIT in symbols) + 2 * (_OTHER in symbols)
    by_chance = log2(alphabet or 1)
    costs, totals = rows_of("letter_pairs.txt"), [0.0]  # what each symbol costs after another in words
    for first, second in pairwise(bytes([_OTHER]) + symbols):
        as_word = (costs[first][second] - CHEAPEST) / STEPS_PER_BIT + (_DIGIT_BITS if second == _DIGIT else 0)
        surprise = min(as_word - by_chance, _MOST_SURPRISE)
        totals.append(totals[-1] + (min(surprise, 0) if first == _DIGIT == second else surprise))
    best, lowest = 0.0, 0.0
    for start, total in enumerate(totals[length:]):
        lowest = min(lowest, totals[start])
        best = max(best, total - lowest)
    return best


def is_random(text: str, length: int = 16) -> bool:
    """Tells whether at least `length` characters in a row were drawn by a generator."""
    return len(text) >= length and _is_random(text[:_JUDGED_LENGTH], length)


@lru_cache(maxsize=4096)
def _is_random(text: str, length: int) -> bool:
    if len(set(text)) < min(8, length // 2) or text.lower() == text.upper():
        return False
    if regex(HEX).fullmatch(text):
        return not (text.isdigit() or text.isalpha())
    if regex(PLAIN_NAME).fullmatch(text) or regex(_ALPHABET).search(text):
        return False
    # A long name has more chances to hold an odd stretch.
    return _evidence(text, length) >= min(max(0.4 * len(text), 6), 18)
