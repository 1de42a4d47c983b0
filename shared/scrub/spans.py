"""What a rule reads and reports, and how its findings become markers."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from itertools import compress
from typing import NamedTuple

from .cues import Remembered, cues_in

MARKER = re.compile(r"\[REDACTED:([a-z][a-z-]{0,31})\]")
# Stands in for each character of a marker while rules read the text. Cleaned text holds none.
MASK = "\0"
# What viewers and diffs put before a line: `path:12:`, `  12→`, `12<tab>`, `+`.
LINE_PREFIX = r"(?>(?:[^\s:=]{1,160}+:\d++[:-]|\d++[:-](?=[A-Za-z_# ])|[ \t]*+\d++(?:→|\t|\| ?))?[+<>-]?)"
SHORTEST_TOKEN = 15  # characters
PLAIN_NAME = r"(?:[-_/.:=~]++|[A-Z]?[a-z]{2,13}+(?![a-z])|[A-Z]{2,10}(?![a-z]|[A-Z]{2})|v?\d++(?![a-z]))++"
_IN_WORD = bytes(code < 128 and (chr(code).isalnum() or chr(code) in "_+/=.~:-") for code in range(256))
_LONG_WORD = re.compile(b"\1" * SHORTEST_TOKEN + b"\1*+")


class Span(NamedTuple):
    """A secret's offsets in a text, and the kind that its marker will name."""

    start: int
    end: int
    kind: str

    def moved(self, by: int) -> "Span":
        return Span(self.start + by, self.end + by, self.kind)


def _is_odd(word: str) -> bool:
    return regex(PLAIN_NAME).fullmatch(word) is None


_IS_ODD = Remembered(_is_odd)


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
    """Compiles a pattern on first use, so that the hook pays only for the rules that its payload triggers."""
    alphabet = re.UNICODE if pattern.startswith(("(?u)", "(?iu)")) else re.ASCII
    return re.compile(pattern, alphabet | re.MULTILINE)


def past(pattern: str, text: str, position: int = 0) -> int:
    """Returns the position after what the pattern matches there, or the same one if it matches nothing."""
    return found.end() if (found := regex(pattern).match(text, position)) else position


def holds_any(text: str, signs: Iterable[str]) -> bool:
    """Tells whether the text holds a sign. It seeks each one's rare first character first, for speed."""
    for sign in signs:  # noqa: SIM110 (a generator costs more than searching a short text)
        if sign[0] in text and sign in text:
            return True
    return False


def line_before(text: str, position: int, limit: int = 160) -> str:
    """Returns the line up to `position`, within a limit so that a huge line cannot make a rule quadratic."""
    return text[max(0, position - limit) : position].rpartition("\n")[2]


def marker(kind: str) -> str:
    return f"[REDACTED:{kind}]"


def mask_markers(text: str) -> tuple[str, list[Span]]:
    """Hides the markers, whose words would trigger rules, and says where they are."""
    if "[REDACTED:" not in text:
        return text, []
    markers = [Span(*found.span(), found[1]) for found in MARKER.finditer(text)]
    return MARKER.sub(lambda found: MASK * len(found[0]), text), markers


def redact(text: str, spans: Iterable[Span]) -> str:
    """Puts one marker over each group of overlapping spans. The span that is listed first names it."""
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
