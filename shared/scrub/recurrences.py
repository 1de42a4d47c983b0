"""A secret that its context gave away in one place, where it comes again without that context."""

from collections.abc import Iterable, Iterator

from .spans import Span, Text
from .words.passwords import could_be_password, looks_like_password

# A secret file also holds hosts and ports, and the other kinds are found by their shape wherever they are.
_KINDS = ("password", "secret", "token", "api-key", "authorization")
_MOST_VALUES = 64  # each costs one search of the text
_LONGEST_VALUE = 400  # characters
_SHORTEST_PLAIN_WORD = 11  # a shorter one, such as "postgres", is likely to mean something else as well


class Recurrences:
    """Holds the secrets of one event while it is scrubbed."""

    def __init__(self) -> None:
        self._kinds: dict[str, str] = {}

    def __bool__(self) -> bool:
        return bool(self._kinds)

    def note(self, text: str, spans: Iterable[Span]) -> None:
        for start, end, kind in spans:
            has_room = len(self._kinds) < _MOST_VALUES and end - start <= _LONGEST_VALUE
            if has_room and kind in _KINDS and is_distinctive(text[start:end]):
                self._kinds.setdefault(text[start:end], kind)

    def occur_in(self, text: str) -> bool:
        return any(value in text for value in self._kinds)

    def find(self, text: Text) -> Iterator[Span]:
        for value, kind in self._kinds.items():
            end = 0
            while (start := text.raw.find(value, end)) >= 0:
                end = start + len(value)
                yield Span(start, end, kind)


def is_distinctive(value: str) -> bool:
    """Tells whether the value, wherever it stands, can hardly be anything but this secret."""
    is_long_word = len(value) >= _SHORTEST_PLAIN_WORD and value.isalpha() and value.islower()
    return looks_like_password(value, 7) or (is_long_word and could_be_password(value))
