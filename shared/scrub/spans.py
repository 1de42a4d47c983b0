"""What a rule reads and reports, and how its findings become markers."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from itertools import compress
from typing import NamedTuple

from .cues import cues_in

MARKER = re.compile(r"\[REDACTED:([a-z][a-z-]{0,31})\]")
# Stands in for each character of a marker while rules read the text. Cleaned text holds none.
MASK = "\0"
# What viewers and diffs put before a line: `path:12:`, `  12→`, `12<tab>`, `+`.
LINE_PREFIX = r"(?>(?:[^\s:=]{1,160}+:\d++[:-]|\d++[:-](?=[A-Za-z_# ])|[ \t]*+\d++(?:→|\t|\| ?))?[+<>-]?)"
SHORTEST_TOKEN = 15  # characters
PLAIN_NAME = r"(?:[-_/.:=~]++|[A-Z]?[a-z]{2,13}+(?![a-z])|[A-Z]{2,10}(?![a-z]|[A-Z]{2})|v?\d++(?![a-z]))++"
_MOST_REMEMBERED, _LONGEST_REMEMBERED = 50_000, 300  # words, and characters of one
_IN_WORD = bytes(code < 128 and (chr(code).isalnum() or chr(code) in "_+/=.~:-") for code in range(256))
_LONG_WORD = re.compile(b"\1" * SHORTEST_TOKEN + b"\1*+")


class Span(NamedTuple):
    start: int
    end: int
    kind: str


class Verdicts(dict[str, bool]):
    """Remembers what a test said of each short word, since the same paths and names come again and again."""

    def __init__(self, test: Callable[[str], bool]) -> None:
        self._test = test

    def __missing__(self, word: str) -> bool:
        verdict = self._test(word)
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        if len(word) <= _LONGEST_REMEMBERED:
            self[word] = verdict
        return verdict


def _is_odd(word: str) -> bool:
    return regex(PLAIN_NAME).fullmatch(word) is None


_IS_ODD = Verdicts(_is_odd)


class Text:
    """A text, with the views of it that several rules share."""

    def __init__(self, raw: str) -> None:
        self.raw = raw
        self.ascii_only = ascii_only = raw.encode("ascii", "replace")
        # This is lower-case ASCII at the same offsets, for fast searches that ignore case.
        self.folded = ascii_only.lower().decode()
        # Few words are long enough to be a token, and reading those alone is several times faster.
        places = list(map(re.Match.span, _LONG_WORD.finditer(ascii_only.translate(_IN_WORD))))
        self.long_words = [raw[start:end] for start, end in places]
        # Fewer still are anything but a name or a path.
        self.odd_words = list(compress(places, map(_IS_ODD.__getitem__, self.long_words)))
        self.cues = cues_in(raw)


Rule = Callable[[Text], Iterable[Span]]


@cache
def regex(pattern: str) -> re.Pattern[str]:
    """Compile on first use: the hook should not pay for rules that its payload never triggers."""
    alphabet = re.UNICODE if pattern.startswith(("(?u)", "(?iu)")) else re.ASCII
    return re.compile(pattern, alphabet | re.MULTILINE)


def holds_any(text: str, signs: Iterable[str]) -> bool:
    """Each sign begins with a rare character, and a search for one character is many times faster."""
    for sign in signs:  # noqa: SIM110 (a generator costs more than searching a short text)
        if sign[0] in text and sign in text:
            return True
    return False


def line_before(text: str, position: int, limit: int = 160) -> str:
    """The line up to `position`; bounded, so that one huge line cannot make a rule quadratic."""
    return text[max(0, position - limit) : position].rpartition("\n")[2]


def marker(kind: str) -> str:
    return f"[REDACTED:{kind}]"


def mask_markers(text: str) -> tuple[str, list[Span]]:
    """Hide the markers, whose words would trigger rules, and say where they are."""
    if "[REDACTED:" not in text:
        return text, []
    markers = [Span(*found.span(), found[1]) for found in MARKER.finditer(text)]
    return MARKER.sub(lambda found: MASK * len(found[0]), text), markers


def redact(text: str, spans: Iterable[Span]) -> str:
    """Put one marker over each group of overlapping spans; the one listed first names it."""
    spans = sorted(spans, key=lambda span: span.kind == "secret")  # any other kind says more
    ranked = sorted((start, rank, end, kind) for rank, (start, end, kind) in enumerate(spans) if start < end)
    parts: list[str] = []
    position = best_rank = 0
    for start, rank, end, kind in ranked:
        if start >= position:
            parts += text[position:start], marker(kind)
            best_rank = rank
        elif rank < best_rank:
            parts[-1], best_rank = marker(kind), rank
        position = max(position, end)
    return "".join([*parts, text[position:]])
