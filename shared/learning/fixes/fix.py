"""A fix, and the words in which it is remembered."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...model.records import Record
from ...text.excerpt import one_line
from ...text.shell import Step
from .errors import Error
from .remedies import Remedy

TEXT_CHARS = 700
ERROR_CHARS = 190
COMMAND_CHARS = 110
TITLE_CHARS = 100
MAX_SIGNATURES = 12
MAX_FILES = 6

_LONG_PATH = re.compile(r"(?<![\w:/.])(?:\.\./|/)(?:[\w.@-]+/){3,}(?=[\w.@-]+/[\w.@-]+)")


@dataclass(frozen=True)
class Fix:
    signatures: tuple[str, ...]
    failure: Record
    changes: tuple[Record, ...]
    evidence: Record  # the pass
    text: str
    title: str
    files: tuple[str, ...]
    triggers: tuple[str, ...]  # "bash:TEXT" and "path:TEXT"


def describe(
    errors: Sequence[Error], step: Step, failure: Record, remedies: Sequence[Remedy], evidence: Record
) -> Fix:
    lines = list(dict.fromkeys(error.line for error in errors))[:2]
    quoted = [one_line(_LONG_PATH.sub("…/", line), ERROR_CHARS) for line in lines]
    if sum(map(len, quoted)) > ERROR_CHARS * 4 // 3:
        del quoted[1:]
    command = one_line(str(step), COMMAND_CHARS)
    rule = f" on the rule `{errors[0].rule}`" if errors[0].rule else ""
    opening = "\n".join([f"`{command}` failed{rule} with:", *(f"> {line}" for line in quoted), "Fixed by:"])
    closing = "It then passed."
    changed = _listed(remedies, TEXT_CHARS - len(opening) - len(closing) - 2)
    files = tuple(dict.fromkeys(file for remedy in remedies for file in remedy.files))[:MAX_FILES]
    marks = dict.fromkeys(mark for error in errors for mark in error.signatures())
    changes = {remedy.record.id: remedy.record for remedy in remedies}
    return Fix(
        signatures=tuple(marks)[:MAX_SIGNATURES],
        failure=failure,
        changes=tuple(sorted(changes.values(), key=lambda record: record.time)),
        evidence=evidence,
        text=f"{opening}\n{changed}\n{closing}",
        title=one_line(f"Fix for: {_LONG_PATH.sub('…/', errors[0].message)}", TITLE_CHARS),
        files=files,
        triggers=(f"bash:{step.stable}", *(f"path:{file}" for file in files[:3])),
    )


def _listed(remedies: Sequence[Remedy], room: int) -> str:
    """Lists as many remedies as fit in `room` characters, each with its share of diff lines."""
    headings = list(dict.fromkeys(remedy.heading for remedy in remedies))
    shown = headings[:3]
    while len(shown) > 1 and sum(map(len, shown)) > room // 2:
        shown.pop()
    rest = [f"- and {len(headings) - len(shown)} more"] if len(headings) > len(shown) else []
    room -= sum(len(line) + 3 for line in (*shown, *rest))
    lines = []
    for heading in shown:
        lines.append(f"- {heading}")
        diff = dict.fromkeys(line for each in remedies if each.heading == heading for line in each.diff)
        for line in list(diff)[: 8 if len(shown) == 1 else 4]:
            if len(line) + 5 > room:
                break
            room -= len(line) + 5
            lines.append(f"    {line}")
    return "\n".join([*lines, *rest])
