"""Splits a shell command into its pipelines and their words."""

from functools import lru_cache
from typing import NamedTuple

from ..spans import regex
from ..words.identifiers import word_set

SHELLS = word_set("bash dash eval fish powershell pwsh sh ssh su zsh")
SILENT = word_set(". [ [[ cd chmod cp do done export fi mkdir mv rm set sleep source test touch true")
MAX_NESTING = 2  # `ssh host "sh -c 'cat .env'"`
_MOST_WORDS = 80  # that are read of one stage of a pipeline

_TOKEN = (
    r"""<<-?[ \t]*+["']?(?P<heredoc>\w++)["']?|(?P<end>&&|\|\||[;\n()`])|\\\n|<<<|\d?>>?(?:&\d)?|[|<&]"""
    r"""|(?:[^\s"'`;|&<>()\\]++|"(?:[^"\\]++|\\[\s\S])*+"?|'[^']*+'?|\\.)++"""
)


class Word(NamedTuple):
    text: str  # without its quotes
    start: int
    end: int


class PlacedPipeline(NamedTuple):
    """A pipeline whose words and here-documents keep their offsets in the command line."""

    words: list[Word]
    heredocs: list[tuple[int, int]]
    captured: bool  # it is inside `$(...)` or backticks, so that its output is not printed

    def stages(self) -> list[list[Word]]:
        stages: list[list[Word]] = [[]]
        for word in self.words:
            if word.text == "|":
                stages.append([])
            else:
                stages[-1].append(word)
        return [stage[:_MOST_WORDS] for stage in stages if stage]


@lru_cache(maxsize=4)  # several rules read one command
def pipelines_of(command: str) -> list[PlacedPipeline]:
    pipelines = [PlacedPipeline([], [], captured=False)]
    pending: list[tuple[str, PlacedPipeline]] = []
    capturing = [False]  # one entry for each open bracket
    in_backticks = False
    position = 0
    while token := regex(_TOKEN).search(command, position):
        position = token.end()
        if token["heredoc"]:
            pending.append((token["heredoc"], pipelines[-1]))
        elif token["end"]:
            if token[0] == "(":
                capturing.append(capturing[-1] or command.endswith("$(", 0, position))
            elif token[0] == ")" and len(capturing) > 1:
                capturing.pop()
            elif token[0] == "`":
                in_backticks = not in_backticks
            pipelines.append(PlacedPipeline([], [], capturing[-1] or in_backticks))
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
            pipelines[-1].words.append(Word(command[start:end], start, end))
    return [pipeline for pipeline in pipelines if pipeline.words]


def _heredoc_end(command: str, start: int, delimiter: str) -> tuple[int, int]:
    for line in regex(r"^[ \t]*+(\w++)\r?$").finditer(command, start):
        if line[1] == delimiter:
            return line.span()
    return len(command), len(command)
