"""Reading a shell command line: its pipelines as they are typed, and the steps that they run.

The scrubber has a tokenizer of its own, because it needs the position and the quoting of every word.
"""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import dropwhile, takewhile

WHOLE_PROJECT = (".", "./...")

_HEREDOC = re.compile(r"""<<-?\s*['"]?(\w+)['"]?([^\n]*)\n.*?(?:\n\s*\1\b|\Z)""", re.DOTALL)
_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)|(?P<redirect>(?:\d|&)?>>?(?:&\d|[ \t]*[^\s;&|)]+)|<+[ \t]*[^\s;&|)]*)"""
    r"""|(?P<operator>&&|\|\||\|&?|[;&\n()])"""
    r"""|(?P<word>(?:'[^']*'|"(?:[^"\\]|\\.)*"|\$\((?:'[^']*'|"[^"]*"|[^()'"])*\)|\\.|[^\s;&|()<>])+)""",
    re.DOTALL,
)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_SHELL = re.compile(r"(?:ba|z|da)?sh")
_QUOTED_SCRIPT = re.compile(r"""-[a-z]*c (?:'(.*)'|"(.*)")$""", re.DOTALL)
_KEYWORDS = frozenset(("do", "then", "else", "elif", "if", "while", "until", "!", "{", "}"))
# Programs that start another, each with those of its options that take a value.
# A wrapper changes nothing about what is run. A launcher chooses its user, environment or version.
_WRAPPERS = {
    "env": "-u -C --unset --chdir",
    "nice": "-n",
    "stdbuf": "-i -o -e",
    "time": "-f -o",
    **dict.fromkeys(("timeout", "gtimeout"), "-k -s --kill-after --signal"),
    **dict.fromkeys(("caffeinate", "command", "exec", "nohup", "setsid"), ""),
}
_LAUNCHERS = {
    "sudo": "-u -g",
    "xargs": "-I -L -P -d -n",
    "python -m": "",
    "direnv exec": "",
    "rustup run": "",
    **dict.fromkeys(("npx", "bunx", "npm exec", "pnpm dlx", "pnpm exec", "yarn dlx"), "-p --package"),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), "-n -p --name --prefix --cwd"),
    **dict.fromkeys(
        ("uv run", "uvx"),
        "-p --directory --env-file --extra --from --group --package --project --python --with",
    ),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "bundle exec"), ""),
    **dict.fromkeys(("mise exec", "mise x"), "-C -E"),
}
_WITH_AN_OPERAND = ("timeout", "gtimeout", "direnv exec", "rustup run")  # before the program
_PYTHON = re.compile(r"python[\d.]*")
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

    prefixes: tuple[str, ...]  # the variables and wrappers before it, such as `CI=1 timeout 30`
    words: tuple[str, ...]  # as typed, without prefixes and redirections
    program_at: int  # the words before it are the launcher's
    redirects: tuple[str, ...]
    filters: tuple[str, ...]  # the later commands of the pipeline
    masked: bool  # its exit status is not that of the command line

    @property
    def launcher(self) -> str:
        """Returns the words that only start the program, such as `sudo` or `uv run`."""
        return " ".join(self.words[: self.program_at])

    @cached_property
    def core(self) -> tuple[str, ...]:
        """Returns the program's own name and its arguments, without launcher or folder."""
        program, *arguments = self.words[self.program_at :]
        return (program.rpartition("/")[2], *arguments)

    @cached_property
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
        typed = self.words[self.program_at]
        program = self.name[0] if typed.startswith(("/", "~", "$")) else typed
        return " ".join(filter(None, (self.launcher, program, *self.name[1:])))

    @property
    def usual(self) -> str:
        """Returns the stable form, with the argument that means the whole project if it was given."""
        return " ".join((self.stable, *(word for word in self.arguments if word in WHOLE_PROJECT)))

    def __str__(self) -> str:
        return " ".join((*self.prefixes, *self.words))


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
    steps: list[Step] = []
    masked = False
    for at, pipeline in enumerate(reversed(pipelines_of(command))):
        masked = masked or pipeline.operator == "&" or (at > 0 and pipeline.operator != "&&")
        typed = list(dropwhile(_KEYWORDS.__contains__, pipeline.commands[0]))
        start = _after(typed, 0, _WRAPPERS)
        if not (words := tuple(typed[start:])):
            continue
        program_at = _after(typed, start, _WRAPPERS | _LAUNCHERS) - start
        filters = tuple(" ".join(later) for later in pipeline.commands[1:])
        step = Step(
            prefixes=tuple(typed[:start]),
            words=words,
            program_at=program_at if program_at < len(words) else 0,
            redirects=pipeline.redirects,
            filters=filters,
            masked=masked or bool(filters),
        )
        steps += reversed(_unwrapped(step))
    return tuple(reversed(steps))


def _unwrapped(step: Step) -> list[Step]:
    script = _QUOTED_SCRIPT.match(" ".join(step.core[1:])) if _SHELL.fullmatch(step.core[0]) else None
    if not script:
        return [step]
    return [
        replace(each, filters=each.filters + step.filters, masked=each.masked or step.masked)
        for each in steps_of(script[1] or script[2] or "")
    ]


def _after(words: list[str], at: int, starters: dict[str, str]) -> int:
    """Returns the position after the variables and the `starters`, with their options, that begin at `at`."""
    while at < len(words):
        program = _PYTHON.sub("python", words[at].rpartition("/")[2])
        following = words[at + 1] if at + 1 < len(words) else ""
        name = program if program in starters else f"{program} {following}"
        if _ASSIGNMENT.match(words[at]):
            at += 1
            continue
        if name not in starters or (name == "command" and following in ("-v", "-V")):
            break
        at += len(name.split())
        if name.startswith("mise") and "--" in words[at:]:  # the tools' versions come before it
            at = words.index("--", at)
        while at < len(words) and words[at].startswith("-"):
            at += 1 + (words[at] in starters[name].split())
        is_read_in = name == "env" and "".join(words[at : at + 1]).startswith("$(")  # as from a .env file
        at += name in _WITH_AN_OPERAND or is_read_in
    return at
