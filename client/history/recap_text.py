"""A recap in lines, in as much detail as its room allows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import TypeVar

from ...shared.model.history import Recap, RecapDay, SessionTask
from ...shared.model.records import Hit
from ...shared.text.counts import counted
from .wording import Wording, day_of

Listed = TypeVar("Listed", SessionTask, Hit)


@dataclass(frozen=True)
class _Detail:
    """How much is told of a day."""

    lines: int  # each of tasks and of commits; half as many of decisions and of what is open
    chars: int  # of a quotation


_DETAILS = (
    _Detail(40, 240),
    _Detail(16, 160),
    _Detail(8, 140),
    _Detail(5, 110),
    _Detail(3, 90),
    _Detail(2, 80),
)


def recap_lines(recap: Recap, project: str, wording: Wording, room: int) -> list[str]:
    """Returns at most about `room` characters. Earlier days lose their detail first, and then their place."""
    last = day_of(recap.until - timedelta(milliseconds=1))
    period = f"on {last}" if (first := day_of(recap.since)) == last else f"from {first} to {last}"
    own = ["The work of your own context is left out."] if recap.omits_own else []
    if not recap.days:
        return [f"Nothing {'else ' if own else ''}is known of {project} {period}.", *own]
    levels = [0] * len(recap.days)
    told = [_day_lines(day, wording, _DETAILS[0]) for day in recap.days]
    while sum(len(line) + 1 for lines in told for line in lines) > room:
        # The newest day keeps one step more than the others.
        at = min(range(len(told)), key=lambda at: (levels[at] + (at == 0), -at))
        if levels[at] + 1 < len(_DETAILS):
            levels[at] += 1
            told[at] = _day_lines(recap.days[at], wording, _DETAILS[levels[at]])
        elif len(told) > 1:
            told.pop()
        else:
            break
    notes = own
    if recap.is_cut or len(told) < len(recap.days):
        day_before = recap.days[len(told) - 1].date - timedelta(days=1)
        notes.append(f"Earlier days are left out. A recap until {day_before} has them.")
    if any(line.startswith("Not listed") for lines in told for line in lines):
        notes.append("A recap of fewer days lists more.")
    return [
        f"Recap of {project} {period}.",
        *(line for lines in told for line in lines),
        *([""] if notes else []),
        *notes,
    ]


def _day_lines(day: RecapDay, wording: Wording, detail: _Detail) -> list[str]:
    wording, half = replace(wording, chars=detail.chars), (detail.lines + 1) // 2
    tasks = _best(day.tasks, detail.lines, lambda each: len(each.files) - each.is_aside)
    commits = _best(day.commits, detail.lines, lambda each: each.importance)
    decisions = _best(day.decisions, half, lambda each: each.score or 0)
    has_room = detail.lines >= _DETAILS[2].lines
    sections = {
        "Done": [
            *(wording.task(each, with_files=has_room) for each in tasks),
            *(wording.commit(each, with_reason=detail is _DETAILS[0]) for each in commits),
        ],
        "Decided": wording.decisions(decisions),
        "Left open": [wording.left_open(each, max(half, 3)) for each in day.left_open[:half]],
    }
    more = {
        "session": day.left_out.get("sessions", 0),
        "task": day.left_out.get("tasks", 0) + len(day.tasks) - len(tasks),
        "commit": day.left_out.get("commits", 0) + len(day.commits) - len(commits),
        "decision": day.left_out.get("decisions", 0) + len(day.decisions) - len(decisions),
        "unfinished session": len(day.left_open[half:]),
    }
    unlisted = ", ".join(counted(count, noun) for noun, count in more.items() if count)
    return [
        "",
        f"{day.date:%A %Y-%m-%d}",
        *(line for heading, lines in sections.items() if lines for line in (f"{heading}:", *lines)),
        *([f"Not listed: {unlisted}."] if unlisted else []),
    ]


def _best(listed: Sequence[Listed], count: int, worth: Callable[[Listed], float]) -> list[Listed]:
    """Returns, in their order, the newest and those that are worth most."""
    chosen = {0, *sorted(range(1, len(listed)), key=lambda at: -worth(listed[at]))[: count - 1]}
    return [each for at, each in enumerate(listed) if at in chosen]
