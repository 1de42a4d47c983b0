from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from afterword.shared.learning.limits import ONE_TASK_DAYS, OPEN_ENDED_DAYS, expiry_of

TUESDAY = datetime.fromisoformat("2026-11-10 10:00")


@pytest.mark.parametrize(
    ("sentence", "last_day"),
    [
        ("Don't deploy anything until Friday, we have a release freeze.", "2026-11-13"),
        ("Remember that the staging database is down today, so always use the local one.", "2026-11-10"),
        ("For this week only, never merge to main.", "2026-11-15"),
        ("Remember that the customer demo is tomorrow at 3pm.", "2026-11-11"),
        ("always use the mirror for the next two weeks", "2026-11-24"),
        ("skip the e2e suite for the next week", "2026-11-17"),
        ("no deploys for 3 days", "2026-11-13"),
        ("For a couple of days, ask before pushing", "2026-11-12"),
        ("I'm away next week, so send reviews to Ana", "2026-11-22"),
        ("No schema changes for the rest of the month", "2026-11-30"),
        ("main is frozen till the end of the quarter", "2026-12-31"),
        ("we paused releases through next Monday", "2026-11-16"),
        ("don't merge before thursday", "2026-11-12"),
        ("From now on until Tuesday, ask first", "2026-11-17"),
        ("hold the deploy until 5pm", "2026-11-10"),
        ("hold the deploy until 9am on Thursday", "2026-11-12"),
        ("no new dependencies this sprint", "2026-11-24"),
        ("The demo is on Friday", "2026-11-13"),
        ("Don't tag releases. That holds until the 20th.", "2026-11-20"),
        ("Pin numpy until March", "2027-03-31"),
        ("No migrations until after Christmas", "2026-12-26"),
        *(
            (f"Use the old key until {date}, then rotate it", "2027-01-15")
            for date in (
                *("2027-01-15", "2027/1/15", "15.01.2027", "01/15/2027", "1/15", "15-Jan-2027", "Jan. 15"),
                *("January 15th, 2027", "the 15th of January", "15 Jan 2027", "Friday, Jan 15"),
            )
        ),
    ],
)
def test_a_limit_ends_with_its_last_day(sentence, last_day):
    end = datetime.fromisoformat(last_day) + timedelta(days=1)
    assert expiry_of(sentence, TUESDAY.timestamp()) == end.timestamp()


@pytest.mark.parametrize(
    ("sentence", "days"),
    [
        ("Always use the old client until the migration is done", OPEN_ENDED_DAYS),
        ("skip the lint job until CI is fixed", OPEN_ENDED_DAYS),
        ("use the sandbox key until legal signs off", OPEN_ENDED_DAYS),
        ("never touch billing until further notice", OPEN_ENDED_DAYS),
        ("let's go with SQLite for now", OPEN_ENDED_DAYS),
        ("use the mirror while the registry is down", OPEN_ENDED_DAYS),
        ("don't bump the version yet", OPEN_ENDED_DAYS),
        ("Never touch billing until the audit is done", OPEN_ENDED_DAYS),
        ("In this PR, never reformat files", ONE_TASK_DAYS),
        ("skip the tests just this once", ONE_TASK_DAYS),
    ],
)
def test_a_limit_without_a_date_does_not_last_either(sentence, days):
    assert expiry_of(sentence, 1e9) == 1e9 + days * 86_400


@pytest.mark.parametrize(
    "sentence",
    [
        "never deploy on Fridays",
        "don't deploy on friday",
        "today we decided to use uv",
        "On 2026-03-02 the benchmark scored 71.2",
        "we moved last week",
        "we switched to pnpm this week",
        "Starting tomorrow, always use pnpm",
        "As of today the line length is 100",
        "Until March we used npm",
        "The v1 API ran until 2024-05-01",
        "Always put today's date in the changelog",
        "Keep backups for 30 days",
        "Tokens are valid for two weeks",
        "The dashboard shows bookings for the next two weeks",
        "Support is staffed Monday through Friday",
        "Never deploy until 10am",
        "Never merge until CI passes",
        "don't commit until I approve",
        "keep going until the tests are green",
        "Commit on the current branch",
        "Totals are summed until the chosen day",
        "All requests go through the gateway",
        "From now on use pnpm, npm is broken right now",
        "Run the linter, and not just for this PR",
        "Never use mocks, the tests in this PR prove nothing",
        "always run the tests, you forgot this time",
        'The tab is called "This week"',
        "In this repo we use tabs",
        "Use API version 2027-01-15",
        "Use uv. It is faster. The mirror is down today. Lock files are committed.",
        "Use the old key until 31 February 2027, I never checked",
    ],
)
def test_a_time_that_is_no_limit_gives_none(sentence):
    assert expiry_of(sentence, TUESDAY.timestamp()) is None


_WORDS = "until for the next 0 99 999 2099 31/31 Friday Feb 30 years end of q4 no this sprint 25pm , 0th"


@given(st.text(max_size=40) | st.lists(st.sampled_from(_WORDS.split()), max_size=7).map(" ".join))
def test_any_text_expires_later_or_never(text):
    assert (expiry_of(text, 1.8e9) or 2e9) > 1.8e9
