"""Which of the changes between a failure and a pass bear on the error."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...model.events import Outcome
from ...model.records import Record
from ...text.excerpt import one_line
from ...text.shell import Step
from .diffs import SUPPRESSION, Hunk, base_name, hunks_of, is_edit, is_probe, words_of
from .errors import Error, ErrorForm
from .purposes import changes_something, purpose
from .runs import Execution, run_of

COMMAND_CHARS = 160
FEW_CHANGES = 3  # so few that they are the fix, whatever they say

_NAME = re.compile(r"[a-z][A-Z]|\w_\w")
_PROSE_FILE = re.compile(r"\.(?:md|rst)$")
_SCRATCH = re.compile(r"(?:^|\s)(?:/private)?/(?:tmp|var/folders)/")
_SHUFFLES_FILES = frozenset(("rm", "mkdir", "cp", "mv", "touch", "cat", "echo", "printf", "git"))
_PUTS_OTHER_CODE_UNDER_TEST = frozenset(("stash", "checkout", "switch", "reset", "restore", "worktree"))
_ABOUT_LAYOUT = re.compile(r"format|fmt|prettier|indent|sort|imports|too long|whitespace", re.IGNORECASE)
_ABSENT = re.compile(r"no such file|not found|cannot find module|no module named", re.IGNORECASE)
_NAMES_A_RULE = re.compile(r"(?:nolint|noqa):|type: ignore\[")
_MANIFEST = re.compile(r"\.(?:json|toml|txt|mod|ya?ml|cfg|xml|gradle|env)$|(?:Gem|Make|Docker)file$")


@dataclass(frozen=True)
class Remedy:
    record: Record
    heading: str
    diff: tuple[str, ...] = ()
    files: tuple[str, ...] = ()


def remedies_among(
    records: Sequence[Record], errors: Sequence[Error], step: Step, failure: Execution
) -> list[Remedy]:
    """Returns the commands and edits among `records` that bear on the errors, the most telling first."""
    words = words_of(" ".join(f"{error.message} {error.source}" for error in errors))
    commands = [pair for record in records for pair in _commands_in(record, step, errors[0], failure)]
    apt = [(record, each) for record, each in commands if words & words_of(str(each))]
    edits = [record for record in records if is_edit(record) and not _is_prose(record, failure)]
    edits = [edit for edit in edits if not is_probe(edit) or _prints_what_was_missed(edit, errors, words)]
    hunks = [hunk for edit in edits for hunk in hunks_of(edit)]
    if not re.search(r"comment|docstring", errors[0].message):
        hunks = [hunk for hunk in hunks if not hunk.is_comment]
    if errors[0].rule:
        hunks = _without_other_suppressions(hunks, errors)
    if commands and _ABSENT.search(errors[0].message):  # a command supplied what was absent
        hunks = [hunk for hunk in hunks if any(map(_MANIFEST.search, hunk.edit.files))]
    scored = [(_bearing(hunk, errors, words, failure), hunk) for hunk in hunks]
    best = max((score for score, _ in scored), default=0)
    if best:
        hunks = [hunk for score, hunk in sorted(scored, key=lambda pair: -pair[0]) if score * 3 >= best * 2]
    else:
        unexplained = len(edits) > FEW_CHANGES or errors[0].rule or apt
        hunks = [] if unexplained else [hunk for _, hunk in scored]
    if hunks or len(commands) > FEW_CHANGES:
        commands = [pair for pair in commands if pair[1].name[0] not in _SHUFFLES_FILES or pair in apt]
    if len({str(each) for _, each in commands}) > FEW_CHANGES:
        commands = apt if len(apt) <= FEW_CHANGES else []
    return [*(of_command(*pair) for pair in commands), *(_of_hunk(hunk, words) for hunk in hunks)]


def of_command(record: Record, step: Step, verb: str = "running") -> Remedy:
    written = [redirect for redirect in step.redirects if redirect.startswith(">")]
    return Remedy(record, f"{verb} `{one_line(' '.join((str(step), *written)), COMMAND_CHARS)}`")


def _of_hunk(hunk: Hunk, words: set[str]) -> Remedy:
    files = tuple(hunk.edit.files)
    return Remedy(hunk.edit, f"editing {', '.join(files[:3]) or 'a file'}", hunk.shown(words), files)


def _is_prose(edit: Record, failure: Execution) -> bool:
    return bool(edit.files) and all(
        _PROSE_FILE.search(file) and base_name(file) not in failure.output for file in edit.files
    )


def _prints_what_was_missed(edit: Record, errors: Sequence[Error], words: set[str]) -> bool:
    return errors[0].form is ErrorForm.ASSERTION and any(
        words & words_of(" ".join(hunk.lines)) for hunk in hunks_of(edit)
    )


def _without_other_suppressions(hunks: list[Hunk], errors: Sequence[Error]) -> list[Hunk]:
    """Drops the hunks that suppress another finding of the same lint run."""
    rule = errors[0].rule.lower().split()
    if SUPPRESSION.search(errors[0].message):  # the finding is about a suppression
        return hunks
    mended = any(_hits_source(hunk, errors) and not hunk.suppression for hunk in hunks)

    def is_for_another(hunk: Hunk) -> bool:
        if _NAMES_A_RULE.match(hunk.suppression) and not any(part in hunk.suppression for part in rule):
            return True
        return bool(hunk.suppression) and mended and not _hits_source(hunk, errors)

    return [hunk for hunk in hunks if not is_for_another(hunk)]


def _hits_source(hunk: Hunk, errors: Sequence[Error]) -> bool:
    sources, before = _sources(errors), hunk.before
    return bool(sources & before) or any(
        len(line) > 12 and line in each for each in sources for line in before
    )


def _sources(errors: Sequence[Error]) -> set[str]:
    return {error.source for error in errors if len(error.source) > 3}


def _commands_in(
    record: Record, failing: Step, error: Error, failure: Execution
) -> list[tuple[Record, Step]]:
    run = run_of(record)
    if run is None or record.outcome is not Outcome.SUCCESS:
        return []
    tried = {step.core for step in failure.steps}
    return [
        (record, step) for step in run.steps if step.core not in tried and _could_cure(step, failing, error)
    ]


def _could_cure(step: Step, failing: Step, error: Error) -> bool:
    if step.name[0] == "git" and failing.name[0] in ("git", "gh"):
        return step.name != failing.name and (
            changes_something(step) or step.name[-1] in ("add", "commit", "push")
        )
    if step.name[0] == "git" and _PUTS_OTHER_CODE_UNDER_TEST.intersection(step.name):
        return False
    if step.name[0] in _SHUFFLES_FILES and _SCRATCH.search(str(step)) and not _SCRATCH.search(error.line):
        return False
    if purpose(step) == "format":
        return bool(_ABOUT_LAYOUT.search(f"{error.rule} {error.message}"))
    if purpose(step) == "build" and purpose(failing) not in ("build", "lint"):
        return bool(_ABSENT.search(error.message))
    return changes_something(step)


def _bearing(hunk: Hunk, errors: Sequence[Error], words: set[str], failure: Execution) -> int:
    """Scores how closely a hunk is tied to the errors; 0 means not at all."""
    files = {base_name(file) for file in hunk.edit.files}
    changed = " ".join(hunk.lines)
    shared = words & words_of(changed)
    names = min(2, sum(bool(_NAME.search(word)) for word in shared))
    at_fault = {
        base_name(error.file) for error in errors if error.file and error.form is ErrorForm.DIAGNOSTIC
    }
    hits_source = _hits_source(hunk, errors)
    if rule := errors[0].rule:
        names_rule = any(part.lower() in changed.lower() for part in rule.split())
        if at_fault and not files & at_fault:
            return 4 * names_rule  # the linter's configuration
        if not (names_rule or hits_source or names) and _sources(errors) and len(shared) < 2:
            return 0
        asked_for = shared - words_of(" ".join(hunk.before))  # what the message names, and the hunk brings in
        return 4 * names_rule + 4 * hits_source + min(3, len(shared)) + min(4, len(asked_for)) + 1
    if at_fault:
        return 2 * bool(files & at_fault) + 2 * hits_source + 2 * names + bool(shared)
    return 2 * any(file in failure.output for file in files) + names + min(2, len(shared))
