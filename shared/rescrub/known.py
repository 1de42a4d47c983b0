"""The secrets that a rescrub has found so far, which must also go from whatever quotes them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from ..scrub import MARKER, reads_as_words
from ..scrub.spans import Span, mask_markers, redact

_WORD = re.compile(r"[^\W_]{4,}")
_EDGE = 4  # the letters at each end of a word by which it is looked up
_SHORTEST, _LONGEST = 4, 4_000  # characters of a value that is looked for at all
_SHORTEST_PART = 6  # characters of a value that was cut short


class Secret(NamedTuple):
    value: str
    kind: str
    # The record whose derivations it goes from, or the session that it goes from. None stands for everywhere.
    within: str | None


class KnownSecrets:
    """A set of secrets, indexed so that those which a text may hold are found quickly."""

    def __init__(self, secrets: Iterable[Secret] = ()) -> None:
        self.all: set[Secret] = set()
        # A user's pattern may match thousands of values, too many to search each text for each.
        self._by_edge: defaultdict[str, set[Secret]] = defaultdict(set)
        self._by_source: defaultdict[str | None, set[Secret]] = defaultdict(set)
        for secret in secrets:
            self.add(secret)

    def add(self, secret: Secret) -> None:
        self.all.add(secret)
        if not _SHORTEST <= len(secret.value) <= _LONGEST:
            return
        if secret.within is not None or not (edges := _edges(secret.value)):
            self._by_source[secret.within].add(secret)
            return
        for edge in edges:
            self._by_edge[edge].add(secret)

    def remove_from(self, text: str, sources: Collection[str] = ()) -> str:
        """Returns the text with a marker for each known secret, whole or cut short by an ellipsis."""
        if not (candidates := self._candidates(text, sources)):
            return text
        masked, markers = mask_markers(text)
        spans = [span for secret in candidates for span in _places_of(secret, masked)]
        return redact(text, markers + spans) if spans else text

    def has_part(self, word: str, sources: Collection[str] = ()) -> bool:
        """Tells whether a word is a known secret, or one of the words that a secret falls into."""
        if len(word) >= _SHORTEST_PART and not reads_as_words(word):
            return any(word in each.value or each.value in word for each in self._candidates(word, sources))
        return self.remove_from(word, sources) != word

    def within(self, sources: Collection[str | None]) -> list[Secret]:
        return [secret for source in sources for secret in self._by_source.get(source, ())]

    def _candidates(self, text: str, sources: Collection[str]) -> list[Secret]:
        found = self.within([None, *sources])
        if self._by_edge:
            found += {
                secret for edge in _edges(text) & self._by_edge.keys() for secret in self._by_edge[edge]
            }
        return sorted(found, key=lambda secret: secret.kind)


def _edges(text: str) -> set[str]:
    """Returns both ends of each word, since a secret may be cut short, or joined to an option: `-pX`."""
    words = set(_WORD.findall(MARKER.sub(" ", text).lower()))
    return {word[:_EDGE] for word in words} | {word[-_EDGE:] for word in words}


def _places_of(secret: Secret, text: str) -> Iterable[Span]:
    # Titles and episodes put a text on one line, and signatures put it in lower case.
    whole = r"\s+".join(map(re.escape, secret.value.split()))
    is_word = secret.value.isalpha() or len(secret.value) <= _SHORTEST_PART  # or a part of a longer one
    if secret.value.split()[0].lower() in text.lower():
        for found in re.finditer(rf"(?<!\w){whole}(?!\w)" if is_word else whole, text, re.IGNORECASE):
            yield Span(*found.span(), secret.kind)
    on_one_line = " ".join(secret.value.split())
    for cut in re.finditer("…", text):
        start = text.rfind(on_one_line[:_SHORTEST_PART], max(0, cut.start() - len(on_one_line)), cut.start())
        part = text[start : cut.start()]
        is_telling = 2 * len(part) > len(on_one_line) or not reads_as_words(part)
        if start >= 0 and on_one_line.startswith(part) and is_telling:
            yield Span(start, cut.start(), secret.kind)
