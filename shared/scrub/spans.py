"""What a rule reads and reports, and how its findings become markers."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

MARKER = re.compile(r"\[REDACTED:([a-z][a-z-]{0,31})\]")
# Stands in for each character of a marker while rules read the text. Cleaned text holds none.
MASK = "\0"
# What viewers and diffs put before a line: `path:12:`, `  12→`, `12<tab>`, `+`.
LINE_PREFIX = r"(?>(?:[^\s:=]{1,160}+:\d++[:-]|\d++[:-](?=[A-Za-z_# ])|[ \t]*+\d++(?:→|\t|\| ?))?[+<>-]?)"


class Span(NamedTuple):
    start: int
    end: int
    kind: str


class Text(NamedTuple):
    raw: str
    folded: str  # lower-case ASCII at the same offsets, for fast searches that ignore case

    @classmethod
    def of(cls, raw: str) -> "Text":
        return cls(raw, raw.encode("ascii", "replace").lower().decode())


Rule = Callable[[Text], Iterable[Span]]


@cache
def regex(pattern: str) -> re.Pattern[str]:
    """Compile on first use: the hook should not pay for rules that its payload never triggers."""
    return re.compile(pattern, re.ASCII | re.MULTILINE)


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
