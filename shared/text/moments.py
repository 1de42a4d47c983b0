"""Reading the times and durations that a caller may give as `since`, `until` or `as_of`."""

import re
import warnings
from datetime import UTC, date, datetime, time, timedelta

from dateutil import parser

from ..model.errors import InvalidInput
from .periods import containing, period_in
from .times import parse_time

Moment = datetime | date | str

_SHORTHAND = re.compile(r"(\d{1,4}) ?(min|mo|[mhdwy])", re.IGNORECASE)
_MONTH = re.compile(r"((?:19[7-9]|20\d)\d)[-/](0?[1-9]|1[0-2])")
_HOURS = {"m": 1 / 60, "min": 1 / 60, "h": 1, "d": 24, "w": 168, "mo": 730.5, "y": 8_766}
_DAY = timedelta(days=1)


def span_of(moment: Moment, now: datetime) -> tuple[datetime, datetime]:
    """Returns the first instant of a time, day or period, and the one past its last. No zone means local."""
    if isinstance(moment, datetime):
        start = moment if moment.tzinfo else moment.astimezone()
        return start, start + timedelta(milliseconds=1)
    if isinstance(moment, date):
        midnight = datetime.combine(moment, time())
        return midnight.astimezone(), (midnight + _DAY).astimezone()
    text = str(moment).strip()
    if _is_duration(text):
        return span_of(now - duration_of(text), now)
    if month := _MONTH.fullmatch(text):
        return containing(datetime(int(month[1]), int(month[2]), 1, tzinfo=now.tzinfo), "month")
    for phrase in (text, f"in {text}", f"on {text}"):
        if (period := period_in(phrase, now)) and period.words == phrase:
            if period.end - period.start == _DAY and not period.relative:
                return span_of(period.start.date(), now)  # that day's own offset, not today's
            if text.lower().endswith(" ago") and period.end - period.start != _DAY:
                return span_of(period.start + (period.end - period.start) / 2, now)
            return period.start, period.end
    return span_of(_as_written(text), now)


def end_of(limit: Moment, now: datetime) -> datetime:
    """Returns when something is over that is to last until a time, or for a duration such as 7d."""
    if isinstance(limit, str) and _is_duration(text := limit.strip()):
        return now + duration_of(text)
    return span_of(limit, now)[1]


def duration_of(text: str) -> timedelta:
    if not (shorthand := _SHORTHAND.fullmatch(text.strip())):
        raise InvalidInput("A duration is a number with m for minutes, h, d, w, mo or y, such as 2h.")
    return timedelta(hours=int(shorthand[1]) * _HOURS[shorthand[2].lower()])


def _is_duration(text: str) -> bool:
    if (shorthand := _SHORTHAND.fullmatch(text)) and shorthand[2].lower() == "m":
        count = shorthand[1]
        raise InvalidInput(f"{text} could be minutes or months. Write {count}min or {count}mo.")
    return bool(shorthand)


def _as_written(text: str) -> datetime | date:
    exact = datetime.fromtimestamp(parse_time(text), UTC)  # refuses what is partial or ambiguous
    if text.replace(".", "", 1).isdigit() and len(text) > len("20260301"):
        return exact
    with warnings.catch_warnings(action="ignore"):
        written = parser.parse(text)
    return written if written.tzinfo or written.time() != time() or ":" in text else written.date()
