"""Which session made a commit. Either can arrive first, so both have it worked out.

It goes by the author's date, which a rebase keeps, and by what a session's commands said around then.
"""

import re
from bisect import bisect_left, bisect_right

from ...model.events import Outcome
from ...store.commit_links import (
    CommittingCommand,
    LinkedCommit,
    commits_in_span,
    committing_commands,
    set_made_in,
)
from ...store.database import Database
from ...text.shell import steps_of

# A call has the time when it began or when it ended, and checks may run before or after the commit in it.
_NAMED_SECONDS = 1_800  # how far a command may be from a commit that it names
_UNNAMED_SECONDS = 30  # and from one that it does not, as when the message came from a file
_FOLDED_SECONDS = 86_400  # how long before a run the first of the same may have been
_SHORTEST_HASH = 7
_SUBJECT_CHARS = 50
_GIVES_MESSAGE = re.compile(r"-[a-zA-Z]*m|--message")
_NOT_WORDS = re.compile(r"[\W_]+")


def tie_to_sessions(db: Database, project: int, since: float, until: float) -> None:
    """Finds the session of each commit that was written about then."""
    since, until = since - _NAMED_SECONDS, until + _NAMED_SECONDS
    found = committing_commands(db, project, since - _FOLDED_SECONDS, until + _NAMED_SECONDS)
    runs = [run for run in found if run.time >= since - _NAMED_SECONDS and _arguments(run) is not None]
    if not (times := [run.time for run in runs]):
        return
    since, until = max(since, times[0] - _NAMED_SECONDS), min(until, times[-1] + _NAMED_SECONDS)
    for commit in commits_in_span(db, project, since, until):
        near = runs[
            bisect_left(times, commit.time - _NAMED_SECONDS) : bisect_right(
                times, commit.time + _NAMED_SECONDS
            )
        ]
        ranked = [(-_evidence(run, commit), abs(run.time - commit.time), run.session) for run in near]
        if ranked and (best := min(ranked))[0] and best[2] != commit.made_in:
            set_made_in(db, commit.id, best[2])


def _evidence(run: CommittingCommand, commit: LinkedCommit) -> int:
    """Returns how surely the run made the commit, from 0 to 3."""
    # As in `[main 1a2b3c4] Subject`. A bare hash may come from the `git log` that followed.
    if re.search(rf" {commit.hash[:_SHORTEST_HASH]}[0-9a-f]*\] ", run.text):
        return 3
    subject = _words(commit.title[:_SUBJECT_CHARS])
    printed = [
        _words(each[:_SUBJECT_CHARS]) for each in re.findall(r"(?m)^\[.+ [0-9a-f]{7,}\] (.*)", run.text)
    ]
    if subject and subject in printed:
        return 2
    if subject and subject in _words(run.command):
        return 1 if run.outcome == Outcome.FAILURE else 2
    says_another = printed or any(_GIVES_MESSAGE.match(word) for word in _arguments(run) or ())
    is_near = abs(run.time - commit.time) <= _UNNAMED_SECONDS
    return int(is_near and run.outcome == Outcome.SUCCESS and not says_another)


def _arguments(run: CommittingCommand) -> tuple[str, ...] | None:
    """Returns the arguments of the `git commit` in the command line, or None if it has none."""
    return next((step.arguments for step in steps_of(run.command) if step.name == ("git", "commit")), None)


def _words(text: str) -> str:
    """Returns the letters and digits alone, which no quoting for the shell changes."""
    return _NOT_WORDS.sub("", text)
