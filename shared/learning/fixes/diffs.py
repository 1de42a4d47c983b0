"""Reading an edit as hunks: its separate runs of changed lines."""

import re
from dataclasses import dataclass

from ...model.events import ObservationType, Outcome
from ...model.records import Record
from ...text.excerpt import one_line
from ...text.stop_words import STOP_WORDS

LINE_CHARS = 120
SHOWN_LINES = 6

_WORD = re.compile(r"[A-Za-z_]\w{2,}")
_COMMON = STOP_WORDS | {"err", "error", "nil", "return", "func", "string", "self", "def", "const", "test"}
_COMMENT = re.compile(r"[+-]\s*(?://[/!]?|#|--|[/(]?\*\*?) (?!noqa|type:|eslint|@ts-|rubocop|pylint)")
SUPPRESSION = re.compile(
    r"nolint|noqa|type: ignore|eslint-disable|@ts-(?:ignore|expect)|#\[allow|rubocop:dis"
)
_PRINTS = re.compile(
    r"\+\s*(?:echo|e?print(?:f|ln)?|puts|dbg|fmt\.Print\w*|t\.Logf?|console\.\w+|System\.out"
    r"|[\w.]*log(?:ger|ging)?\.\w+)\b"
)


@dataclass(frozen=True)
class Hunk:
    edit: Record
    lines: tuple[str, ...]  # each with its sign
    around: tuple[str, ...]  # the unchanged lines that touch it

    @property
    def words(self) -> tuple[set[str], set[str]]:
        """Returns the words of its lines, and of those around it, before the edit and after it."""
        lines = (*self.lines, *self.around)
        before, after = (" ".join(line for line in lines if line[0] != sign) for sign in "+-")
        return set(re.findall(r"\w+", before)), set(re.findall(r"\w+", after))

    @property
    def is_comment(self) -> bool:
        return bool(self.lines) and all(map(_COMMENT.match, self.lines))

    @property
    def suppression(self) -> str:
        """Returns the directives with which the hunk silences a linter, in lower case."""
        removed = " ".join(line for line in self.lines if line[0] == "-")
        found = (SUPPRESSION.search(line) for line in self.lines if line[0] == "+")
        directives = (each.string[each.start() :].strip() for each in found if each)
        return " ".join(each for each in directives if each not in removed).lower()

    def shown(self, words: set[str]) -> tuple[str, ...]:
        """Returns the few lines to show, near those that share most with `words`."""
        # A line on both sides was only moved or indented.
        signed = {line[0] + line[1:].strip() for line in self.lines}
        changed = [line for line in self.lines if not {sign + line[1:].strip() for sign in "+-"} <= signed]
        lines = changed or list(self.lines)
        if len(lines) > 2:
            lines = [line for line in lines if not _COMMENT.match(line)] or lines
        removed, added = ([line for line in lines if line[0] == sign] for sign in "-+")
        removed = _around_best(removed, words, max(2, SHOWN_LINES - len(added)))
        added = _around_best(added, words, SHOWN_LINES - len(removed))
        written = str if changed else repr  # a change of indentation must be visible
        return tuple(f"{line[0]} {one_line(written(line[1:]), LINE_CHARS)}" for line in removed + added)


def is_edit(record: Record) -> bool:
    return record.type == ObservationType.FILE_EDIT and record.outcome is Outcome.SUCCESS


def is_probe(edit: Record) -> bool:
    """Tells whether an edit only adds output, to see what goes wrong."""
    code = [line for hunk in hunks_of(edit) for line in hunk.lines if not _COMMENT.match(line)]
    prints = sum(bool(_PRINTS.match(line)) for line in code)
    return prints > 0 and prints * 3 >= len(code) and all(line[0] == "+" for line in code)


def hunks_of(edit: Record) -> list[Hunk]:
    """Returns an edit's hunks. A file that was written whole is one hunk, all new."""
    lines = [line for line in edit.text.splitlines()[1:] if line.strip() and line != "[…]"]
    if not all(line[0] in "+- @*" for line in lines) or not any(line[0] in "+-" for line in lines):
        return [Hunk(edit, tuple(f"+{line}" for line in lines if words_of(line) or "=" in line), ())]
    hunks, start = [], 0
    for at, line in enumerate([*lines, " "]):
        if line[0] not in "+-":
            if changed := tuple(each for each in lines[start:at] if any(map(str.isalnum, each))):
                hunks.append(Hunk(edit, changed, (*lines[max(0, start - 1) : start], line)))
            start = at + 1
    return hunks or [Hunk(edit, (), ())]


def words_of(text: str) -> set[str]:
    return {word for word in _WORD.findall(text) if word.lower() not in _COMMON}


def base_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def _around_best(lines: list[str], words: set[str], count: int) -> list[str]:
    best = max(range(len(lines)), key=lambda at: len(words & words_of(lines[at])), default=0)
    start = max(0, min(best, len(lines) - count))
    return lines[start : start + count]
