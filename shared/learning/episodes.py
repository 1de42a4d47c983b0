"""Summing up a session in a few lines: what was asked, touched, achieved and left to do."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..model.events import ObservationType, Outcome
from ..model.records import MODELS_SUMMARY, Record
from ..text.compress import title_of
from ..text.excerpt import one_line
from ..text.turns import parts_of
from .fixes import failed, is_edit, purpose_of
from .work import work_as_one
from .work.turns import topics_of

GOAL_CHARS = 300
SUMMARY_CHARS = 400
LISTED_FILES = 8
LISTED_ASKS = 4
_TELLING_CHARS = 25  # "yes" and "commit this" state no goal
_SAME_MOMENT_SECONDS = 0.001  # a record's time is rounded as it is read
_REPORT_CHARS = 120  # a shorter reply is a remark


@dataclass(frozen=True, kw_only=True)
class Episode:
    title: str
    text: str
    files: list[str]
    outcome: Outcome | None
    sources: list[Record]


def episode_of(session: Sequence[Record]) -> Episode | None:
    """Returns the session's episode, or None if nothing was asked or changed in it."""
    prompts = [each for each in session if each.type == ObservationType.PROMPT]
    topical = [each for each in prompts if topics_of(each.text)]
    asks = [each for each in topical if len(each.text) >= _TELLING_CHARS] or topical[:1]
    replies = [each for each in session if each.type == ObservationType.REPLY]
    by_substance = ([r for r in replies if len(r.text) >= n] for n in (_REPORT_CHARS, _TELLING_CHARS, 0))
    reports = next(filter(None, by_substance), [])[-1:]
    edited, work = edited_files(session), work_as_one(session)
    # A greeting or a bare go-ahead is the goal only of a session that changed nothing.
    asks = asks or ([] if edited else prompts[:1])
    if not asks and not edited:
        return None
    files = [file for file, _ in edited.most_common(LISTED_FILES)]
    unlisted = f" and {len(edited) - len(files)} more" if len(edited) > len(files) else ""
    later = sorted(sorted(asks[1:], key=lambda ask: -min(len(ask.text), 200))[:LISTED_ASKS], key=asks.index)
    outcome, why = _outcome(session)
    goal = (parts_of(asks[0].text).typed_first or asks[0].title) if asks else ""
    goal = goal or (work.goal if work.has_subject else "")
    lines = {
        "Goal": one_line(goal, GOAL_CHARS),
        "Then": "; ".join(ask.title for ask in later),
        "Files": ", ".join(files) + unlisted,
        "Outcome": why,
        "Summary": reports and one_line(reports[0].text, SUMMARY_CHARS),
        "Still to do": "; ".join(" ".join(each.split()) for each in work.todos),
    }
    quoted = [*asks[:1], *later, *reports, *(work.sources if work.todos or (goal and not asks) else ())]
    return Episode(
        title=title_of(goal or work.committed) or f"Changes to {files[0]}",
        text="\n".join(f"{label}: {line}" for label, line in lines.items() if line),
        files=files,
        outcome=outcome,
        sources=list({each.id: each for each in quoted}.values()) or [session[0]],
    )


def with_summary(text: str, summary: str) -> str:
    """Returns an episode's text with a model's summary as its last line."""
    return f"{text}\n{MODELS_SUMMARY}: {summary}"


def without_summary(text: str) -> str:
    return "\n".join(line for line in text.split("\n") if not line.startswith(f"{MODELS_SUMMARY}: "))


def is_outdated(text: str, episode: Episode, *, later_by: float) -> bool:
    """Tells whether a stored text must give way. A model's summary lasts until its session goes on."""
    return episode.text != (text if later_by > _SAME_MOMENT_SECONDS else without_summary(text))


def edited_files(session: Sequence[Record]) -> Counter[str]:
    edits = filter(is_edit, session)
    # A path that stayed absolute is outside the checkout: a plan or a scratch file.
    return Counter(file for edit in edits for file in edit.files if not file.startswith(("/", "~")))


def _outcome(session: Sequence[Record]) -> tuple[Outcome | None, str]:
    """Returns the last check's outcome, and words for it. What the agent says of its work is no evidence."""
    for record in reversed(session):
        if record.command and record.outcome is not Outcome.INTERRUPTED:
            what, command = purpose_of(record.command) or ("format", "")
            if what != "format":
                result = (Outcome.FAILURE, "failed") if failed(record) else (Outcome.SUCCESS, "passed")
                return result[0], f"the last check, `{one_line(command, 80)}`, {result[1]}"
    return None, ""
