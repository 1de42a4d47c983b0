"""The files, symbols, commands, packages and errors that a text mentions: the graph's nodes."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from ..model.events import ObservationType, Outcome
from ..model.records import Record
from .shell import steps_of

PER_KIND = 8
_SCANNED_CHARS = 3_000

_SYMBOL = re.compile(
    r"\b(?:[A-Za-z][a-z0-9]+[A-Z][a-z]\w*|[a-z][a-z0-9]+_[a-z]\w+)\b(?![/-]|\.\w{1,4}\b(?!\())"
)
_ERROR = re.compile(
    r"\b(?:[A-Z]\w{2,40}(?:Error|Exception)|E[A-Z]{4,12}|(?:E|TS|CS|ERR_)[A-Z_]*\d{3,5}|SIG[A-Z]{3,4})\b"
)
_ERRNO_START = re.compile(
    r"E(?:NO|ACCES|ADDR|CONN|EXIST|ISDIR|PERM|PIPE|TIMED|BUSY|MFILE|INVAL|AGAIN|HOST|RESOLVE)"
)
_INSTALL = re.compile(
    r"\b(?:pip3?|uv|poetry|npm|pnpm|yarn|bun|cargo|go|gem|brew|apt|apt-get|composer) "
    r"(?:install|add|get|i|require|remove|uninstall) ([^\n;&|>`]{1,200})"
)
_PACKAGE = re.compile(r"@?[A-Za-z][\w./-]*")
_CODE_SPAN = re.compile(r"`([^`\n]{3,200})`")
_PROGRAM = re.compile(r"[a-z][\w-]*")
_SUBCOMMAND = re.compile(r"[a-z][\w:-]*")
_PLUMBING = frozenset(
    "cd echo ls cat export for done fi sleep true mkdir rm cp mv pwd head tail".split()  # noqa: SIM905
)
_SUBCOMMANDED = frozenset(
    "git go npm pnpm yarn bun cargo docker kubectl gh make mise uv pip poetry just".split()  # noqa: SIM905
)


def file_entity(path: str) -> str:
    """Names a file by its last component, which is how people and tools most often name one."""
    return "file:" + path.replace("\\", "/").rstrip("/").rpartition("/")[2].lower()


def entities_of(record: Record) -> set[str]:
    """Returns the entities that a record mentions.

    Of a read or a search only the request counts, since what it returned is the repository's own text.
    """
    first_line = record.text.partition("\n")[0]
    if record.type in (ObservationType.FILE_READ, ObservationType.SEARCH):
        return entities_in(first_line, record.files)
    if record.type != ObservationType.COMMAND:
        return entities_in(record.text, record.files)
    text = record.text if record.outcome is Outcome.FAILURE else first_line
    return entities_in(text, record.files) | _some("command", _commands(record.command or ""))


def entities_in(text: str, files: Iterable[str]) -> set[str]:
    text = text[:_SCANNED_CHARS]
    errors = [name for name in _ERROR.findall(text) if not _is_plain_word(name)]
    spans = [span for span in _CODE_SPAN.findall(text) if span.partition(" ")[0] in _SUBCOMMANDED]
    return (
        set(map(file_entity, files))
        | _some("error", errors)
        | _some("symbol", (name.replace("_", "") for name in _SYMBOL.findall(text) if name not in errors))
        | _some("package", _packages(text))
        | _some("command", (command for span in spans for command in _commands(span)))
    )


def symbols_in(text: str) -> list[str]:
    """Returns the first few distinct camelCase and snake_case names in a text, as they are spelled."""
    return list(dict.fromkeys(_SYMBOL.findall(text[:_SCANNED_CHARS])))[:PER_KIND]


def _is_plain_word(name: str) -> bool:
    return name.isalpha() and name.isupper() and name[0] == "E" and not _ERRNO_START.match(name)


def _packages(text: str) -> Iterator[str]:
    for arguments in _INSTALL.findall(text):
        words = arguments.split()
        for before, word in zip(["", *words], words, strict=False):
            if before not in ("-r", "-c", "-e") and (name := _PACKAGE.match(word)):
                yield name[0]


def _commands(line: str) -> Iterator[str]:
    """Yields each program that a command line runs, with its subcommand: `git rebase`, `npm run build`."""
    for step in steps_of(line):
        program, *arguments = step.words[1:] if step.launcher == "sudo" else step.words
        words = list(takewhile(_SUBCOMMAND.fullmatch, arguments)) if program in _SUBCOMMANDED else []
        if _PROGRAM.fullmatch(program) and program not in _PLUMBING:
            yield " ".join([program, *words[: 2 if words[:1] == ["run"] else 1]])


def _some(kind: str, names: Iterable[str]) -> set[str]:
    return {f"{kind}:{name}" for name in list(dict.fromkeys(name.lower()[:100] for name in names))[:PER_KIND]}
