"""Works out whether a shell command prints or writes a secret file."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from .secret_files import KIND, contents_between, is_secret_file
from .spans import Span, Text, regex
from .values import is_literal
from .words import word_set

_TOKEN = (
    r"""<<-?[ \t]*+["']?(?P<heredoc>\w++)["']?|(?P<end>&&|\|\||[;\n()`])|\\\n|<<<|\d?>>?(?:&\d)?|[|<&]"""
    r"""|(?:[^\s"'`;|&<>()\\]++|"(?:[^"\\]++|\\[\s\S])*+"?|'[^']*+'?|\\.)++"""
)
_PRINTERS = word_set(
    "base64 bat batcat cat cut diff gc get-content head hexdump less more nl od paste sdiff show sort "
    "strings tac tail tee tr type uniq xxd"
)
# Their first operand is a pattern or a program, never a file.
_FILTERS = word_set("ack ag awk egrep fgrep gawk grep jq rg sed select-string yq")
_SHELLS = word_set("bash dash eval sh ssh su zsh")
_SILENT = word_set(". [ [[ cd chmod cp do done export fi mkdir mv rm set source test touch true")
_MAX_NESTING = 2  # `ssh host "sh -c 'cat .env'"`


class Exposure(Enum):
    NONE = auto()
    MIXED = auto()  # other commands write to the same output
    WHOLE = auto()


class _Word(NamedTuple):
    text: str  # without its quotes
    start: int
    end: int


class _Pipeline(NamedTuple):
    words: list[_Word]
    heredocs: list[tuple[int, int]]


def exposure(command: str, nesting: int = _MAX_NESTING) -> Exposure:
    """How much of the command's output comes from a secret file."""
    pipelines = [[word.text for word in pipeline.words] for pipeline in _pipelines(command)]
    sourced = any(words[0] in (".", "source") and any(map(is_secret_file, words[1:2])) for words in pipelines)
    found = {_exposure(words, nesting, sourced) for words in pipelines if words[0] not in _SILENT}
    if len(found) > 1:
        return Exposure.MIXED
    return found.pop() if found else Exposure.NONE


def _exposure(words: list[str], nesting: int, sourced: bool) -> Exposure:
    if sourced and (words[0] in ("env", "printenv") or (words[0] == "echo" and "$" in "".join(words))):
        return Exposure.MIXED
    printing = pattern_due = in_shell = False
    for previous, word in zip(["", *words], words, strict=False):
        program = word.rpartition("/")[2].lower()
        if word == "|":
            printing = pattern_due = False
        elif in_shell and nesting and " " in word and (inner := exposure(word, nesting - 1)) != Exposure.NONE:
            return inner
        elif not printing:
            printing, pattern_due = program in _PRINTERS or program in _FILTERS, program in _FILTERS
            in_shell = in_shell or program in _SHELLS
            if is_secret_file(word) and (previous == "<" or "xargs" in words[-8:] or "-exec" in words[-8:]):
                return Exposure.MIXED
        elif word.startswith("--exclude") or previous in (">", ">>", "--exclude"):
            continue
        elif pattern_due and not word.startswith("-"):
            pattern_due = False
        elif is_secret_file(word.rpartition(":")[2].rpartition("=")[2]):
            return Exposure.WHOLE
    return Exposure.NONE


def find_written_contents(text: Text, nesting: int = _MAX_NESTING) -> Iterator[Span]:
    """What a command line puts into a secret file by heredoc, echo, printf or sed."""
    for words, heredocs in _pipelines(text.raw):
        names = [word.text for word in words]
        if nesting and _SHELLS.intersection(names):
            for script in (word for word in words if ">" in word.text and " " in word.text):
                inner = find_written_contents(Text.of(script.text), nesting - 1)
                yield from (Span(script.start + start, script.start + end, KIND) for start, end, _ in inner)
        if not _writes_secret_file(names):
            continue
        for start, end in heredocs:
            yield from contents_between(text.raw, start, end)
        echoing = False
        for word in words:
            if word.text in ("echo", "printf", "<<<", "|", "<") or regex(r"\d?>").match(word.text):
                echoing = word.text in ("echo", "printf", "<<<")
            elif echoing and not regex(r"-[neE]+$").match(word.text) and is_literal(word.text):
                yield from _echoed(text.raw, word)
            elif "sed" in names[:2]:
                for found in regex(r"\w=([^\s/|#]++)").finditer(text.raw, word.start, word.end):
                    if not found[1].startswith((".*", "[", "\\(")):
                        yield Span(*found.span(1), KIND)


def _echoed(text: str, word: _Word) -> Iterator[Span]:
    for line in regex(r"(?:[^\\]|\\(?!n))++|\\n").finditer(text, word.start, word.end):
        if line[0] != "\\n":
            yield from contents_between(text, *line.span())


def _writes_secret_file(words: list[str]) -> bool:
    in_place = "tee" in words or ("sed" in words and any(word.startswith("-i") for word in words))
    pairs = zip(["", *words], words, strict=False)
    return any((in_place or previous in (">", ">>")) and is_secret_file(word) for previous, word in pairs)


def _pipelines(command: str) -> list[_Pipeline]:
    pipelines = [_Pipeline([], [])]
    pending: list[tuple[str, _Pipeline]] = []
    position = 0
    while token := regex(_TOKEN).search(command, position):
        position = token.end()
        if token["heredoc"]:
            pending.append((token["heredoc"], pipelines[-1]))
        elif token["end"]:
            pipelines.append(_Pipeline([], []))
            if token[0] == "\n":
                for delimiter, owner in pending:
                    end, after = _heredoc_end(command, position, delimiter)
                    owner.heredocs.append((position, end))
                    position = after
                pending.clear()
        elif token[0] != "\\\n":
            start, end = token.span()
            if token[0][0] in "\"'" and len(token[0]) > 1 and token[0][-1] == token[0][0]:
                start, end = start + 1, end - 1
            pipelines[-1].words.append(_Word(command[start:end], start, end))
    return [pipeline for pipeline in pipelines if pipeline.words]


def _heredoc_end(command: str, start: int, delimiter: str) -> tuple[int, int]:
    for line in regex(r"^[ \t]*+(\w++)\r?$").finditer(command, start):
        if line[1] == delimiter:
            return line.span()
    return len(command), len(command)
