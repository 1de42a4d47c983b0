"""Reading a shell command line: its pipelines as they are typed, and the steps that they run.

The scrubber has a tokenizer of its own, because it needs the position and the quoting of every word.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

WHOLE_PROJECT = (".", "./...")

_HEREDOC = re.compile(r"""<<-?\s*['"]?(\w+)['"]?([^\n]*)\n.*?(?:\n\s*\1\b|\Z)""", re.DOTALL)
_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)|(?P<redirect>(?:\d|&)?>>?(?:&\d|[ \t]*[^\s;&|)]+)|<+[ \t]*[^\s;&|)]*)"""
    r"""|(?P<operator>&&|\|\||\|&?|[;&\n()])"""
    r"""|(?P<word>(?:'[^']*'|"(?:[^"\\]|\\.)*"|\$\([^()]*\)|\\.|[^\s;&|()<>])+)""",
    re.DOTALL,
)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_SHELL_WRAPPER = re.compile(r"""(?:\S*/)?(?:ba|z)?sh -l?c (['"])(.*)\1$""", re.DOTALL)
_KEYWORDS = frozenset(("do", "then", "else", "if", "!", "{", "}", "time", "command", "exec", "nohup", "env"))
_LAUNCHER = re.compile(
    r"(?:sudo|npx|bunx|uvx|xargs|(?:uv|poetry|pipenv|pdm|hatch) run|(?:bundle|pnpm|npm|mise) exec(?: --)?"
    r"|(?:\S*/)?python[\d.]* -m) (?=[^-])"
)
_STABLE_WORD = re.compile(r"[a-zA-Z][a-zA-Z:_-]*(?:\d[a-z]{1,2}\b[a-z:_-]*)?")
_SCRIPT = re.compile(r"[\w./-]+\.(?:py|sh|[cm]?[jt]s|rb)")
_INTERPRETER = re.compile(r"python[\d.]*|node|bash|sh|ruby|tsx")
WITH_SUBCOMMANDS = frozenset(
    """alembic apt apt-get biome brew bun bundle cargo composer deno docker dotnet flutter gh git go
    golangci-lint gradle gradlew helm hg jj just kubectl make mise mix mvn mvnw next npm pip pip3 pnpm
    poetry prisma rails rake ruff sl svn swift task terraform tox uv vite yarn""".split()  # noqa: SIM905
)
_GROUPS = frozenset(("run", "mod", "compose", "pr", "issue", "release", "migrate", "db", "tool", "workflow"))
_OPTIONS_WITH_VALUE = frozenset(("-C", "-R", "-c", "-f", "--prefix", "--filter", "--cwd", "--dir"))


@dataclass(frozen=True, kw_only=True)
class Pipeline:
    """One command, or several that are joined by `|`."""

    commands: list[list[str]]  # the words of each, with their quotes
    redirects: tuple[str, ...]
    operator: str  # what follows it: `&&`, `||`, `;`, `&` or a line end


@dataclass(frozen=True)
class Step:
    """What a pipeline runs, which is its first command."""

    words: tuple[str, ...]  # as typed, without variables and redirections
    variables: tuple[str, ...]
    redirects: tuple[str, ...]
    filters: tuple[str, ...]  # the later commands of the pipeline
    masked: bool  # its exit status is not that of the command line

    @property
    def launcher(self) -> str:
        """Returns the words that only start the program, such as `sudo` or `uv run`."""
        match = _LAUNCHER.match(" ".join(self.words))
        return match[0].strip() if match else ""

    @property
    def core(self) -> tuple[str, ...]:
        """Returns the program's own name and its arguments, without launcher or folder."""
        program, *arguments = self.words[len(self.launcher.split()) :]
        return (program.rpartition("/")[2], *arguments)

    @property
    def name(self) -> tuple[str, ...]:
        """Returns the program with its subcommand, task or script."""
        program, *arguments = self.core
        plain = [
            word
            for before, word in zip(self.core, arguments, strict=False)
            if not word.startswith("-") and before not in _OPTIONS_WITH_VALUE
        ]
        if _INTERPRETER.fullmatch(program) and plain and _SCRIPT.fullmatch(plain[0]):
            return (program, plain[0], *filter(_STABLE_WORD.fullmatch, plain[1:2]))
        if program not in WITH_SUBCOMMANDS and not self.words[0].startswith("./"):
            return (program,)
        depth = 2 if plain and plain[0] in _GROUPS else 1
        return (program, *takewhile(_STABLE_WORD.fullmatch, plain[:depth]))

    @property
    def arguments(self) -> tuple[str, ...]:
        rest = list(self.core)
        for word in self.name:
            rest.remove(word)
        return tuple(word for word in rest if word != "--")

    @property
    def stable(self) -> str:
        """Returns what can be typed again: the command without the arguments that vary between runs."""
        typed = self.words[len(self.launcher.split())]
        program = self.name[0] if typed.startswith(("/", "~", "$")) else typed
        return " ".join(filter(None, (self.launcher, program, *self.name[1:])))

    @property
    def usual(self) -> str:
        """Returns the stable form, with the argument that means the whole project if it was given."""
        return " ".join((self.stable, *(word for word in self.arguments if word in WHOLE_PROJECT)))

    def __str__(self) -> str:
        return " ".join((*self.variables, *self.words))


def pipelines_of(command: str) -> list[Pipeline]:
    """Returns the pipelines in order, without comments, brackets and the text of here-documents."""
    command = _HEREDOC.sub(r"<<\1\2", command).replace("\\\n", " ").strip()
    pipelines = []
    commands: list[list[str]] = [[]]
    redirects: list[str] = []
    for token in _TOKEN.finditer(f"{command}\n"):
        operator = token["operator"]
        if token["word"]:
            commands[-1].append(token["word"])
        elif token["redirect"]:
            redirects.append(token["redirect"])
        elif operator in ("|", "|&"):
            commands.append([])
        elif operator and operator not in "()" and commands[-1]:
            pipelines.append(Pipeline(commands=commands, redirects=tuple(redirects), operator=operator))
            commands, redirects = [[]], []
    return pipelines


@lru_cache(maxsize=512)
def steps_of(command: str) -> tuple[Step, ...]:
    """Returns the steps in order. Of `sh -c SCRIPT` they are those of the script."""
    if wrapped := _SHELL_WRAPPER.match(command.strip()):
        command = wrapped[2]
    steps, masked = [], False
    for at, pipeline in enumerate(reversed(pipelines_of(command))):
        masked = masked or pipeline.operator == "&" or (at > 0 and pipeline.operator != "&&")
        words, variables = _without_prefixes(pipeline.commands[0])
        filters = tuple(" ".join(later) for later in pipeline.commands[1:])
        if words:
            steps.append(Step(words, variables, pipeline.redirects, filters, masked=masked or bool(filters)))
    return tuple(reversed(steps))


def _without_prefixes(words: list[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    at, variables = 0, []
    while at < len(words):
        if _ASSIGNMENT.match(words[at]):
            variables.append(words[at])
        elif words[at] == "timeout":
            at += 1
        elif words[at] not in _KEYWORDS:
            break
        at += 1
    return tuple(words[at:]), tuple(variables)
