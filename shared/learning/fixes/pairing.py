"""Pairing each failure in a session with the pass that shows it was fixed."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import product

from ...model.events import ObservationType
from ...model.records import Record
from ...text.shell import Step, steps_of
from .comparison import corrects, repeats
from .diffs import is_edit
from .errors import Error, ErrorForm
from .fix import Fix
from .purposes import purpose
from .remedies import Remedy, hunks_among, remedies_among
from .runs import Execution, run_of
from .symptoms import REFUSED, causes_of, digest, is_the_tools, marks_in, suspects
from .worth import reach_of, worth_of

# Past any of these, the work between a failure and a pass was about more than the failure.
MAX_RECORDS = 80
MAX_EDITS = 20
MAX_PROMPTS = 3
MAX_TIME = timedelta(hours=4)
CORRECTION_RECORDS = 12  # a corrected command follows closely


@dataclass
class _Problem:
    """An error, or the findings of one lint rule, as last seen."""

    errors: list[Error]
    run: Execution
    steps: list[Step]  # any of them may be the one that failed
    unproven: list[list[Step]]  # of each attempt, the steps that have not passed since
    may_guess: bool  # not for a later error of a run, which may only follow from the first
    at: int
    first_at: int
    gone_at: int | None = None  # the first run that failed without them


def fixes_in(session: Sequence[Record], wrapping: Collection[str] = ()) -> list[Fix]:
    """Returns the fixes in one session's observations, given in time order. Each is final once found."""
    fixes: list[Fix] = []
    problems: dict[str, _Problem] = {}
    for at, record in enumerate(session):
        if (run := run_of(record)) is None:
            continue
        problems = {key: p for key, p in problems.items() if _is_recent(session[p.gone_at or p.at : at + 1])}
        if run.failed:
            _note_failure(problems, run, at, wrapping)
            continue
        found: dict[str, Fix] = {}  # by remedy, since errors that had the same are one fix
        for key, problem in list(problems.items()):
            if (corrections := _passed(problem, run, at)) is None:
                continue
            if fix := _fix(problems.pop(key), corrections, session[: at + 1], run):
                first = found.get(remedy := fix.text.partition("Fixed by:")[2], fix)
                found[remedy] = replace(first, signatures=first.signatures + fix.signatures)
        fixes += found.values()
    return fixes


def _is_recent(stretch: Sequence[Record]) -> bool:
    return (
        len(stretch) <= MAX_RECORDS
        and stretch[-1].time - stretch[0].time <= MAX_TIME
        and sum(map(is_edit, stretch)) <= MAX_EDITS
        and sum(record.type == ObservationType.PROMPT for record in stretch) <= MAX_PROMPTS
    )


def _note_failure(problems: dict[str, _Problem], run: Execution, at: int, wrapping: Collection[str]) -> None:
    groups: dict[str, list[Error]] = {}
    for error in causes_of(run, wrapping):
        groups.setdefault(error.rule or error.signatures()[0], []).append(error)
    for key, old in problems.items():
        is_retried = any(a.name == b.name for a in run.steps for b in old.steps)
        if key not in groups and is_retried and not old.gone_at:
            old.gone_at = at
    for place, (key, errors) in enumerate(groups.items()):
        if steps := suspects(run, errors[0]):
            may_guess = not place or errors[0].form is ErrorForm.POSITION
            new = _Problem(errors, run, steps, [steps], may_guess, at, at)
            if key in problems:  # an attempt at a fix does not make the error the session's own
                new.first_at, new.unproven = problems[key].first_at, [steps, *problems[key].unproven]
            problems[key] = new


def _passed(problem: _Problem, run: Execution, at: int) -> list[Remedy] | None:
    """Returns the correction to the command, if any, once runs have shown the problem gone; else None."""
    if any(step.name == ("git", "stash") for step in run.steps) and purpose(problem.steps[0]):
        return None
    proven, error = [step for step in steps_of(run.command) if run.proves(step)], problem.errors[0]
    if (problem.gone_at or at) - problem.at <= CORRECTION_RECORDS:
        failed = [step for steps in problem.unproven for step in steps if str(step) not in map(str, proven)]
        if pairs := [(new, old) for old in failed for new in proven if corrects(new, old, error)]:
            return [Remedy(run.record, *pairs[0])]
    failing = " ".join(each.line for each in problem.run.errors)
    problem.unproven = [
        [old for old in steps if not any(repeats(new, old, failing) for new in proven)]
        for steps in problem.unproven
    ]
    # Which of several steps a tool's complaint came from is seldom known, so any of them may show it gone.
    is_partly_proven = is_the_tools(error) and len(problem.unproven[0]) < len(problem.steps)
    problem.may_guess &= not (is_partly_proven and all(problem.unproven))
    return [] if is_partly_proven or not all(problem.unproven) else None


def _fix(
    problem: _Problem, corrections: list[Remedy], session: Sequence[Record], run: Execution
) -> Fix | None:
    """Returns the fix for the first error whose remedy can be told. The session ends with the pass."""
    failure, printed = problem.run, marks_in(run)  # what a pass prints too is no cause
    errors = problem.errors
    if problem.may_guess and is_the_tools(errors[0]) and digest(errors[0].signatures()[0]) in printed:
        errors = causes_of(failure, printed)[:1]
    for end, error in product(dict.fromkeys((problem.gone_at, None)), errors):
        if error.line in run.output or (is_the_tools(error) and digest(error.signatures()[0]) in printed):
            continue
        if corrections and error.file and not (error.rule or error == failure.errors[0]):
            continue  # it may only have followed from the first
        between = session[problem.at + 1 : end and end + 1]
        remedies = remedies_among(between, error, failure, problem.may_guess and not corrections)
        tied = [each.hunk for each in remedies]
        is_edited = any(tied if is_the_tools(error) else hunks_among(between, error, failure))
        if corrections and (REFUSED.search(error.message) or not is_edited):
            remedies = [
                each for each in remedies if each.step not in (None, corrections[0].step)
            ] + corrections
        elif corrections and not remedies:
            remedies = remedies_among(between, error, failure, problem.may_guess)
        if remedies and (worth := worth_of(error, remedies, session[: problem.first_at], failure.output)):
            steps = [each.instead_of for each in remedies if each.instead_of] or problem.steps
            signatures = reach_of(error, steps[-1], remedies, failure.output)
            return Fix(failure.record, error, steps, remedies, run.record, signatures, worth)
    return None
