"""What a step is for: checking the project, changing something, or only looking."""

import re

from ...text.shell import Step, steps_of

_PURPOSES = {
    "format": "fmt format gofmt gofumpt goimports prettier black isort rustfmt clang-format spotlessapply",
    "lint": "lint golangci-lint vet eslint ruff flake8 pylint mypy pyright clippy rubocop shellcheck "
    "typecheck staticcheck stylelint biome pre-commit checkstyle",
    "test": "test tests pytest unittest jest vitest mocha rspec phpunit tox nox ctest nextest spec e2e "
    "verify",
    "build": "build compile tsc gcc g++ cc clang clang++ javac rustc cmake ninja webpack package assemble",
}
_PURPOSE_OF_WORD = {word: purpose for purpose, words in _PURPOSES.items() for word in words.split()}
_WHOLE_NAMES = {("make",): "build", ("make", "all"): "build", ("cargo", "check"): "build"}
_LOOKS = frozenset(
    """[ [[ ag awk basename bat break case cat cd command cut date df diff dirname done du echo egrep esac
    exit false fd fi file find for grep head hexdump jq journalctl less ls lsof nl od popd
    printenv printf ps pushd pwd read readlink realpath rg sed set sleep sort stat strings tail
    test tr tree true type uniq wait wc which while xxd""".split()  # noqa: SIM905
)
_LOOKING_SUBCOMMANDS = frozenset(
    """blame branch cat-file checks describe diff doc env for-each-ref freeze grep info
    inspect list log logs ls ls-files ls-remote ls-tree merge-base ps reflog rev-list
    rev-parse show show-ref status version view why""".split()  # noqa: SIM905
)
_CHANGING_PROGRAMS = frozenset(
    """. apply_patch chmod chown cp createdb dropdb export kill killall ln mkdir mv nvm
    patch pkill pyenv rm rustup service source systemctl touch unset""".split()  # noqa: SIM905
)
_CHANGING_WORD = re.compile(
    r"\b(?:install|i|ci|add|get|sync|tidy|download|vendor|update|upgrade|uninstall|remove|rebuild|clean|prune"
    r"|generate|gen|codegen|migrate|makemigrations|seed|setup|bootstrap|init|up|start|restart|stop|down|trust"
    r"|login|config|use|lock|venv|pull)\b"
)
_CHANGES_CHECKOUT = frozenset(
    """checkout cherry-pick clean config fetch gc init lfs merge pull rebase remote reset
    restore revert rm stash submodule switch worktree""".split()  # noqa: SIM905
)
_WRITES = re.compile(r">>?\s*(?!&|/dev/|/tmp/)[^\s>]")
_REWRITES = frozenset(("--fix", "--write", "-i", "-pi", "--in-place"))
_ONLY_ASKS = frozenset(
    ("--help", "-h", "--version", "-version", "--collect-only", "--list", "-list", "--tasks")
)


def purpose_of(command: str) -> tuple[str, str] | None:
    """Returns the purpose and usual form of a command line's last test, build, lint or format step."""
    found = [(what, step.usual) for step in steps_of(command) if (what := purpose(step))]
    return found[-1] if found else None


def purpose(step: Step) -> str | None:
    if only_looks(step) or step.name[0] in ("git", "gh") or step.name[0] in _CHANGING_PROGRAMS:
        return None
    # The last word is the most exact: "ruff format". Within a task's name it is the first: "test:lint".
    for word in reversed(step.name):
        word = word.lower().rpartition("/")[2]
        for part in (word, *re.split(r"[:_.-]", word)):
            if part in _PURPOSE_OF_WORD:
                return _PURPOSE_OF_WORD[part]
    return _WHOLE_NAMES.get(step.name)


def only_looks(step: Step) -> bool:
    program, *subcommands = step.name
    if program in _LOOKS and "/" not in step.words[0].removeprefix("/usr").removeprefix("/bin/"):
        return not _writes(step)
    lists_tasks = subcommands in (["run"], ["help"], ["tasks"]) and not step.arguments and program != "cargo"
    looks = _LOOKING_SUBCOMMANDS.intersection(subcommands[-1:]) and "-d" not in str(step).lower().split()
    return bool(lists_tasks or looks or _ONLY_ASKS.intersection(step.words))


def changes_something(step: Step) -> bool:
    """Tells whether a step alters files, packages, services or settings, as a remedy would."""
    if only_looks(step):
        return False
    if what := purpose(step):
        return what == "format" or "--fix" in step.words
    program = step.name[0]
    if program == "git":
        return step.name[-1] in _CHANGES_CHECKOUT
    named = " ".join(step.core[:3]).replace("_", " ") if step.core[1:2] not in (("-c",), ("-e",)) else ""
    return program in _CHANGING_PROGRAMS or _writes(step) or bool(_CHANGING_WORD.search(named))


def _writes(step: Step) -> bool:
    if step.name[0] in ("sed", "perl") and _REWRITES.intersection(
        word[:3].rstrip(".'") for word in step.words
    ):
        return True
    return step.name[0] in ("cat", "echo", "printf") and any(map(_WRITES.match, step.redirects))
