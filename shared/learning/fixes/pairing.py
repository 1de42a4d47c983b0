"""Pairing each failure in a session with the pass that shows it was fixed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from ...model.events import ObservationType
from ...model.records import Record
from ...text.shell import Step, steps_of
from .comparison import corrects, is_misuse, repeats
from .diffs import is_edit
from .errors import Error, ErrorForm
from .fix import Fix, describe
from .purposes import purpose
from .remedies import Remedy, of_command, remedies_among
from .runs import Execution, run_of
from .slips import is_one_off, is_slip, moves_the_goalposts

# Past any of these, the work between a failure and a pass was about more than the failure.
MAX_RECORDS = 80
MAX_EDITS = 20
MAX_PROMPTS = 3
MAX_TIME = timedelta(hours=4)
CORRECTION_RECORDS = 10  # a corrected command follows closely


@dataclass
class _Problem:
    """Errors that have one likely cause, as they were last seen."""

    errors: list[Error]
    run: Execution
    steps: list[Step]  # any of them may be the one that failed
    at: int
    first_at: int
    gone_at: int | None = None  # the first run that failed without them

    @property
    def marks(self) -> set[str]:
        return {mark for error in self.errors for mark in error.signatures()}


def fixes_in(session: Sequence[Record]) -> list[Fix]:
    """Returns the fixes in one session's observations, given in time order. Each is final once found."""
    fixes: list[Fix] = []
    problems: list[_Problem] = []
    for at, record in enumerate(session):
        run = run_of(record)
        if run is None or not (run.steps or problems or run.failed):
            continue
        problems = [
            problem for problem in problems if _is_recent(session[problem.gone_at or problem.at : at + 1])
        ]
        if run.failed:
            problems = _after_failure(problems, run, at)
            continue
        unsolved = []
        for problem in problems:
            if (correction := _passed(problem, run, at)) is None:
                unsolved.append(problem)
            elif fix := _fix(problem, correction, session, at):
                fixes.append(fix)
        problems = unsolved
    return fixes


def _is_recent(stretch: Sequence[Record]) -> bool:
    return (
        len(stretch) <= MAX_RECORDS
        and stretch[-1].time - stretch[0].time <= MAX_TIME
        and sum(map(is_edit, stretch)) <= MAX_EDITS
        and sum(record.type == ObservationType.PROMPT for record in stretch) <= MAX_PROMPTS
    )


def _after_failure(problems: list[_Problem], run: Execution, at: int) -> list[_Problem]:
    causes = [(errors, _suspects(run, errors)) for errors in _by_cause(run)]
    new = [_Problem(errors, run, steps, at, at) for errors, steps in causes if steps]
    kept = []
    for old in problems:
        again = [problem for problem in new if problem.marks & old.marks]
        for problem in again:
            problem.first_at = old.first_at  # an attempt at a fix does not make the error the session's own
        if not again:
            retried = (repeats(a, b) or corrects(a, b, old.errors) for a in run.steps for b in old.steps)
            if old.gone_at is None and any(retried):
                old.gone_at = at
            kept.append(old)
    return kept + new


def _by_cause(run: Execution) -> list[list[Error]]:
    """Groups a run's errors: one group for each lint rule, and one for the rest."""
    errors = run.errors
    if any(map(is_one_off, errors)):
        return []
    forms = {error.form for error in errors}
    if min(forms, default=ErrorForm.PLAIN) < ErrorForm.PLAIN:
        errors = [error for error in errors if error.form is not ErrorForm.PLAIN]
    if forms & {ErrorForm.ASSERTION, ErrorForm.TEST}:
        errors = [
            error for error in errors if not _is_logged(error, run.output, ErrorForm.ASSERTION in forms)
        ]
    groups: dict[str, list[Error]] = {}
    for error in errors:
        groups.setdefault(error.rule, []).append(error)
    return list(groups.values())


def _is_logged(error: Error, output: str, explained: bool) -> bool:
    """Tells whether a test provoked the error on purpose, and logged it outside the runner's report."""
    outside = f"\n{error.line}" in output and not error.line.startswith("E ")
    return error.form is ErrorForm.DIAGNOSTIC and not error.file and (explained or outside)


def _suspects(run: Execution, errors: Sequence[Error]) -> list[Step]:
    if is_misuse(errors):
        options = set(re.findall(r"--?\w[\w-]*", errors[0].message))
        if given := [
            step for step in steps_of(run.command) if options & {w.split("=")[0] for w in step.words}
        ]:
            return given[:1]
    steps = list(run.steps)
    named = [
        step for step in steps if f"[{step.name[-1]}] ERROR" in run.output or _is_absent(step, errors[0])
    ]
    wanted = "lint" if errors[0].rule else "test" if errors[-1].form is ErrorForm.TEST else None
    fitting = [step for step in steps if wanted and purpose(step) == wanted]
    checks = [step for step in steps if purpose(step) not in (None, "format")]
    return named or fitting or checks or steps


def _is_absent(step: Step, error: Error) -> bool:
    return error.message == f"command not found: {step.words[0]}"


def _passed(problem: _Problem, run: Execution, at: int) -> list[Remedy] | None:
    """Returns the corrections to the command, perhaps none, if `run` shows the problem gone; else None."""
    if any(step.name == ("git", "stash") for step in run.steps) and purpose(problem.steps[0]):
        return None
    proven = [step for step in steps_of(run.command) if run.proves(step)]
    corrections = []
    for failing in problem.steps:
        close = (problem.gone_at or at) - problem.at <= CORRECTION_RECORDS and not problem.errors[0].rule
        corrected = [step for step in proven if close and corrects(step, failing, problem.errors)]
        if any(str(step) == str(failing) for step in proven):
            continue
        if corrected:
            corrections.append(of_command(run.record, corrected[0], "instead running"))
        elif not any(repeats(step, failing) for step in proven):
            return None
    return corrections


def _fix(problem: _Problem, corrections: list[Remedy], session: Sequence[Record], at: int) -> Fix | None:
    errors, step, remedies = problem.errors, problem.steps[-1], []
    for end in (problem.gone_at or at, at):
        if remedies := remedies_among(session[problem.at + 1 : end + 1], errors, step, problem.run):
            break
    if corrections and is_misuse(errors):
        remedies = [remedy for remedy in remedies if not remedy.files]
    if is_slip(errors, problem.run.output, session[: problem.first_at], remedies):
        return None
    if moves_the_goalposts(errors, remedies):
        return None
    remedies = remedies + corrections
    return describe(errors, step, problem.run.record, remedies, session[at]) if remedies else None
