"""Working out what the scrubber took out of a text, by comparing the text with its scrubbed form."""

from collections.abc import Iterator
from itertools import combinations, islice
from typing import NamedTuple

from ..scrub import MARKER

_MOST_WORDINGS, _MOST_CHARS = 32, 2_000_000  # for one text
_MOST_SINGLY = 5  # redactions; beyond that, those of one kind are taken to have come with the same rules


class Redaction(NamedTuple):
    value: str
    kind: str


def redactions_in(before: str, after: str) -> list[Redaction]:
    """Returns the secrets that `before` holds where `after` has a marker."""
    if before == after:
        return []
    return [
        Redaction(part.strip(), kind)
        for replaced, kind in _replaced(before, after)
        for part in MARKER.split(replaced)[::2]  # a new marker may have swallowed an older one
        if any(map(str.isalnum, part))
    ]


def earlier_wordings(raw: str, scrubbed: str) -> list[str]:
    """Returns what milder rules may have made of a text: its scrubbed form, with some secrets still in it."""
    redactions = [each for each in _replaced(raw, scrubbed) if not MARKER.fullmatch(each.value)]
    by_kind = len(set(redactions)) > _MOST_SINGLY

    def group_of(redaction: Redaction) -> str:
        return redaction.kind if by_kind else redaction.value

    def leaving(missed: tuple[str, ...]) -> str:
        replaced = iter(_replaced(raw, scrubbed))
        return MARKER.sub(
            lambda marker: each.value if group_of(each := next(replaced)) in missed else marker[0], scrubbed
        )

    groups = list(dict.fromkeys(map(group_of, redactions)))
    choices = (each for size in range(len(groups), 0, -1) for each in combinations(groups, size))
    return [leaving(missed) for missed in islice(choices, min(_MOST_WORDINGS, _MOST_CHARS // (len(raw) + 1)))]


def _replaced(before: str, after: str) -> Iterator[Redaction]:
    """Yields what stood in the place of each marker of `after`."""
    first, *rest = MARKER.split(after)
    kinds, kept = rest[::2], rest[1::2]
    start = len(first)
    for number, (kind, following) in enumerate(zip(kinds, kept, strict=True), 1):
        older = MARKER.match(before, start)
        if number == len(kinds):
            end = len(before) - len(following)
        elif (end := before.find(following, older.end() if older else start + 1)) < 0:
            end = start
        yield Redaction(before[start:end], kind)
        start = end + len(following)
