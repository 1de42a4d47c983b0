from datetime import UTC, datetime

import pytest

from afterword.shared.text.recaps import RecapQuestion, recap_question

NOW = datetime(2026, 3, 12, 15, tzinfo=UTC)  # a Thursday


def march(day):
    return day and datetime(2026, 3, day, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "since", "until"),
    [
        ("Where did we leave off?", None, None),
        ("hi! where were we", None, None),
        ("Let's pick up where we left off", None, None),
        ("what was I working on last time?", None, None),
        ("Can you catch me up, please", None, None),
        ("previous session summary", None, None),
        ("What’s still open?", None, None),
        ("WHAT DID WE DO  YESTERDAY", 11, 12),
        ("yesterday's work", 11, 12),
        ("what did we do last week in this repo?", 2, 9),
        ("what did you get done today", 12, 13),
        ("what did we decide Monday?", 9, 10),
        ("what happened over the weekend", 7, 9),
        ("what have we done since Tuesday", 10, None),
        ("recap since March 3", 3, None),
        ("summarize 2026-03-04", 4, 5),
    ],
)
def test_a_question_without_a_topic_asks_for_a_recap_of_its_period(text, since, until):
    assert recap_question(text, NOW) == RecapQuestion(march(since), march(until))


@pytest.mark.parametrize(
    "text",
    [
        "where did we leave off with the importer?",
        "what did we do about rounding last week",
        "what did we decide about that yesterday",
        "why did we do this yesterday",
        "what did you do?",
        "what happened",
        "do it today",
        "what should we work on today",
        "summarize",
        "yesterday",
        "fix the recap command",
        "session",
        "",
        "where did we leave off " * 50,
    ],
)
def test_anything_else_does_not(text):
    assert recap_question(text, NOW) is None
