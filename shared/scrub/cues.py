"""Finds, in one pass over a text, which of the rules' telling words it holds.

Most texts hold none, and one lookup for each word is far cheaper than one search for each rule.
"""

from operator import add

_NONE: frozenset[str] = frozenset()
_MOST_WORDS = 50_000  # that are remembered
_LONGEST_WORD = 40  # bytes; a longer one is unlikely to come again
_LETTERS = bytes(code if code > 127 or chr(code).isalpha() else ord(" ") for code in range(256)).lower()


class _CuesByWord(dict[bytes, frozenset[str]]):
    def __init__(self) -> None:
        self.known: dict[str, set[str]] = {}  # by their first two letters

    def __missing__(self, word: bytes) -> frozenset[str]:
        letters = word.decode().lower()
        pairs = self.known.keys() & map(add, letters, letters[1:])
        found = frozenset([cue for pair in pairs for cue in self.known[pair] if cue in letters]) or _NONE
        if len(self) >= _MOST_WORDS:
            self.clear()
        if len(word) <= _LONGEST_WORD:
            self[word] = found
        return found


_CUES = _CuesByWord()


def cues(stems: str) -> frozenset[str]:
    """Declares words, or parts of words, that a rule looks for. Each is two or more small letters.

    A text that was read earlier lacks them, so a module that is imported on first use must declare none.
    """
    declared = frozenset(stems.split())
    for cue in declared:
        _CUES.known.setdefault(cue[:2], set()).add(cue)
    _CUES.clear()
    return declared


def cues_in(text: str) -> frozenset[str]:
    words = text.encode(errors="replace").translate(_LETTERS).split()
    return _NONE.union(*filter(None, map(_CUES.__getitem__, words)))
