"""Pairing each failure in a session with the pass that shows it was fixed."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from ...events import ObservationType
from ...records import Record
from .comparison import corrects, repeats
from .errors import Error, Form
from .fix import Fix, describe
from .purposes import purpose
from .remedies import Remedy, is_edit, of_command, remedies_among
from .runs import Run, run_of
from .shell import Step
from .slips import is_slip

# Past any of these, the work between a failure and a pass was about more than the failure.
MAX_RECORDS = 80
MAX_EDITS = 20
MAX_PROMPTS = 3
MAX_TIME = timedelta(hours=4)
CORRECTION_RECORDS = 10  # a corrected command follows closely


@dataclass
class _Problem:
    """Errors with one likely cause, as last seen."""

    errors: list[Error]
    run: Run
    steps: list[Step]  # any of them may be the one that failed
    at: int
    slip: bool
    gone_at: int | None = None  # the first run that failed without them

    @property
    def marks(self) -> set[str]:
        return {mark for error in self.errors for mark in error.signatures()}


def fixes_in(session: Sequence[Record]) -> list[Fix]:
    """The fixes in one session's observations, which are in time order. Each is final once found."""
    fixes: list[Fix] = []
    problems: list[_Problem] = []
    for at, record in enumerate(session):
        run = run_of(record)
        if run is None or not run.steps:
            continue
        problems = [problem for problem in problems if _is_recent(session[problem.at : at + 1])]
        if run.failed:
            problems = _after_failure(problems, run, session, at)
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


def _after_failure(problems: list[_Problem], run: Run, session: Sequence[Record], at: int) -> list[_Problem]:
    groups: dict[str, list[Error]] = {}
    for error in run.errors:
        groups.setdefault(error.rule, []).append(error)
    if len(groups) > 1 and all(error.form is Form.PLAIN for error in groups.get("", [])):
        groups.pop("", None)  # source lines that a linter showed
    new = []
    for errors in groups.values():
        if errors[0].form < Form.PLAIN:
            errors = [error for error in errors if error.form is not Form.PLAIN]
        new.append(
            _Problem(errors, run, _suspects(run, errors), at, is_slip(errors, run.output, session[:at]))
        )
    kept = []
    for old in problems:
        again = [problem for problem in new if problem.marks & old.marks]
        for problem in again:
            problem.slip = old.slip  # an attempt at a fix does not make the error the session's own
        if not again:
            if old.gone_at is None and any(repeats(step, each) for step in run.steps for each in old.steps):
                old.gone_at = at
            kept.append(old)
    return kept + new


def _suspects(run: Run, errors: Sequence[Error]) -> list[Step]:
    steps = list(run.steps)
    named = [
        step for step in steps if f"[{step.name[-1]}] ERROR" in run.output or _is_absent(step, errors[0])
    ]
    wanted = "lint" if errors[0].rule else "test" if errors[-1].form is Form.TEST else None
    fitting = [step for step in steps if wanted and purpose(step) == wanted]
    checks = [step for step in steps if purpose(step) not in (None, "format")]
    return named or fitting or checks or steps


def _is_absent(step: Step, error: Error) -> bool:
    return error.message == f"command not found: {step.words[0]}"


def _passed(problem: _Problem, run: Run, at: int) -> list[Remedy] | None:
    """None unless `run` shows the problem gone; then the corrections to the command, if any."""
    if any(step.name == ("git", "stash") for step in run.steps) and purpose(problem.steps[0]):
        return None
    proven = [step for step in run.steps if run.proves(step)]
    corrections = []
    for failing in problem.steps:
        close = at - problem.at <= CORRECTION_RECORDS and not problem.errors[0].rule
        corrected = [step for step in proven if close and corrects(step, failing, problem.errors)]
        if any(str(step) == str(failing) for step in proven):
            continue
        if corrected:
            corrections.append(of_command(run.record, corrected[0], "instead running"))
        elif not any(repeats(step, failing) for step in proven):
            return None
    return corrections


def _fix(problem: _Problem, corrections: list[Remedy], session: Sequence[Record], at: int) -> Fix | None:
    step, remedies = problem.steps[-1], []
    for end in (problem.gone_at or at, at):
        remedies = remedies_among(session[problem.at + 1 : end + 1], problem.errors, step, problem.run)
        if remedies:
            break
    if problem.slip and any(remedy.files for remedy in remedies):
        return None
    if not (remedies := corrections + remedies):
        return None
    return describe(problem.errors, step, problem.run.record, remedies, session[at])
