"""Finds, in one pass over a text, which of the rules' telling words it holds.

Most texts hold none, and one lookup for each word is far cheaper than one search for each rule.
"""

from collections import defaultdict
from collections.abc import Callable
from operator import add
from typing import AnyStr, TypeVar

Answer = TypeVar("Answer")

_NONE: frozenset[str] = frozenset()
_MOST_WORDS = 50_000  # that are remembered
_LETTERS = bytes(code if code > 127 or chr(code).isalpha() else ord(" ") for code in range(256)).lower()


class Remembered(dict[AnyStr, Answer]):
    """What a function said of each word, since the same ones come again and again unless they are long."""

    def __init__(self, function: Callable[[AnyStr], Answer], longest: int = 300) -> None:
        self._function: Callable[[AnyStr], Answer] = function
        self._longest = longest

    def __missing__(self, word: AnyStr) -> Answer:
        answer = self._function(word)
        if len(self) >= _MOST_WORDS:
            self.clear()
        if len(word) <= self._longest:
            self[word] = answer
        return answer


def _cues_in_word(word: bytes) -> frozenset[str]:
    letters = word.decode().lower()
    pairs = _DECLARED.keys() & map(add, letters, letters[1:])
    return frozenset([cue for pair in pairs for cue in _DECLARED[pair] if cue in letters]) or _NONE


_DECLARED: defaultdict[str, set[str]] = defaultdict(set)  # the cues, by their first two letters
_CUES = Remembered(_cues_in_word, longest=40)


def cues(stems: str) -> frozenset[str]:
    """Declares words, or parts of words, that a rule looks for. Each is two or more small letters.

    A text that was read earlier lacks them, so a module that is imported on first use must declare none.
    """
    declared = frozenset(stems.split())
    for cue in declared:
        _DECLARED[cue[:2]].add(cue)
    _CUES.clear()
    return declared


def cues_in(text: str) -> frozenset[str]:
    words = text.encode(errors="replace").translate(_LETTERS).split()
    return _NONE.union(*filter(None, map(_CUES.__getitem__, words)))
