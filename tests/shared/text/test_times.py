from datetime import UTC, datetime

import pytest

from afterword.shared.model.errors import InvalidInput
from afterword.shared.text.times import parse_time

MOMENT = datetime(2026, 3, 14, 14, 30, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-14T14:30:00Z",
        "2026-03-14 14:30",
        "2026-03-14T16:30:00+02:00",
        "2026/03/14 14:30",
        "14/03/2026 14:30",
        "2:30 pm on 14 March, 2026",
        "Sat, 14 Mar 2026 14:30:00 GMT",
        "Sat Mar 14 2026 16:30:00 GMT+0200 (Eastern European Standard Time)",
        "2026-03-14 09:30 UTC-5",
        "20260314143000",
        "202603141430",
        MOMENT,
        int(MOMENT) * 10**3,
        int(MOMENT) * 10**9,
    ],
)
def test_each_spelling_gives_the_same_moment(written):
    assert parse_time(written) == pytest.approx(MOMENT, abs=0.001)


@pytest.mark.parametrize(
    "written", ["01/02/2026", "14:30", "March 14", "soon", "2026-03-14 14:30 XYZ", -5, 46095]
)
def test_a_time_that_is_open_to_doubt_is_refused_with_its_value(written):
    with pytest.raises(InvalidInput, match=str(written)):
        parse_time(written)
