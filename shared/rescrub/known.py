"""The secrets that a rescrub has found so far, which must also go from whatever quotes them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from ..scrub import MARKER
from ..scrub.randomness import is_random
from ..scrub.recurrences import is_distinctive
from ..scrub.secret_files import KIND as SECRET_FILE
from ..scrub.spans import Span, mask_markers, redact
from .findings import Finding

_WORD = re.compile(r"[^\W_]{4,}")
_EDGE = 4  # the letters at each end of a word by which it is looked up
_SHORTEST, _LONGEST = 4, 4_000  # characters of a value that is looked for at all
_SHORTEST_RANDOM = 12
_SHORTEST_PART = 6  # characters of a value that was cut short
_HEX = re.compile(r"[0-9a-fA-F]+")
_COMMIT_ID_CHARS = 40


class Secret(NamedTuple):
    value: str
    kind: str
    # A word such as "postgres" goes only from what was derived from this record. None stands for everywhere.
    within: str | None


def secrets_of(findings: list[Finding], source: str, *, from_tool: bool) -> Iterator[Secret]:
    """Decides how far each value that was found in one text is followed."""
    for value, kind in findings:
        # A hash that a person pasted, or that a script printed, must stay where a command explains it.
        may_be_hash = _HEX.fullmatch(value) and (len(value) == _COMMIT_ID_CHARS or not from_tool)
        # A file of secrets also holds the names of users, models and databases.
        may_be_setting = kind == SECRET_FILE and len(findings) > 1 and not is_random(value, _SHORTEST_RANDOM)
        is_local = may_be_hash or may_be_setting or not is_distinctive(value)
        yield Secret(value, kind, source if is_local else None)


class KnownSecrets:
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
        if len(word) >= _SHORTEST_PART:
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
    """One end of a word is enough, since a secret may be cut short, or joined to an option as in `-pX`."""
    words = set(_WORD.findall(MARKER.sub(" ", text).lower()))
    return {word[:_EDGE] for word in words} | {word[-_EDGE:] for word in words}


def _places_of(secret: Secret, text: str) -> Iterable[Span]:
    # Titles and episodes put a text on one line, and signatures put it in lower case.
    whole = r"\s+".join(map(re.escape, secret.value.split()))
    if secret.value.split()[0].lower() in text.lower():
        for found in re.finditer(
            rf"(?<!\w){whole}(?!\w)" if secret.within is not None else whole, text, re.IGNORECASE
        ):
            yield Span(*found.span(), secret.kind)
    on_one_line = " ".join(secret.value.split())
    for cut in re.finditer("…", text):
        start = text.rfind(on_one_line[:_SHORTEST_PART], max(0, cut.start() - len(on_one_line)), cut.start())
        if start >= 0 and on_one_line.startswith(text[start : cut.start()]):
            yield Span(start, cut.start(), secret.kind)
