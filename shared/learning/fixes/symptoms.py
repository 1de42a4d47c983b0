"""Which of a failure's errors are its causes, which step they came from, and what they are looked up by."""

import re
from collections.abc import Collection, Iterable

from ...model import identity
from ...model.signatures import KIND, RULE, Symptoms
from ...text.shell import Step, steps_of
from .cues import ABSENT
from .errors import Error, ErrorForm, errors_in, outer_lines
from .purposes import changes_something, purpose
from .runs import Execution

MAX_CAUSES = 12
MAX_SIGNATURES = 96
KEPT_NAMES = 5
ITSELF = "the script itself"  # the place of an error that names what was run

# The error is about how the command was typed.
REFUSED = re.compile(
    r"command not found|(?:unknown|unrecogni[sz]ed|invalid|illegal|unexpected|no such|bad|unsupported) "
    r"(?:[\w-]+ ){0,2}(?:option|flag|argument|(?:sub)?command|field|task|switch|phase)|missing script"
    r"|no rule to make|not defined: -|no task|not a \w+ command|build task|(?:find|unknown) (?:command|task)"
    r"|cannot be used with|not supported|arguments? (?:\w+ ){0,2}(?:required|not provided)",
    re.IGNORECASE,
)
# A conflict is settled differently each time, and a wrong folder is no fault of the project.
_ONE_OFF = re.compile(r"could not apply|merge conflict|merge failed|\bcd:", re.IGNORECASE)
_PREPARES = ("export", "source", ".", "mkdir")
FILE_NAME = re.compile(r"[\w.-]{1,80}\.[a-z]{1,4}\b")


def digest(text: str) -> str:
    return identity.digest(text).hex()[:12]


def signatures(text: str) -> list[str]:
    """Returns the signatures of the errors that a query or a prompt quotes, most specific first."""
    errors, one_line = errors_in(text), "\n" not in text.strip()
    if one_line and not errors:  # a linter's finding may be quoted without its place
        errors = [each for each in errors_in(f"some.file:1:1: {text}") if each.rule]
    beginnings = (e.signatures(open_ended=True) for e in errors if one_line or "?" in e.line)
    return _unique([*_signatures_of(errors), *(each for found in beginnings for each in found)])


def symptoms_of(run: Execution, wrapping: Collection[str] = ()) -> Symptoms:
    steps = steps_of(run.command)
    # Too unsure to learn from, an outer line may still be one that a fix was learned from.
    causes = causes_of(run, wrapping) or ([] if run.errors else _telling(outer_lines(run.output), wrapping))
    places = [each for step in steps for each in (step.name[0], " ".join(step.name))]
    places += [ITSELF for step in steps for error in causes if step.words[0] in error.message]
    return Symptoms(_signatures_of(causes), _unique([*places, *FILE_NAME.findall(run.output)]))


def causes_of(run: Execution, wrapping: Collection[str] = ()) -> list[Error]:
    """Returns the errors that say why a run failed. `wrapping` has the digests of those that say nothing."""
    if any(_ONE_OFF.search(error.line) for error in run.errors):
        return []
    of_tests = any(error.form in (ErrorForm.ASSERTION, ErrorForm.TEST) for error in run.errors)
    errors = _telling(run.errors, wrapping)
    if of_tests:  # tests provoke errors on purpose, and log them outside the runner's report
        errors = [e for e in errors if not is_the_tools(e) or f"\n{e.line}" not in f"\n{run.output}"]
    if in_code := [error for error in errors if not is_the_tools(error)]:
        return in_code[:MAX_CAUSES]
    if errors:  # a tool's first complaint is the cause, and the rest follows from it
        named = [each for each in errors if each.form is not ErrorForm.PLAIN or each.wording.names]
        first = (named or errors)[0]
        return [next((each for each in named if first.line in each.block), first)]
    is_alone = len({step.name for step in run.steps if step.name[0] not in _PREPARES}) == 1
    is_whole = is_alone and not of_tests and not (run.steps[-1].filters or "timed out" in run.output[:60])
    return _telling(outer_lines(run.output), wrapping) if is_whole else []


def is_the_tools(error: Error) -> bool:
    """Tells whether an error is a tool's own complaint, and not about a place in the code."""
    return not error.file and error.form not in (ErrorForm.EXCEPTION, ErrorForm.ASSERTION)


def suspects(run: Execution, error: Error) -> list[Step]:
    """Returns the steps of a command line that the error may have come from."""
    steps = [step for step in steps_of(run.command) if step.name[0] not in ("cd", "echo")]
    if is_the_tools(error) and (named := [step for step in steps if named_words(step, error)]):
        return named[:1] if REFUSED.search(error.message) else [s for s in named if s in run.steps] or named
    tagged = [step for step in run.steps if f"[{step.name[-1]}] ERROR" in run.output]
    is_of_a_test = (
        run.errors and run.errors[-1].form is ErrorForm.TEST and error.form is not ErrorForm.DIAGNOSTIC
    )
    wanted = "lint" if error.rule or (error.code and error.file) else "test" if is_of_a_test else ""
    fitting = [step for step in run.steps if purpose(step) == wanted]
    checks = [step for step in run.steps if purpose(step) not in (None, "format")]
    acting = [step for step in run.steps if not changes_something(step)]
    return tagged or fitting or checks or acting or list(run.steps) or steps


def named_words(step: Step, error: Error) -> set[str]:
    """Returns the words of a step that the error's message names."""
    said = set(re.findall(r"[\w./:+-]*[\w+]", error.message))
    said |= {f"-{each}" for each in re.findall(r"option -- '?(\w)", error.message)}
    return {word for word in str(step).split() if said.intersection(re.split(r"[=,'\"]", word))}


def kinds_of(error: Error) -> list[str]:
    """Returns the signatures that an error shares with those that differ from it only in their names."""
    if error.rule:
        return [f"{RULE}{error.rule}"]
    names = list(error.wording.names)
    kinds = [kind_of(error, kept) for kept in ("", *names[:KEPT_NAMES]) if [kept] != names]
    return kinds if error.form <= ErrorForm.PLAIN and error.form is not ErrorForm.ASSERTION else []


def near_misses(error: Error) -> list[str]:
    """Returns the signatures that an error shares with those that differ from it in one unmarked word."""
    is_open = error.form <= ErrorForm.PLAIN and error.signatures() and not ABSENT.search(error.message)
    return [KIND + each for each in error.wording.gapped()] if is_open and not error.rule else []


def kind_of(error: Error, kept: str) -> str:
    return f"{KIND}{error.code} {error.wording.pattern(kept)}"


def marks_in(run: Execution) -> set[str]:
    """Returns the digests of all the lines of a run that could be taken for an error."""
    return {
        digest(marks[0]) for each in (*run.errors, *outer_lines(run.output)) if (marks := each.signatures())
    }


def _telling(errors: Iterable[Error], wrapping: Collection[str]) -> list[Error]:
    return [error for error in errors if (marks := error.signatures()) and digest(marks[0]) not in wrapping]


def _signatures_of(errors: list[Error]) -> list[str]:
    exact = (each for error in errors for each in error.signatures())
    alike = (each for marks in (kinds_of, near_misses) for error in errors for each in marks(error))
    return _unique([*exact, *alike])


def _unique(found: list[str]) -> list[str]:
    return list(dict.fromkeys(found))[:MAX_SIGNATURES]
