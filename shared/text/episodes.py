"""An episode's text, which has a line for each of its parts."""

from dataclasses import dataclass

from ..model.records import Record


@dataclass(frozen=True)
class EpisodeEnds:
    goal: str
    result: str


def episode_lines(text: str) -> dict[str, str]:
    """Returns the words of each line, by its label."""
    return dict(line.partition(": ")[::2] for line in text.splitlines())


def ends_of(episode: Record) -> EpisodeEnds:
    """Returns what an episode was for, and how it ended."""
    lines = episode_lines(episode.text)
    return EpisodeEnds(lines.get("Goal") or episode.title, lines.get("Summary") or lines.get("Outcome", ""))
