"""Which of the changes between a failure and a pass bear on the error."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...model.events import Outcome
from ...model.records import Record
from ...text.shell import Step, steps_of
from .cues import ABSENT, SHELL
from .diffs import SUPPRESSION, Hunk, base_name, hunks_of, is_edit, is_probe, words_of
from .errors import Error, ErrorForm
from .purposes import changes_something, only_looks, purpose
from .runs import Execution
from .symptoms import is_the_tools

TIED = 2  # the score from which a change is known to bear on an error
UNKNOWN = -1  # a command of unknown effect, which counts only if nothing else happened
FEW = 2  # so few changes, with none tied, are the remedy for lack of another
LEGIBLE_LINES = 12  # of a file that was written whole; in more, the change cannot be made out

MANIFEST = re.compile(r"\.(?:json|toml|txt|mod|ya?ml|cfg|ini|xml|gradle|kts|\w*proj)$|\.env|\wfile$|config\.")
_PROSE = re.compile(r"\.(?:md|rst)$")
_SCRATCH = re.compile(r"(?:^|\s)(?:/private)?/(?:tmp|var/folders)/")
_SHUFFLES = re.compile(r"rm|mkdir|cp|mv|touch|cat|echo|printf|sed|perl|git|gh")
_PREPARES = frozenset(("source", ".", "venv"))
_ABOUT_LAYOUT = re.compile(r"format|fmt|prettier|indent|sort|too long|whitespace", re.IGNORECASE)
_ABOUT_THE_MACHINE = re.compile(rf"{ABSENT.pattern}|connect|refused|denied|in use|version", re.IGNORECASE)
_NAMES_A_RULE = re.compile(r"(?:nolint|noqa):|type: ignore\[")


@dataclass(frozen=True)
class Remedy:
    """A step that was run, or a hunk of an edit."""

    record: Record
    step: Step | None = None
    instead_of: Step | None = None
    hunk: Hunk | None = None

    @property
    def files(self) -> list[str]:
        return self.record.files if self.hunk else []

    @property
    def is_set_up(self) -> bool:
        return not self.hunk or any(map(MANIFEST.search, self.files))


def remedies_among(
    records: Sequence[Record], error: Error, failure: Execution, may_guess: bool
) -> list[Remedy]:
    """Returns the changes that bear on an error. With `may_guess`, being the only one is enough."""
    tried = {step.core for step in steps_of(failure.command)}
    ran = [each for each in records if each.command and each.outcome is Outcome.SUCCESS]
    steps = {step.core: (step, each) for each in ran for step in steps_of(each.command or "")}
    scores = {core: _command_bearing(steps[core][0], error, failure) for core in steps if core not in tried}
    commands = {core: Remedy(steps[core][1], steps[core][0]) for core in scores if scores[core] > 0}
    unknown = [Remedy(steps[core][1], steps[core][0]) for core in scores if scores[core] == UNKNOWN]
    supplies = [commands[core] for core in commands if core[0] != "cd"] or [*commands.values()][:1]

    hunks = hunks_among(records, error, failure)
    scored = sorted(((_bearing(hunk, error, failure), hunk) for hunk in hunks), key=lambda pair: -pair[0])
    best = scored[0][0] if scored else 0
    edits = [Remedy(hunk.edit, hunk=hunk) for score, hunk in scored if score * 4 > best * 3 or not best]

    if TIED in scores.values() and not (error.file and best > TIED + 1):
        tied = [commands[core] for core in commands if scores[core] == TIED or core[0] in _PREPARES]
        if sum(core[0] in ("mkdir", "cat", "echo", "printf") for core in commands) >= FEW:
            return []  # a scene is being set, and not a fault mended
        return tied + [each for each in edits if best >= TIED and each.is_set_up]
    if best >= TIED and error.form is not ErrorForm.POSITION:
        needs_a_command = all(each.is_set_up for each in edits) and len(supplies) <= FEW
        return edits[:FEW] + (supplies if needs_a_command else [])
    if not may_guess or error.rule:
        is_one_edit = len({each.record.id for each in edits}) == 1 and len(edits) <= FEW
        return edits if best and is_one_edit and error.file else []
    is_of_the_machine = _ABOUT_THE_MACHINE.search(error.message)
    if SHELL.match(error.line) and not is_of_the_machine:  # it was typed wrongly, so nothing was lacking
        return []
    if supplies and (not hunks or is_of_the_machine):
        return supplies if len(supplies) <= FEW else []
    if len(unknown) == 1 and not hunks:
        return unknown
    is_one_change = len({tuple(each.files) for each in edits}) == 1 and len(edits) <= FEW
    return edits if is_one_change and error.form is not ErrorForm.POSITION else []


def _command_bearing(step: Step, error: Error, failure: Execution) -> int:
    """Scores a command: `TIED` if the failure names it or its object, and 1 if it might supply something."""
    program, is_absent = step.name[0], bool(ABSENT.search(error.message))
    is_same_tool = any(each.name[0] == program for each in failure.steps)
    if program == "cd":
        return int(is_absent and not error.file and "".join(step.arguments)[:1].isalpha())
    if purpose(step) == "format" or "--fix" in step.words:
        is_its_own = is_same_tool and (error.form is ErrorForm.POSITION or "--fix" in step.words)
        is_of_layout = _ABOUT_LAYOUT.search(f"{error.rule} {error.message}")
        is_checked = not {purpose(each) for each in failure.steps} <= {"test", "build"}
        return TIED if "--check" not in step.words and is_checked and (is_its_own or is_of_layout) else 0
    is_advised = len(step.name) > 1 and " ".join(step.name) in f"{error.line}\n{error.block}"
    if is_advised and not any(step.name == each.name for each in failure.steps):
        return TIED * (not purpose(step) and not only_looks(step))
    changes = changes_something(step) or (purpose(step) == "build" and is_absent)
    if not (changes or purpose(step) or only_looks(step) or error.file) and program not in ("git", "gh"):
        return UNKNOWN * is_absent
    if program == "git":  # any other failure goes away with a checkout only since other code is then run
        changes = (
            is_same_tool and (changes or step.name[-1] in ("add", "commit"))
        ) or "submodule" in step.name
    if not changes or (_SCRATCH.search(str(step)) and not _SCRATCH.search(error.line)):
        return 0
    if error.file and not is_absent:  # only a command that rewrites the file mends what is wrong in it
        return TIED * (program in ("sed", "perl") and base_name(error.file) in str(step))
    names = [*error.wording.names.values(), *re.findall(r"\S*/\S*", error.message)]
    said = words_of((error.message if is_the_tools(error) else " ".join(names)).lower()) - {program}
    typed = words_of(" ".join((*step.core[1:], *step.redirects)).lower())
    if not purpose(step) and any(a == b or (len(a) > 3 and a in b) for a in said for b in typed):
        return TIED
    return int(is_same_tool or not _SHUFFLES.fullmatch(program))


def hunks_among(records: Sequence[Record], error: Error, failure: Execution) -> list[Hunk]:
    """Returns the edits' hunks without prose, comments, debug output and another finding's suppression."""
    own = (error.rule or error.code).split()
    return [
        hunk
        for edit in records
        if is_edit(edit) and not is_probe(edit)
        if not edit.files or any(not _PROSE.search(f) or base_name(f) in failure.output for f in edit.files)
        for hunk in hunks_of(edit)
        if len(hunk.lines) <= LEGIBLE_LINES or hunk.around or not error.file
        if not hunk.is_comment or re.search(r"comment|docstring", error.message)
        if SUPPRESSION.search(error.message)
        or not _NAMES_A_RULE.match(hunk.suppression)
        or any(part in hunk.suppression for part in own)
    ]


def _bearing(hunk: Hunk, error: Error, failure: Execution) -> int:
    """Scores how closely a hunk is tied to an error; 0 means not at all."""
    files, changed = {base_name(file) for file in hunk.edit.files}, " ".join(hunk.lines)
    is_located = bool(error.file) and error.form is ErrorForm.DIAGNOSTIC
    shown = error.block if is_located else failure.output
    in_file = base_name(error.file) in files if is_located else any(file in failure.output for file in files)
    was_shown = any(each in shown for each in _code(hunk.lines) if len(each) > (3 if is_located else 8))
    hits = 3 if was_shown else 2 * any(each in shown for each in _code(hunk.around) if len(each) > 8)
    names = {part for name in error.wording.names.values() for part in re.findall(r"\w+", name)[-1:]}
    before, after = hunk.words
    named = 3 if names & (before ^ after) else 1 if names & before else 0
    advised = min(2, len(words_of(f"{error.message} {error.block}") & (after - before) - names))
    silenced = 4 * any(part in changed.lower() for part in (error.rule or error.code).split())
    is_named = any(file in error.message or file.partition(".")[0] in names for file in files)
    if is_located and not in_file:  # a definition, a dependency or the linter's configuration
        return silenced + 2 * is_named + (0 if error.rule else named // 3 * TIED + (hits > 2) * TIED)
    is_set_up = not is_located and any(map(MANIFEST.search, hunk.edit.files))
    return (in_file or is_set_up) + in_file * hits + named + advised + silenced + 2 * is_named


def _code(lines: Sequence[str]) -> list[str]:
    return [line[1:].strip() for line in lines if line[0] != "+"]
