"""Which of the changes between a failure and a pass bear on the error."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...events import ObservationType, Outcome
from ...excerpt import one_line
from ...records import Record
from ...stop_words import STOP_WORDS
from .errors import Error, Form
from .purposes import changes_something, purpose
from .runs import Run, run_of
from .shell import Step

DIFF_LINE_CHARS = 110
DIFF_LINES = 6
COMMAND_CHARS = 160
FEW_EDITS = 3  # so few that they are the fix, whatever they say
SAME_SHARE = 0.6  # of two remedies' words

_WORD = re.compile(r"[A-Za-z_]\w{2,}")
_NAME = re.compile(r"[a-z][A-Z]|\w_\w")
_PROSE_FILE = re.compile(r"\.(?:md|rst)$|/\.claude/plans/")
_COMMON = STOP_WORDS | {"err", "error", "nil", "return", "func", "string", "self", "def", "const", "test"}
_CHANGES_CODE_UNDER_TEST = frozenset(
    ("stash", "checkout", "switch", "reset", "restore", "worktree", "branch")
)


@dataclass(frozen=True)
class Remedy:
    record: Record
    heading: str
    diff: tuple[str, ...] = ()
    files: tuple[str, ...] = ()


def is_edit(record: Record) -> bool:
    return record.type == ObservationType.FILE_EDIT and record.outcome is Outcome.SUCCESS


def remedies_among(
    records: Sequence[Record], errors: Sequence[Error], step: Step, failure: Run
) -> list[Remedy]:
    """The most telling first."""
    commands = [remedy for record in records for remedy in _commands_in(record, step, errors)]
    edits = [
        record
        for record in records
        if is_edit(record)
        and not any(_PROSE_FILE.search(file) and _base(file) not in failure.output for file in record.files)
    ]
    words = _words(" ".join(f"{error.message} {error.context}" for error in errors))
    scored = [(_bearing(edit, errors, words, failure), edit) for edit in edits]
    best = max((score for score, _ in scored), default=0)
    if best:
        edits = [edit for score, edit in sorted(scored, key=lambda pair: -pair[0]) if score * 2 > best]
    elif len(edits) > FEW_EDITS or errors[0].rule or any(words & _words(each.heading) for each in commands):
        edits = []
    return [*commands, *(_of_edit(edit, words) for edit in edits)]


def of_command(record: Record, step: Step, verb: str = "running") -> Remedy:
    written = [redirect for redirect in step.redirects if redirect.startswith(">")]
    return Remedy(record, f"{verb} `{one_line(' '.join((str(step), *written)), COMMAND_CHARS)}`")


def same_fix(a_text: str, b_text: str) -> bool:
    """Whether the texts of two fixes for one error describe the same remedy."""
    (a_commands, a_diff), (b_commands, b_diff) = _remedy_words(a_text), _remedy_words(b_text)
    if a_commands or b_commands:
        return len(a_commands & b_commands) > 0.7 * len(a_commands | b_commands)
    return len(a_diff & b_diff) >= SAME_SHARE * len(a_diff | b_diff) if a_diff else a_text == b_text


def _remedy_words(text: str) -> tuple[set[str], set[str]]:
    lines = (text.partition("Fixed by:\n")[2] or text).splitlines()
    commands = " ".join(line.partition("`")[2].rstrip("`") for line in lines if line.startswith("- "))
    added, removed = (
        set(re.findall(r"\w+", " ".join(line for line in lines if line.startswith(f"    {sign}"))))
        for sign in "+-"
    )
    # What an edit brought in tells a remedy; the code around it differs from place to place.
    diff = added - removed or {f"-{word}" for word in removed - added} or added
    return {word for word in commands.split() if not word.startswith("-")}, diff


def _commands_in(record: Record, failing: Step, errors: Sequence[Error]) -> list[Remedy]:
    run = run_of(record)
    if run is None or record.outcome is not Outcome.SUCCESS:
        return []
    return [
        of_command(record, step)
        for step in run.steps
        if step.core != failing.core and _could_cure(step, failing, errors[0])
    ]


def _could_cure(step: Step, failing: Step, error: Error) -> bool:
    if step.name[0] == "git" and failing.name[0] in ("git", "gh"):
        return step.name != failing.name and step.name[1:] not in (("add",), ("commit",))
    if step.name[0] == "git" and _CHANGES_CODE_UNDER_TEST.intersection(step.name):
        return False
    if purpose(step) == "format":
        return bool(re.search(r"format|fmt|prettier|indent|sort|imports", f"{error.rule} {error.message}"))
    if purpose(step) == "build" and purpose(failing) not in ("build", "lint"):
        return bool(re.search(r"(?i)no such file|not found|cannot find", error.message))
    return changes_something(step)


def _bearing(edit: Record, errors: Sequence[Error], words: set[str], failure: Run) -> int:
    files = [_base(file) for file in edit.files]
    at_fault = [_base(error.file) for error in errors if error.file and error.form is Form.DIAGNOSTIC]
    if errors[0].rule and any(errors[0].rule.split()[0] in line for line in _changed_lines(edit)):
        named = 3
    else:
        named = 0
    shared = words & _words(" ".join(_changed_lines(edit)))
    names = min(2, sum(bool(_NAME.search(word)) for word in shared))
    if at_fault:
        here = any(file in at_fault for file in files)
        if errors[0].rule:
            return named + min(4, len(shared)) + 1 if here else named
        return 2 * here + 2 * names
    return 2 * any(file in failure.output for file in files) + names + (len(shared) >= 2)


def _of_edit(edit: Record, words: set[str]) -> Remedy:
    lines = _changed_lines(edit)
    if len(lines) > DIFF_LINES:
        lines = [line for line in lines if not line[1:].lstrip().startswith(("// ", "# "))] or lines
    if len(lines) > DIFF_LINES:
        removed, added = ([line for line in lines if line[0] == sign] for sign in "-+")
        removed = _around_best(removed, words, max(2, DIFF_LINES - len(added)))
        lines = removed + _around_best(added, words, DIFF_LINES - len(removed))
    diff = tuple(f"{line[0]} {one_line(line[1:], DIFF_LINE_CHARS)}" for line in lines)
    return Remedy(edit, f"editing {', '.join(edit.files[:3]) or 'a file'}", diff, tuple(edit.files))


def _around_best(lines: list[str], words: set[str], count: int) -> list[str]:
    best = max(range(len(lines)), key=lambda at: len(words & _words(lines[at])), default=0)
    start = max(0, min(best, len(lines) - count))
    return lines[start : start + count]


def _changed_lines(edit: Record) -> list[str]:
    """With their signs. A file that was written whole is all new."""
    lines = [line for line in edit.text.splitlines()[1:] if line.strip() and line != "[…]"]
    if not all(line[0] in "+- @*" for line in lines) or not any(line[0] in "+-" for line in lines):
        lines = [f"+{line}" for line in lines]
    return [line for line in lines if line[0] in "+-" and any(map(str.isalnum, line))]


def _words(text: str) -> set[str]:
    return {word for word in _WORD.findall(text) if word.lower() not in _COMMON}


def _base(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]
