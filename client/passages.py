"""Showing where a hit matched."""

import re

from ..shared.model.records import Hit
from ..shared.text.excerpt import one_line
from ..shared.text.stemming import stem
from ..shared.text.stop_words import STOP_WORDS

_WORD = re.compile(r"\w{3,}")
_SHORTEST = 4  # fewer letters also occur inside unrelated words


def stems(query: str) -> list[str]:
    """Returns how each of the query's words begins in all of its forms, to show where a hit matched."""
    words = [word for word in _WORD.findall(query.lower())[:40] if word not in STOP_WORDS]
    # The last vowel of a stem may not be in the word: "query" gives "queri", and "caching" gives "cache".
    beginnings = (word[: max(_SHORTEST, len(stem(word).rstrip("ie")))] for word in words)
    return list(dict.fromkeys(beginnings))


def snippet(hit: Hit, words: list[str], length: int) -> str:
    """Returns the passage past the title that holds most of the query's words."""
    text = " ".join(hit.text.split())
    shown = hit.title.removesuffix("…")[-20:]
    rest = text.partition(shown)[2].strip() if shown and shown in text else text
    lowered = rest.lower()
    starts = {max(0, match.start() - 30) for word in words for match in re.finditer(word, lowered[:20_000])}
    start = max(sorted(starts | {0}), key=lambda at: sum(word in lowered[at : at + length] for word in words))
    if start and " " in rest[start : start + 30]:
        start = rest.index(" ", start) + 1
    return rest and ("… " if start else "") + one_line(rest[start:], length)
