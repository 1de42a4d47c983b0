"""A file's story in lines."""

from dataclasses import replace

from ...shared.model.history import FileStory, LineChange, LineState, LineStory
from ...shared.text.counts import counted
from .wording import HASH_CHARS, Wording, day_of

LINE_REASON_CHARS = 700  # of the message of the commit that last changed a line
_NOUNS = {"decisions": "decision", "fixes": "fix", "commits": "commit", "sessions": "session"}


def story_lines(story: FileStory, wording: Wording) -> list[str]:
    """Returns the story: that of its line first, and then what that has not told."""
    wording, path = replace(wording, is_dated=True), wording.plain(story.path)
    earlier = f", earlier {wording.plain(', '.join(story.earlier_paths))}" if story.earlier_paths else ""
    line, told = story.line, set[str]()
    of_line = _line_lines(line, wording, told) if line else []
    changes = {each.commit.id for each in line.changes if each.commit} if line else set()
    sections = {
        "Decisions": wording.decisions(story.decisions, told),
        "Fixes": wording.decisions(story.fixes, told),
        "Commits": [wording.commit(each) for each in story.commits if each.id not in changes],
        "Sessions": [wording.task(each) for each in story.tasks if not line or each != line.task],
    }
    lines = [f"{path}{earlier}", *of_line]
    lines += [each for heading, found in sections.items() if found for each in ("", f"{heading}:", *found)]
    if not (story.decisions or story.fixes or story.commits or story.tasks):
        lines += ["", f"Nothing {'else ' if of_line else ''}is known of a file with this whole path."]
    if not story.commits:
        reading = "`afterword import .` reads a repository's commits, but none that was forgotten."
        lines += ["", f"No commit of it is stored. {reading}"]
    if unlisted := [counted(count, _NOUNS[name]) for name, count in story.left_out.items()]:
        lines += ["", f"Not listed: {', '.join(unlisted)}. A higher limit lists more."]
    return lines


def _line_lines(line: LineStory, wording: Wording, told: set[str]) -> list[str]:
    heading = {
        LineState.COMMITTED: f"Line {line.number} was last changed by:",
        LineState.UNCOMMITTED: f"Line {line.number} is not committed yet.",
        LineState.UNKNOWN: f"The commit of line {line.number} cannot be told: {wording.plain(line.problem)}.",
    }
    sections = {
        "Written in": [wording.task(line.task)] if line.task else [],
        "Decided there": wording.decisions(line.decisions, told),
        "Earlier changes of it": [_change(each, wording) for each in line.changes[1:]],
    }
    return [
        "",
        heading[line.state],
        *(_change(each, replace(wording, chars=LINE_REASON_CHARS)) for each in line.changes[:1]),
        *(each for name, lines in sections.items() if lines for each in (f"{name}:", *lines)),
    ]


def _change(change: LineChange, wording: Wording) -> str:
    if change.commit:
        return wording.commit(change.commit)
    return f"- commit {change.hash[:HASH_CHARS]} of {day_of(change.time)}, which is not stored"
