"""A command that was run: whether it failed, and whether it proves that something works."""

import re
from dataclasses import dataclass
from functools import cached_property

from ...model.events import ObservationType, Outcome
from ...model.records import Record
from ...text.shell import Step, steps_of
from .cues import SHELL
from .errors import Error, ErrorForm, errors_in
from .purposes import only_looks, purpose

SHORT_LINES = 5

_TAG = r"^(?:\[[\w:.-]{1,40}\] )?"
_FAILING_VERDICT = re.compile(
    _TAG + r"(?:[ \t]{0,16}(?:--- FAIL: |FAIL(?::|\s*$|\s+\S*[./])|FAILED\b|not ok \d|# fail [1-9])"
    r"|ERROR task failed|Result: FAIL|[\w ,:]{0,60}(?:Errors|Failures): [1-9]|(?:\[INFO\] )?BUILD FAIL"
    r"|[= ]{0,80}(?:Tests?:? +|Test (?:Files|Suites):? +)?[1-9]\d* (?:failed|failing|errors? in )"
    r"|test result: FAILED|make(?:\[\d+\])?: \*\*\*|npm (?:ERR!|error) "
    r"|Found [1-9]\d* errors?(?! \(\d+ fixed, 0)"
    r"|[1-9]\d* issues?:|✖ \d+ problems? \([1-9]|\d+ \w+,.{0,30} [1-9]\d* (?:failure|error)"
    r"|error: could not compile|(?:exit (?:code|status)|EXIT)[:= ]{1,2}[1-9])",
    re.MULTILINE,
)
_PASSING_VERDICT = re.compile(
    _TAG + r"(?:ok\s|PASS\b|OK\b|0 issues|All checks passed|Success|test result: ok|.{0,8}BUILD SUCCESS"
    r"|[= ]{0,80}(?:Tests?:? +)?\d+ (?:passed|passing)|\d+ \w+,.{0,30} 0 failures|Result: PASS)",
    re.MULTILINE,
)
_CRASH = re.compile(r"^(?:Traceback \(most recent|CONFLICT \()", re.MULTILINE)
_UNFINISHED = re.compile(
    r"^(?:Command running in background|Process running with session|Command timed out|no tests ran"
    r"|=+ no tests ran|No tests found|testing: warning: no tests to run)",
    re.MULTILINE,
)
_STATUS_LINE = re.compile(r"\AExit code \d+\s*")
_HEAD = re.compile(r"head(?: -n ?| -)?(\d*)$")


@dataclass(frozen=True)
class Execution:
    record: Record
    command: str
    output: str

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """Returns the steps that do more than look."""
        return tuple(step for step in steps_of(self.command) if not only_looks(step))

    @cached_property
    def errors(self) -> list[Error]:
        return errors_in(_STATUS_LINE.sub("", self.output), is_output=True)

    @cached_property
    def failed(self) -> bool:
        if self.record.outcome is Outcome.FAILURE:
            return not self._found_nothing()
        if self.record.outcome is Outcome.INTERRUPTED:
            return False
        # Some agents report no exit status at all, so a check's own verdict always counts.
        suspects = [step for step in self.steps if purpose(step) or (step.masked and step.name[0] != "gh")]
        if not suspects:
            return False
        if _FAILING_VERDICT.search(self.output):
            return True
        if not any(step.masked for step in suspects):
            return False
        labelled = [
            error for error in self.errors if error.form <= ErrorForm.DIAGNOSTIC or SHELL.match(error.line)
        ]
        if any(error.file for error in labelled):
            return any(map(purpose, suspects))
        is_all_it_says = len(steps_of(self.command)) == 1 or self._is_short
        is_complaining = labelled or (self.errors and is_all_it_says) or _CRASH.search(self.output)
        return bool(is_complaining) and not _PASSING_VERDICT.search(self.output)

    @property
    def may_have_failed(self) -> bool:
        """Tells whether it failed, or hid its status and showed no pass. Then a known error settles it."""
        is_open = any(step.masked for step in self.steps) and not _PASSING_VERDICT.search(self.output)
        return self.failed or (is_open and bool(self.errors or self._is_short))

    @property
    def _is_short(self) -> bool:
        return 0 < len(self.output.splitlines()) <= SHORT_LINES

    def proves(self, step: Step) -> bool:
        """Tells whether the run shows that this step of it passed."""
        if self.failed or self.record.outcome is not Outcome.SUCCESS or _UNFINISHED.search(self.output):
            return False
        if not step.masked:
            return True
        if any(map(self._cut_short_by, step.filters)):
            return False
        silenced = any("/dev/null" in redirect for redirect in step.redirects)
        selected = any(each.startswith(("grep", "rg", "wc", "awk")) for each in step.filters)
        complains = any(error.form is not ErrorForm.PLAIN for error in self.errors)
        return bool(_PASSING_VERDICT.search(self.output)) or not (silenced or selected or complains)

    def _cut_short_by(self, pipe: str) -> bool:
        head = _HEAD.match(pipe)
        return head is not None and self.output.count("\n") + 1 >= int(head[1] or 10)

    def _found_nothing(self) -> bool:
        """Tells whether the run ended with a grep that had no match, which is an answer and no failure."""
        steps = steps_of(self.command)
        last = (steps[-1].filters or steps[-1].core[:1])[-1] if steps else ""
        return last.startswith(("grep", "rg", "egrep")) and not _STATUS_LINE.sub("", self.output)


def run_of(record: Record) -> Execution | None:
    if record.type != ObservationType.COMMAND:
        return None
    text = record.text.removeprefix("$ ")
    command = record.command or text.partition("\n")[0]
    output = text[len(command) + 1 :] if text.startswith(command) else text.partition("\n")[2]
    return Execution(record, command, output.partition("\n")[2] if output.startswith("# ") else output)


def failed(record: Record) -> bool:
    """Tells whether a command failed, even where a pipe or `|| true` hid its exit status."""
    run = run_of(record)
    return run is not None and run.failed
