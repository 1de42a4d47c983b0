from datetime import UTC, datetime

import pytest

from afterword.shared.model.records import Kind, Record
from afterword.shared.text.episodes import EpisodeEnds, ends_of


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("Goal: fix: the sums\r\nOutcome: passed\r\nSummary: They add up", ("fix: the sums", "They add up")),
        ("Files: a.py\nOutcome: passed", ("Its title", "passed")),
        ("Free words", ("Its title", "")),
    ],
)
def test_an_episodes_goal_and_result(text, ends):
    episode = Record(
        id="a",
        kind=Kind.EPISODE,
        type="goal",
        title="Its title",
        text=text,
        project="",
        time=datetime.now(UTC),
    )
    assert ends_of(episode) == EpisodeEnds(*ends)
