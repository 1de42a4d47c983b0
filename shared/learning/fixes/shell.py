"""A command line as the steps that it runs."""

import re
from dataclasses import dataclass
from functools import lru_cache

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
_ONE_SUBCOMMAND = frozenset(
    """alembic apt apt-get brew bundle cargo dotnet flutter git go golangci-lint gradle gradlew helm just
    kubectl make mix mvn mvnw pip pip3 rails rake ruff swift task terraform biome next vite tox""".split()  # noqa: SIM905
)
_RUNS_SCRIPTS = frozenset(("npm", "pnpm", "yarn", "bun", "deno", "mise", "composer", "uv", "poetry"))
_TWO_SUBCOMMANDS = frozenset(("gh", "docker", "prisma"))
_GROUPS = frozenset(("run", "mod", "compose", "pr", "issue", "release", "migrate", "db", "tool", "workflow"))
_OPTIONS_WITH_VALUE = frozenset(("-C", "-c", "-f", "--prefix", "--filter", "--cwd", "--dir"))


@dataclass(frozen=True)
class Step:
    """The first command of a pipeline."""

    words: tuple[str, ...]  # as typed, without variables and redirections
    variables: tuple[str, ...] = ()
    redirects: tuple[str, ...] = ()
    filters: tuple[str, ...] = ()  # the later commands of the pipeline
    masked: bool = False  # its exit status is not that of the command line

    @property
    def launcher(self) -> str:
        match = _LAUNCHER.match(" ".join(self.words))
        return match[0].strip() if match else ""

    @property
    def core(self) -> tuple[str, ...]:
        """The program's own name and its arguments."""
        program, *arguments = self.words[len(self.launcher.split()) :]
        return (program.rpartition("/")[2], *arguments)

    @property
    def name(self) -> tuple[str, ...]:
        """The program with its subcommand, task or script."""
        program, *arguments = self.core
        plain = [
            word
            for before, word in zip(self.core, arguments, strict=False)
            if not word.startswith("-") and before not in _OPTIONS_WITH_VALUE
        ]
        depth = 0
        if _INTERPRETER.fullmatch(program) and plain and _SCRIPT.fullmatch(plain[0]):
            return (program, plain[0], *(word for word in plain[1:2] if _STABLE_WORD.fullmatch(word)))
        if program in _ONE_SUBCOMMAND | _RUNS_SCRIPTS | _TWO_SUBCOMMANDS or self.words[0].startswith("./"):
            depth = 2 if plain and plain[0] in _GROUPS else 1
        name = [program]
        for word in plain[:depth]:
            if not _STABLE_WORD.fullmatch(word):
                break
            name.append(word)
        return tuple(name)

    @property
    def arguments(self) -> tuple[str, ...]:
        rest = list(self.core)
        for word in self.name:
            rest.remove(word)
        return tuple(word for word in rest if word != "--")

    @property
    def stable(self) -> str:
        """What can be typed again, without the arguments that vary from one run to the next."""
        typed = self.words[len(self.launcher.split())]
        program = self.name[0] if typed.startswith(("/", "~", "$")) else typed
        return " ".join(filter(None, (self.launcher, program, *self.name[1:])))

    @property
    def usual(self) -> str:
        """The stable form, with the argument that means the whole project."""
        return " ".join((self.stable, *(word for word in self.arguments if word in WHOLE_PROJECT)))

    def __str__(self) -> str:
        return " ".join((*self.variables, *self.words))


@lru_cache(maxsize=512)
def steps_of(command: str) -> tuple[Step, ...]:
    if wrapped := _SHELL_WRAPPER.match(command.strip()):
        command = wrapped[2]
    command = _HEREDOC.sub(r"<<\1\2", command).replace("\\\n", " ").strip()
    pipelines: list[tuple[list[list[str]], list[str], str]] = []
    stages: list[list[str]] = [[]]
    redirects: list[str] = []
    for token in _TOKEN.finditer(f"{command}\n"):
        if token["word"]:
            stages[-1].append(token["word"])
        elif token["redirect"]:
            redirects.append(token["redirect"])
        elif token["operator"] in ("|", "|&"):
            stages.append([])
        elif token["operator"] and token["operator"] not in "()" and stages[-1]:
            pipelines.append((stages, redirects, token["operator"]))
            stages, redirects = [[]], []
    steps, masked = [], False
    for at, (stages, redirects, operator) in enumerate(reversed(pipelines)):
        masked = masked or operator == "&" or (at > 0 and operator != "&&")
        words, variables = _without_prefixes(stages[0])
        if words:
            filters = tuple(" ".join(stage) for stage in stages[1:])
            steps.append(Step(words, variables, tuple(redirects), filters, masked or bool(filters)))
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
