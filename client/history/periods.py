"""Asking for a recap. Days are those of this machine, wherever the store is."""

from datetime import date, datetime, time, timedelta

from dateutil.tz import tzlocal

from ...shared.model.errors import InvalidInput
from ...shared.model.history import Recap
from ...shared.protocol.history import RecapDays
from ...shared.text.moments import Moment, span_of
from ...shared.text.recaps import recap_question
from ..connection import Connection

DEFAULT_DAYS = 7
SOUGHT = timedelta(days=3_653)  # how far back the latest work is looked for

_DAY = timedelta(days=1)
_EARLIEST = datetime.fromisoformat("1970-01-03T00:00Z")


def ask_recap(connection: Connection, since: Moment | None, until: Moment | None) -> Recap:
    now = _now()
    start = None if since is None else span_of(since, now)[0]
    return _recap(connection, start, None if until is None else span_of(until, now)[1])


def recap_for_query(
    connection: Connection, query: str, since: Moment | None = None, until: Moment | None = None
) -> Recap | None:
    """Returns the recap that a query asks for, or None if it is a search. Given bounds go before its own."""
    if not (question := recap_question(query, _now())):
        return None
    if since or until:
        return ask_recap(connection, since or None, until or None)
    return _recap(connection, question.since, question.until)


def _recap(connection: Connection, since: datetime | None, until: datetime | None) -> Recap:
    tonight = _midnight(_now().date() + _DAY)
    if since and since >= min(until or tonight, tonight):
        raise InvalidInput("`since` must be before `until`, and not in the future.")
    end = max(min(until or tonight, tonight), _EARLIEST + _DAY).astimezone()
    start = max(since or end - SOUGHT, _EARLIEST).astimezone()
    first_day = start.date()
    midnights = (_midnight(first_day + _DAY * n) for n in range(1, (end.date() - first_day).days + 1))
    bounds = [each.timestamp() for each in (start, *(m for m in midnights if m < end), end)]
    told = connection.send(
        RecapDays(first_day=first_day, bounds=bounds, latest_days=0 if since else DEFAULT_DAYS)
    )
    start = datetime.fromtimestamp(told.since).astimezone()
    return Recap(since=start, until=end, days=told.days, is_cut=told.is_cut, omits_own=told.omits_own)


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time()).astimezone()


def _now() -> datetime:
    """Returns the time in a zone, and not at an offset, so that "last week" spans a change of the clocks."""
    return datetime.now(tzlocal())
