"""The checks that failed in a session, and that nothing later showed to pass."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...model.events import Outcome
from ...model.records import Record
from ...text.shell import WHOLE_PROJECT, Step
from ..fixes import is_edit
from ..fixes.errors import ErrorForm
from ..fixes.purposes import purpose
from ..fixes.runs import Execution, run_of
from .changes import is_commit

MOST_FAILING = 3

_LANGUAGES = {
    "go": "go golangci-lint staticcheck gotestsum",
    "rust": "cargo rustc",
    "python": "pytest unittest tox nox ruff flake8 pylint mypy pyright python python3",
    "node": "npm pnpm yarn bun jest vitest mocha eslint tsc biome playwright",
}
_LANGUAGE_OF = {program: language for language, names in _LANGUAGES.items() for program in names.split()}
_NEVER_RAN = re.compile(
    r"command not found|: not found$|Command timed out|^Exit code (?:12[4-7]|13[07]|14[34])$|no task .* found"
    r"|Missing script|No rule to make target|No module named '?(?:pytest|mypy|ruff)|unrecognized arguments"
    r"|unexpected argument|(?:cd|source|\.):.*[nN]o such file|no tests ran|Operation not permitted",
    re.MULTILINE,
)
_MISUSED = re.compile(r"^(?:Usage|usage): .*\[(?:OPTIONS|options|-h)\]|try '--help'", re.MULTILINE)
_OF_FAILURE = ("fail", "error", "issue", "problem", "panic", "traceback", "***")
_ONLY_PREPARES = ("export", "source", ".", "unset")


@dataclass(frozen=True, kw_only=True)
class FailingCheck:
    command: str  # only its steps that check, without pipes
    error: str  # the line of its output that says most
    is_edited_since: bool  # so it may pass by now, but was not run again
    record: Record


def failing_in(records: Sequence[Record]) -> list[FailingCheck]:
    """Returns the failing checks, the latest first. What was then edited and committed counts as mended."""
    failing: list[FailingCheck] = []
    later: list[Execution] = []  # whether these passed or failed, they outdate the runs that they cover
    is_edited = is_committed = False
    for record in reversed(records):
        if is_edit(record):
            if is_committed:
                break
            is_edited = True
        elif record.text and (run := run_of(record)):
            is_committed = is_committed or is_commit(record)
            if _may_have_failed(run) and _has_failed_check(run) and not _is_covered(run, later):
                command = " && ".join(" ".join(step.words) for step in _checks_of(run))
                error = run.errors[0].line if run.errors else ""
                failing.append(
                    FailingCheck(command=command, error=error, is_edited_since=is_edited, record=record)
                )
            later.append(run)
    return failing[:MOST_FAILING]


def is_settled_by(check: FailingCheck, later: Sequence[Record]) -> bool:
    """Tells whether later observations, of any session, show the check to pass."""
    runs = (run for run in map(run_of, later) if run)
    passed = [run for run in runs if not run.failed]
    failure = run_of(check.record)
    return failure is not None and _is_covered(failure, passed)


def _may_have_failed(run: Execution) -> bool:
    """Rules out at little cost most runs, which need not then be parsed."""
    output = run.output.lower()
    return run.record.outcome is Outcome.FAILURE or any(word in output for word in _OF_FAILURE)


def _checks_of(run: Execution) -> list[Step]:
    if run.record.outcome is Outcome.INTERRUPTED:
        return []
    steps = [step for step in run.steps if purpose(step) in ("test", "lint", "build")]
    return [] if steps and run.record.outcome is Outcome.FAILURE and _never_ran(run) else steps


def _never_ran(run: Execution) -> bool:
    """Tells whether the output begins as that of a missing program does, or ends with how to use one."""
    return bool(_NEVER_RAN.search(run.output[:400]) or _MISUSED.search(run.output[-200:]))


def _has_failed_check(run: Execution) -> bool:
    """Tells whether a check failed, and not another step on its command line."""
    if not (checks := _checks_of(run)) or not run.failed or _never_ran(run):
        return False
    others = [each for each in run.steps if not purpose(each) and each.name[0] not in _ONLY_PREPARES]
    if any(each.name == ("git", "stash") for each in others):  # it tried the code as it was before
        return False
    is_own_status = not others and not any(each.masked for each in checks)
    return is_own_status or any(error.file or error.form is not ErrorForm.PLAIN for error in run.errors)


def _is_covered(failure: Execution, later: Sequence[Execution]) -> bool:
    suspects = _suspects(failure)
    steps = (step for run in reversed(later) for step in _checks_of(run))
    return any(_covers(each, suspect, failure) for each in steps for suspect in suspects)


def _suspects(failure: Execution) -> list[Step]:
    steps = _checks_of(failure)
    tests = [each for each in steps if purpose(each) == "test"]
    is_of_test = len(steps) > 1 and any(error.form is ErrorForm.TEST for error in failure.errors)
    return tests if tests and is_of_test else steps


def _covers(later: Step, step: Step, failure: Execution) -> bool:
    """Tells whether a later step checks at least what failed. A task runner's may be in any language."""
    languages = {_LANGUAGE_OF.get(each.name[0]) for each in (later, step)} - {None}
    purposes = (purpose(step), purpose(later))
    if len(languages) > 1 or not (purposes[0] == purposes[1] or purposes[0] == "build"):
        return False
    if purposes[0] == "lint" and "python" in languages and {later.name[0], step.name[0]} == {"ruff", "mypy"}:
        return False
    chosen = [word for word in later.arguments if _narrows(word)]
    names = [name for word in chosen for name in re.findall(r"\w{3,}", word.rpartition("/")[2] or word)[:1]]
    return not names or any(name in failure.command or name in failure.output for name in names)


def _narrows(argument: str) -> bool:
    return not argument.startswith("-") and argument not in WHOLE_PROJECT and not argument.isdigit()
