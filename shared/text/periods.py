"""Periods named in English: "yesterday", "three weeks ago", "in March", "2026-03-01"."""

import calendar
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from dateutil.relativedelta import relativedelta

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_VAGUE_NUMBERS = {"a": 1, "an": 1, "a couple of": 2, "couple of": 2, "a few": 3, "few": 3}

MONTH = f"(?P<month>{'|'.join(_MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)"
DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
YEAR = r"(?P<year>(?:19[7-9]|20\d)\d)"
COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join([*_NUMBERS[1:], *sorted(_VAGUE_NUMBERS, reverse=True)])})"
_UNIT = "(?P<unit>hour|day|week|month|year)s?"

Span = tuple[datetime, datetime]
Parts = dict[str, str]


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime
    words: str  # as they stand in the text
    relative: bool  # true if the words mean nothing apart from when they were said


def period_in(text: str, now: datetime) -> Period | None:
    """Returns the first period that the text names, in `now`'s time zone."""
    for pattern, resolve, relative in _FORMS:
        for match in pattern.finditer(text):
            try:
                parts = {name: value.lower() for name, value in match.groupdict().items() if value}
                return Period(*resolve(parts, now), match[0], relative)
            except (ValueError, OverflowError):  # the 31st of February
                continue
    return None


def length_of(unit: str, count: int = 1) -> relativedelta:
    return relativedelta(**{f"{unit}s": count})  # type: ignore[arg-type]


def containing(moment: datetime, unit: str) -> Span:
    start = moment.replace(minute=0, second=0, microsecond=0)
    if unit != "hour":
        nth = {"day": 1, "week": start.isoweekday(), "month": start.day, "year": start.timetuple().tm_yday}
        start = start.replace(hour=0) - timedelta(days=nth[unit] - 1)
    return start, start + length_of(unit)


def count_of(word: str) -> int:
    return int(word) if word.isdigit() else _VAGUE_NUMBERS.get(word) or _NUMBERS.index(word)


def month_number(name: str) -> int:
    return int(name) if name.isdigit() else [each[:3] for each in _MONTHS].index(name[:3]) + 1


def _calendar_date(parts: Parts, now: datetime) -> Span:
    """Returns the day, month or year that is named. Without a year it is the latest that has begun."""
    month, day = month_number(parts.get("month", "1")), int(parts.get("day", 1))
    year = int(parts.get("year", now.year - ((month, day) > (now.month, now.day))))
    unit = "day" if "day" in parts else "month" if "month" in parts else "year"
    return containing(now.replace(year=year, month=month, day=day), unit)


def _ago(parts: Parts, now: datetime) -> Span:
    """Returns a period that is centred on the moment so long ago, because people round."""
    moment = now - length_of(parts["unit"], count_of(parts["count"]))
    if parts["unit"] == "day":
        return containing(moment, "day")
    half = (moment + length_of(parts["unit"]) - moment) / 2
    return moment - half, moment + half


def _trailing(parts: Parts, now: datetime) -> Span:
    return now - length_of(parts["unit"], count_of(parts.get("count", "1"))), now


def _calendar_unit(parts: Parts, now: datetime) -> Span:
    return containing(now - length_of(parts["unit"], parts["which"] != "this"), parts["unit"])


def _weekday(parts: Parts, now: datetime) -> Span:
    weekend = parts["weekday"] == "weekend"
    wanted = calendar.SATURDAY if weekend else WEEKDAYS.index(parts["weekday"])
    start, end = containing(now - timedelta(days=(now.weekday() - wanted) % 7 or 7), "day")
    return start, end + timedelta(days=weekend)


def _days_back(days: int) -> Callable[[Parts, datetime], Span]:
    return lambda _, now: containing(now - timedelta(days=days), "day")


_FORMS = [
    (re.compile(rf"(?<![\w/.-])(?:{pattern})(?![\w/-]|\.\w)", re.IGNORECASE | re.ASCII), resolve, relative)
    for pattern, resolve, relative in (
        (rf"{YEAR}-(?P<month>\d\d)-(?P<day>\d\d)", _calendar_date, False),
        (rf"{DAY} (?:of )?{MONTH},? ?{YEAR}", _calendar_date, False),
        (rf"{MONTH}\.? {DAY},? ?{YEAR}", _calendar_date, False),
        (rf"{MONTH},? (?:of )?{YEAR}", _calendar_date, False),
        # "May" and "march" are verbs too, so without a year a month needs a preposition.
        (rf"(?:on|from|of) (?:the )?{DAY} (?:of )?{MONTH}", _calendar_date, False),
        (rf"(?:on|from|of) {MONTH} {DAY}", _calendar_date, False),
        (rf"(?:in|during|from|of|last|early|late|mid)[ -]{MONTH}", _calendar_date, False),
        (rf"{COUNT} {_UNIT} ago", _ago, True),
        (rf"(?:last|past) {COUNT} {_UNIT}", _trailing, True),
        (rf"(?:past|the last) {_UNIT}(?! of)", _trailing, True),
        (rf"(?P<which>this|last) {_UNIT}(?! of)", _calendar_unit, True),
        (rf"(?:last|on|past) (?P<weekday>{'|'.join(WEEKDAYS)}|weekend)", _weekday, True),
        ("day before yesterday", _days_back(2), True),
        ("yesterday|last night", _days_back(1), True),
        ("today|tonight|this (?:morning|afternoon|evening)", _days_back(0), True),
        (rf"(?:in|during) {YEAR}", _calendar_date, False),
    )
]
