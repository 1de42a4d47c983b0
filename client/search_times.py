"""The moments that a search names, as its request needs them."""

from datetime import datetime, timedelta

from ..shared.text.moments import Moment, span_of


def search_times(
    as_of: Moment | None, since: Moment | None, until: Moment | None
) -> tuple[datetime, float | None, float | None]:
    """Returns when the question is asked, and the start and the end of the period that is searched."""
    now = datetime.now().astimezone()
    now = now if as_of is None else span_of(as_of, now)[1] - timedelta(milliseconds=1)
    start = None if since is None else span_of(since, now)[0].timestamp()
    end = None if until is None else span_of(until, now)[1].timestamp()
    return now, start, end
