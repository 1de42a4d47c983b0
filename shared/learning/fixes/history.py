"""What a session's runs add to the project's history of failures."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ...model.events import Outcome
from ...model.records import Record
from ...text.shell import steps_of
from .cues import ABSENT
from .errors import Error, ErrorForm
from .fix import Fix
from .purposes import purpose
from .runs import Execution, run_of
from .symptoms import REFUSED, causes_of, digest, is_the_tools, named_words, suspects

PASSING = ""  # stands for the company of a line that a passing check printed

_WRONG_PATH = re.compile(r"no such file|(?:file|directory|path)\b.* (?:not found|not exist)", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Stumble:
    """A command that failed for how it was typed or set up, and not for the code."""

    key: str  # the same for the same failure
    record: Record
    outdated_by: str  # one of `working_in`


def company_in(session: Sequence[Record]) -> set[tuple[str, str]]:
    """Returns the digest of each error that may be wrapping, with that of one beside it or `PASSING`."""
    pairs = set()
    for run in filter(None, map(run_of, session)):
        is_a_check = any(map(purpose, run.steps))
        is_its_own = is_a_check or len(run.steps) == len(steps_of(run.command))  # and not a file on show
        has_passed = is_its_own and all(map(run.proves, run.steps)) and not run.may_have_failed
        errors = run.errors if has_passed or run.failed else []
        marks = {digest(found[0]): error for error in errors if (found := error.signatures())}
        for mark, error in marks.items():
            if has_passed and not error.rule and (is_a_check or error.form is ErrorForm.PLAIN):
                pairs.add((mark, PASSING))
            elif (
                run.failed
                and is_the_tools(error)
                and (other := next((each for each in marks if each != mark), None))
            ):
                pairs.add((mark, other))
    return pairs


def stumbles_in(session: Sequence[Record], fixes: Sequence[Fix], wrapping: Collection[str]) -> list[Stumble]:
    found = {}
    by_commands = {fix.failure.id: not fix.files for fix in fixes}
    for run in filter(None, map(run_of, session)):
        for error in causes_of(run, wrapping)[:1] if run.failed else []:
            steps = suspects(run, error)
            if steps and by_commands.get(run.record.id, _is_about_the_command(run, error)):
                step, is_absent = steps[0], error.message.startswith("command not found")
                is_refused = REFUSED.search(error.message) and named_words(step, error)
                key = digest(f"{step.name[0] if is_refused else ''} {error.signatures()[0]}")
                # With a remedy that must be run each time, a pass does not show that the trap is gone.
                working = step.words[0] if is_absent else "" if run.record.id in by_commands else str(step)
                found[key] = Stumble(key=key, record=run.record, outdated_by=digest(working))
    return list(found.values())


def working_in(session: Sequence[Record]) -> set[str]:
    """Returns the digests of the programs and the steps that a session ran with success."""
    runs = [run for run in map(run_of, session) if run and not run.failed and "not found" not in run.output]
    steps = [step for run in runs for step in steps_of(run.command) if run.proves(step)]
    return {digest(each) for step in steps for each in (step.words[0], str(step))}


def _is_about_the_command(run: Execution, error: Error) -> bool:
    if error.form is ErrorForm.POSITION or _WRONG_PATH.search(error.message):
        return False
    if run.record.outcome is not Outcome.FAILURE and not error.message.startswith("command not found"):
        return False  # with its status hidden, it may have been provoked
    return is_the_tools(error) or (error.form is ErrorForm.EXCEPTION and bool(ABSENT.search(error.message)))
