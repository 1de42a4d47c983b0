"""Shortening long text so that its start, its end and its errors stay."""

import re
from collections.abc import Iterable
from itertools import filterfalse

from .runs import Runs

FORGOTTEN_MARK = "[forgotten]"  # stands where forgotten words were cut out of a text

_ERROR_WORD = re.compile(
    r"error|exception|fail|fatal|panic|traceback|denied|refused|not found|no such|cannot|undefined|timed out"
)
_WORD = re.compile(r"[^\W\d]\w{2,63}")
_RUNS = Runs(punctuation="_")
_ERROR_LINE_CHARS = 240
_GAP = "[…]"


def excerpt(text: str, limit: int, *, keep_errors: bool = True) -> str:
    """Returns at most `limit` characters of the text, with each gap marked."""
    if len(text) <= limit:
        return text
    room = limit - 2 * len(_GAP) - 4
    edge = room * 3 // 10
    errors = _error_lines(text[edge:-edge], room - 2 * edge) if keep_errors else []
    edge = (room - sum(len(line) + 1 for line in errors)) // 2
    head, tail = _whole_lines(text[:edge], from_start=True), _whole_lines(text[-edge:], from_start=False)
    errors = [line for line in errors if line not in head and line not in tail]
    return "\n".join([head, _GAP, *errors, _GAP, tail] if errors else [head, _GAP, tail])


def words_left_out(text: str, kept: str, limit: int) -> str:
    """Returns the distinct words that an excerpt lost, so that keywords still find the record."""
    if len(text) <= len(kept):
        return ""
    kept_runs = set(_RUNS.of(kept))
    other_runs = filterfalse(kept_runs.__contains__, dict.fromkeys(_RUNS.of(text)))
    present = set(_words_in(kept_runs))
    lost = list(filterfalse(present.__contains__, dict.fromkeys(_words_in(other_runs))))
    # When not all fit, long words are the more distinctive.
    joined = " ".join(sorted(lost, key=len, reverse=True))
    return joined if len(joined) <= limit else joined[:limit].rpartition(" ")[0]


def one_line(text: str, limit: int) -> str:
    line = " ".join(text[: limit * 8].split())
    if len(line) <= limit:
        return line
    cut = line[: limit - 1]
    return (cut.rpartition(" ")[0] if " " in cut[limit * 2 // 3 :] else cut) + "…"


def _words_in(runs: Iterable[bytes]) -> list[str]:
    return _WORD.findall(b" ".join(runs).decode())


def _error_lines(middle: str, room: int) -> list[str]:
    """Returns the distinct lines that name an error: the first and the last ones, if not all fit."""
    lines = dict.fromkeys(middle.split("\n"))
    found = [_around(line, match.start()) for line in lines if (match := _ERROR_WORD.search(line.lower()))]
    chosen = []
    for position in sorted(range(len(found)), key=lambda at: min(at, len(found) - 1 - at)):
        room -= len(found[position]) + 1
        if room < 0:
            break
        chosen.append(position)
    return [found[position] for position in sorted(chosen)]


def _around(line: str, position: int) -> str:
    start = max(0, min(position - _ERROR_LINE_CHARS // 2, len(line) - _ERROR_LINE_CHARS))
    return line[start : start + _ERROR_LINE_CHARS].strip()


def _whole_lines(part: str, *, from_start: bool) -> str:
    """Drops the line or word that the cut went through, unless that loses much."""
    for separator in ("\n", " "):
        whole = part.rpartition(separator)[0] if from_start else part.partition(separator)[2]
        if len(whole) > len(part) * 3 // 4:
            return whole
    return part
