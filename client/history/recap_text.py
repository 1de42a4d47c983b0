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

    done: int  # each of tasks and of commits
    decided: int  # and of sessions that left something open
    todos: int  # of each of those
    chars: int  # of a quotation
    most_quotations: int | None  # of an outcome


_DETAILS = (
    _Detail(40, 15, 12, 240, None),
    _Detail(16, 6, 6, 160, 3),
    _Detail(8, 4, 4, 140, 2),
    _Detail(6, 2, 3, 110, 1),
    _Detail(4, 1, 2, 90, 1),
    _Detail(2, 1, 1, 70, 1),
    _Detail(1, 0, 0, 70, 1),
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
        # The newest day keeps two steps more than the others.
        at = min(range(len(told)), key=lambda at: (levels[at] + 2 * (at == 0), -at))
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
        how = "A recap of fewer days" if recap.days[1:] else "A search with a time and a kind"
        notes.append(f"{how} lists more.")
    return [
        f"Recap of {project} {period}.",
        *(line for lines in told for line in lines),
        *([""] if notes else []),
        *notes,
    ]


def _day_lines(day: RecapDay, wording: Wording, detail: _Detail) -> list[str]:
    wording = replace(wording, chars=detail.chars, most_quotations=detail.most_quotations)
    tasks = _best(day.tasks, detail.done, lambda each: each.weight)
    commits = _best(day.commits, detail.done, lambda each: each.importance)
    decisions = _best(day.decisions, detail.decided, lambda each: each.score or 0)
    subjects = {each.title for each in commits}
    if detail.most_quotations == 1:  # a commit's subject says most in fewest words
        tasks = [replace(each, goal="", result="") if each.committed else each for each in tasks]
        tasks = [each for each in tasks if each.committed not in subjects]
    tasks = [replace(each, committed="") if each.committed in subjects else each for each in tasks]
    sections = {
        "Done": [
            *(wording.task(each, with_files=detail in _DETAILS[:2]) for each in tasks),
            *(wording.commit(each, with_reason=detail is _DETAILS[0]) for each in commits),
        ],
        "Decided": wording.decisions(decisions),
        "Left open": [wording.left_open(each, detail.todos) for each in day.left_open[: detail.decided]],
    }
    more = {
        "session": day.left_out.get("sessions", 0),
        "task": day.left_out.get("tasks", 0) + len(day.tasks) - len(tasks),
        "commit": day.left_out.get("commits", 0) + len(day.commits) - len(commits),
        "decision": day.left_out.get("decisions", 0) + len(day.decisions) - len(decisions),
        "unfinished session": len(day.left_open[detail.decided :]),
    }
    unlisted = ", ".join(counted(count, noun) for noun, count in more.items() if count)
    return [
        "",
        f"{day.date:%A %Y-%m-%d}",
        *(line for heading, lines in sections.items() if lines for line in (f"{heading}:", *lines)),
        *([f"Not listed: {unlisted}."] if unlisted else []),
    ]


def _best(listed: Sequence[Listed], count: int, worth: Callable[[Listed], float]) -> list[Listed]:
    """Returns, in their order, those that are worth most."""
    chosen = {each.id for each in sorted(listed, key=worth, reverse=True)[:count]}
    return [each for each in listed if each.id in chosen]
