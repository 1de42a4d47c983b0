"""Works out whether a shell command prints or writes a secret file."""

from collections.abc import Iterator
from enum import Enum, auto

from ..spans import Span, Text, regex
from ..syntax.shell import MAX_NESTING, SHELLS, SILENT, Word, pipelines_of
from ..syntax.values import is_literal
from ..words.identifiers import word_set
from .secret_files import SECRET_FILE, contents_between, is_secret_file, says_it_is_secret

PRINTERS = word_set(
    "base64 bat batcat cat cut diff gc get-content head hexdump less more nl od paste sdiff show sort "
    "strings tac tail tee tr type uniq xxd"
)
# Their first operand is a pattern or a program, never a file.
FILTERS = word_set("ack ag awk egrep fgrep gawk grep jq rg sed select-string yq")


class Exposure(Enum):
    NONE = auto()
    MIXED = auto()  # other commands write to the same output
    WHOLE = auto()


def exposure(command: str, nesting: int = MAX_NESTING) -> Exposure:
    """Returns how much of the command's output comes from a secret file."""
    pipelines = [[word.text for word in pipeline.words] for pipeline in pipelines_of(command)]
    sourced = any(words[0] in (".", "source") and any(map(is_secret_file, words[1:2])) for words in pipelines)
    found = {_exposure(words, nesting, sourced) for words in pipelines if words[0] not in SILENT}
    if len(found) > 1:
        return Exposure.MIXED
    return found.pop() if found else Exposure.NONE


def _exposure(words: list[str], nesting: int, sourced: bool) -> Exposure:
    if sourced and (words[0] in ("env", "printenv") or (words[0] == "echo" and "$" in "".join(words))):
        return Exposure.MIXED
    printing = pattern_due = in_shell = False
    # These are given folders and subcommands' operands as well as files.
    searches = not {"ack", "ag", "rg", "show", "diff", "type", "-r", "-rn", "-R"}.isdisjoint(words)
    for previous, word in zip(["", *words], words, strict=False):
        program = word.rpartition("/")[2].lower()
        if word == "|":
            printing = pattern_due = False
        elif in_shell and nesting and " " in word and (inner := exposure(word, nesting - 1)) != Exposure.NONE:
            return inner
        elif not printing:
            printing, pattern_due = program in PRINTERS or program in FILTERS, program in FILTERS
            in_shell = in_shell or program in SHELLS
            if (previous == "<" or "xargs" in words[-8:] or "-exec" in words[-8:]) and is_secret_file(word):
                return Exposure.MIXED
        elif word.startswith("--exclude") or previous in (">", ">>", "--exclude"):
            continue
        elif pattern_due and not word.startswith("-"):
            pattern_due = False
        elif says_it_is_secret(word.rpartition(":")[2].rpartition("=")[2], may_be_folder=searches):
            return Exposure.WHOLE
    return Exposure.NONE


def find_written_contents(text: Text, nesting: int = MAX_NESTING) -> Iterator[Span]:
    """Finds what a command line puts into a secret file by heredoc, echo, printf or sed."""
    if not regex(r">|tee |sed ").search(text.raw):
        return
    for words, heredocs, _ in pipelines_of(text.raw):
        names = [word.text for word in words]
        if nesting and SHELLS.intersection(names):
            for script in (word for word in words if ">" in word.text and " " in word.text):
                inner = find_written_contents(Text(script.text), nesting - 1)
                yield from (span.moved(script.start) for span in inner)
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
                    if not found[1].startswith((".*", "[", "\\(", "$", "\\$")):
                        yield Span(*found.span(1), SECRET_FILE)


def _echoed(text: str, word: Word) -> Iterator[Span]:
    for line in regex(r"(?:[^\\]|\\(?!n))++|\\n").finditer(text, word.start, word.end):
        if line[0] != "\\n":
            yield from contents_between(text, *line.span())


def _writes_secret_file(words: list[str]) -> bool:
    in_place = "tee" in words or ("sed" in words and any(word.startswith("-i") for word in words))
    pairs = zip(["", *words], words, strict=False)
    return any((in_place or previous in (">", ">>")) and says_it_is_secret(word) for previous, word in pairs)
