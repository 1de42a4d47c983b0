"""Parsing dates and times as people and programs write them."""

import re
import warnings
from contextlib import suppress
from datetime import UTC, datetime

from dateutil import parser

from ..model.errors import InvalidInput

# Seconds, milli-, micro- or nanoseconds. Twelve or fourteen digits are a date and time run together.
_EPOCH = re.compile(r"(?:\d{9,10}|\d{13}|\d{16}|\d{19})(?:\.\d+)?")
# dateutil reads GMT+0200 as two hours behind, and trips on the zone's name that JavaScript puts after it.
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?([+-][\d:]+)(?: \(.*\))?$")
_YEAR_FIRST = re.compile(r"\d{4}")
_LAST_SECOND = datetime(9999, 1, 1, tzinfo=UTC).timestamp()


def parse_time(value: object, *, local: bool = False) -> float:
    """Returns seconds since the epoch. No zone means UTC, unless `local`. What reads two ways is refused."""
    text = str(value).strip()
    if _EPOCH.fullmatch(text):
        seconds = float(text)
        while seconds > 1e11:  # milliseconds and finer
            seconds /= 1000
        return seconds
    try:
        moment = _moment(_NAMED_OFFSET.sub(r"\1", text))
        seconds = (moment if moment.tzinfo or local else moment.replace(tzinfo=UTC)).timestamp()
    except InvalidInput:
        raise
    except (ValueError, OverflowError, parser.UnknownTimezoneWarning):
        seconds = -1
    if not 0 <= seconds < _LAST_SECOND:
        raise InvalidInput(f"{text[:40]!r} is not a full date since 1970; write it as 2026-03-01T14:30:00Z")
    return seconds


def _moment(text: str) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    # Two defaults and two orders show what the text leaves open.
    one, other = datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2004-03-02")
    with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
        moment = parser.parse(text, default=one)
        if moment != parser.parse(text, default=other):
            raise ValueError(text)
        if not _YEAR_FIRST.match(text) and moment != parser.parse(text, default=one, dayfirst=True):
            raise InvalidInput(f"{text[:40]!r} could be day-month or month-day; write it year first")
    return moment
