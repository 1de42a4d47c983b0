"""Times ahead, as English names them: "Friday", "the end of March", "15 Jan", "two weeks"."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from .periods import COUNT, DAY, MONTH, WEEKDAYS, YEAR, Parts, containing, count_of, length_of, month_number

SPRINT_DAYS = 14

_UNIT = r"(?P<unit>hour|day|week|sprint|month|quarter|year)s?"
_WEEKDAY = rf"(?P<weekday>{'|'.join(WEEKDAYS)}|mon|tues?|wed|thu(?:rs?)?|fri|sat|sun|weekend)"
_LEAD_IN = re.compile(
    r"(?:(?:at least|after|about|the|end|start|beginning|middle|rest|of|early|late|mid|eod|on|coming)[ -])*",
    re.IGNORECASE,
)
_HOLIDAYS = {"christmas": (12, 26), "xmas": (12, 26), "new year": (1, 1), "holidays": (1, 6)}


def end_of_time_at(text: str, now: datetime) -> datetime | None:
    """Returns the end of the day or period whose name opens the text, the next one if there are several."""
    lead_in = _LEAD_IN.match(text)
    for pattern, resolve in _FORMS:
        if match := pattern.match(text, lead_in.end() if lead_in else 0):
            parts = {name: value.lower() for name, value in match.groupdict().items() if value}
            with suppress(ValueError, OverflowError):  # the 31st of February
                return resolve(parts, now)
    return None


def _after(parts: Parts, now: datetime) -> datetime:
    count, unit = count_of(parts.get("count", "2" if "several" in parts else "1")), parts["unit"]
    if unit == "hour":
        return now + timedelta(hours=count)
    each, unit = {"sprint": (SPRINT_DAYS, "day"), "quarter": (3, "month")}.get(unit, (1, unit))
    return containing(now + length_of(unit, count * each), "day")[1]


def _calendar_unit(parts: Parts, now: datetime) -> datetime:
    ahead, unit = int(parts.get("which") == "next"), parts["unit"]
    if unit == "sprint":
        return _after({"unit": unit, "count": str(1 + ahead)}, now)
    if unit == "quarter":
        return containing(now + length_of("month", -now.month % 3 + 3 * ahead), "month")[1]
    if unit == "week" and now.isoweekday() == 7:  # on a Sunday, people mean the week that is to come
        now += timedelta(days=1)
    return containing(now + length_of(unit, ahead), unit)[1]


def _weekday(parts: Parts, now: datetime) -> datetime:
    name = "sun" if parts["weekday"] == "weekend" else parts["weekday"][:3]
    wanted = [each[:3] for each in WEEKDAYS].index(name)
    days = (wanted - now.weekday()) % 7
    if "next" in parts or "next_week" in parts:
        days = wanted + 7 - now.weekday()
    elif not days and "this" not in parts and parts["weekday"] != "weekend":
        days = 7
    return containing(now + timedelta(days=days), "day")[1]


def _date(parts: Parts, now: datetime) -> datetime:
    """Returns the end of a date. What it leaves out, or leaves in doubt, is as soon as can be."""
    ends = sorted(_readings(parts, now))
    if not ends:
        raise ValueError(parts)
    return next((end for end in ends if end > now), ends[-1])


def _readings(parts: Parts, now: datetime) -> Iterator[datetime]:
    years = [int(parts["year"]) % 100 + 2000] if "year" in parts else [now.year, now.year + 1]
    if "one" in parts:
        days = [(int(parts["one"]), int(parts["other"])), (int(parts["other"]), int(parts["one"]))]
    elif "holiday" in parts:
        days = [_HOLIDAYS[parts["holiday"]]]
    elif "quarter" in parts or "month" in parts:
        month = 3 * int(parts["quarter"]) if "quarter" in parts else month_number(parts["month"])
        days = [(month, int(parts.get("day", 0)))]
    else:
        days = [(month, int(parts["day"])) for month in range(1, 13)] if "day" in parts else [(1, 1)]
    for year in years:
        for month, day in days:
            with suppress(ValueError):
                first = now.replace(year=year, month=month, day=day or 1)
                yield containing(first, "day" if day else "month")[1]


def _days_ahead(days: int) -> Callable[[Parts, datetime], datetime]:
    return lambda _, now: containing(now + timedelta(days=days), "day")[1]


def _clock(parts: Parts, now: datetime) -> datetime:
    """Returns the end of the day on which the clock next shows that hour."""
    hour = int(parts.get("hour", 12))
    if "half" in parts:
        hour = hour % 12 + (12 if parts["half"] == "pm" else 0)
    return containing(now + timedelta(days=int(hour < now.hour)), "day")[1]


_CLOCK = r"(?:(?P<hour>\d\d?)(?=:\d\d| ?[ap]m)(?::\d\d)? ?(?P<half>[ap]m)?|noon)"
_FORMS = [
    (re.compile(rf"(?:{pattern})(?![\w/'’-]|\.\d)", re.IGNORECASE | re.ASCII), resolve)
    for pattern, resolve in (
        (rf"{YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?:T[\d:.Z+-]+)?", _date),
        (r"(?P<one>\d\d?)[-/.](?P<other>\d\d?)[-/.](?P<year>(?:20)?\d\d)", _date),
        (r"(?P<one>\d\d?)/(?P<other>\d\d?)", _date),
        (rf"(?:{_WEEKDAY},? )?(?:the )?{DAY}\.?[ -](?:of )?{MONTH}(?:,?[ -]{YEAR})?", _date),
        (rf"(?:{_WEEKDAY},? )?{MONTH}\.? (?:the )?{DAY}(?:,? {YEAR})?", _date),
        (rf"(?:next )?(?:{MONTH}|q(?P<quarter>[1-4]))(?:,? (?:of )?{YEAR})?", _date),
        (rf"(?P<day>\d\d?)(?:st|nd|rd|th)(?! \w)|{YEAR}(?! \w+s\b)", _date),
        (rf"(?P<holiday>{'|'.join(_HOLIDAYS)})", _date),
        (rf"(?:{_CLOCK} (?:on )?)?(?:(?P<next>next )|(?P<this>this ))?(?:coming )?{_WEEKDAY}"
         r"(?P<next_week> next week)?", _weekday),
        ("day after tomorrow", _days_ahead(2)),
        (rf"(?:{_CLOCK} )?(?:tomorrow|tmrw?)", _days_ahead(1)),
        ("today|tonight|midnight|eod|(?:this )?(?:morning|afternoon|evening)", _days_ahead(0)),
        (rf"(?:next |another )?(?:{COUNT}|(?P<several>couple|several)) (?:more )?{_UNIT}", _after),
        (rf"(?:(?<=the )next|(?<=coming )) ?{_UNIT}", _after),  # seven days, and not a calendar's week
        (rf"(?:(?P<which>this|next|current) )?{_UNIT}", _calendar_unit),
        ("eow", lambda _, now: _calendar_unit({"unit": "week"}, now)),
        (_CLOCK, _clock),
    )
]  # fmt: skip
