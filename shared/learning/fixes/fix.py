"""A fix, and the words in which it is remembered."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...model.records import Record
from ...text.excerpt import one_line
from ...text.shell import Step
from .comparison import difference
from .diffs import words_of
from .errors import Error
from .remedies import Remedy

TEXT_CHARS = 700
ERROR_CHARS = 200
COMMAND_CHARS = 130
TITLE_CHARS = 100
LISTED = 3

_LONG_PATH = re.compile(r"(?<![\w:/.])(?:\.\./|/)(?:[\w.@-]+/){3,}(?=[\w.@-]+/[\w.@-]+)")
_LONG_TEXT = re.compile(r"""(["']).{40,}["']$""", re.DOTALL)


@dataclass(frozen=True)
class Fix:
    failure: Record
    error: Error
    steps: list[Step]  # one of them failed
    remedies: list[Remedy]
    evidence: Record  # the pass
    signatures: list[str]
    worth: float

    @property
    def sources(self) -> list[Record]:
        records = (self.failure, *(each.record for each in self.remedies), self.evidence)
        return sorted({each.id: each for each in records}.values(), key=lambda record: record.time)

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(file for each in self.remedies for file in each.files))

    @property
    def triggers(self) -> tuple[str, ...]:
        return (f"bash:{self.steps[-1].stable}", *(f"path:{file}" for file in self.files[:LISTED]))

    @property
    def title(self) -> str:
        return one_line(f"Fix for: {_LONG_PATH.sub('…/', self.error.message)}", TITLE_CHARS)

    @property
    def text(self) -> str:
        rule = f" on the rule `{self.error.rule}`" if self.error.rule else ""
        opening = f"`{command_of(self.steps)}` failed{rule} with:\n> {quotation_of(self.error)}\nFixed by:"
        lines, room = [opening], TEXT_CHARS - len(opening) - len("\nIt then passed.")
        words = words_of(f"{self.error.message} {self.error.block}")
        for remedy in self.remedies[:LISTED]:
            diff = [f"    {line}" for line in remedy.hunk.shown(words)] if remedy.hunk else []
            heading = _heading(remedy, self.error)
            told = [line for line in (heading, *diff) if line not in lines]
            told = told if len(told) > 1 or not diff or heading in lines else []
            while len(lines) == 1 and len("\n".join(told)) >= room:  # only the first is cut to fit
                told.pop()
            if (chars := len("\n".join(told)) + 1) <= room:
                lines, room = lines + told, room - chars
        return "\n".join([*lines, "It then passed."])


def command_of(steps: Sequence[Step]) -> str:
    """Returns a step as it was typed, without long texts, or else the names of several."""
    if len(steps) > 1:
        return one_line("; ".join(dict.fromkeys(step.stable for step in steps)), COMMAND_CHARS)
    written = [
        redirect for redirect in steps[0].redirects if redirect.startswith(">") and "/dev/" not in redirect
    ]
    words = [*steps[0].prefixes, *steps[0].words, *written]
    if steps[0].name[0] not in ("sed", "perl"):  # their text is the remedy
        words = [_LONG_TEXT.sub(r"\1…\1", word) for word in words]
    return one_line(" ".join(words), COMMAND_CHARS)


def quotation_of(error: Error) -> str:
    return one_line(_LONG_PATH.sub("…/", error.line), ERROR_CHARS)


def _heading(remedy: Remedy, error: Error) -> str:
    if not remedy.step:
        return one_line(f"- editing {', '.join(remedy.files) or 'a file'}", COMMAND_CHARS)
    if not remedy.instead_of:
        return f"- running `{command_of([remedy.step])}`"
    told = difference(remedy.step, remedy.instead_of, error)
    return f"- instead running `{command_of([remedy.step])}`" + (f" ({told})" if told else "")
