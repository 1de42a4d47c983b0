"""The commands that a project's manifests declare. The files are only read, and nothing is run.

A command is made of the words in this module, so no text of a stranger's repository gets into one.
"""

import json
import os
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

MANIFEST_BYTES = 2**17  # a larger one is passed over, since a hook is waiting
COMMANDS_PER_PURPOSE = 2
_DOTS_IN_LINE = 80  # reading a TOML key takes time by the square of its parts

# Each purpose, with the names of the tasks that serve it, the likeliest first.
TASK_NAMES = {
    "test": ("test", "tests", "test:unit", "test-unit", "spec"),
    "build": ("build", "compile"),
    "lint": ("lint", "check", "typecheck", "type-check"),
    "format": ("format", "fmt"),
    "run": ("dev", "start", "run", "serve"),
}
_NODE_MANAGERS = {
    "pnpm": ("pnpm-lock.yaml", "pnpm-workspace.yaml"),
    "yarn": ("yarn.lock",),
    "bun": ("bun.lock", "bun.lockb"),
    "npm": ("package-lock.json",),
}
_PYTHON_RUNNERS = {"uv": "uv.lock", "poetry": "poetry.lock", "pdm": "pdm.lock", "pipenv": "Pipfile.lock"}
_PYTHON_TOOLS = (
    ("test", "pytest", "pytest"),
    ("lint", "ruff", "ruff check"),
    ("lint", "mypy", "mypy ."),
    ("format", "black", "black ."),
    ("format", "ruff", "ruff format"),
)
_MAKE_RULE = re.compile(r"^([\w.-][^\n:=#]{0,200}+)::?(?![:=])", re.MULTILINE)
_JUST_RECIPE = re.compile(r"^(?:alias +(?=[\w-]+ *:=)|@?(?=[\w-][^\n:]{0,200}+:(?!=)))([\w-]+)", re.MULTILINE)
_TASKFILE_TASKS = re.compile(r"^tasks:.*\n(?:[ \t]*+(?:#.*)?\n)*+( +)", re.MULTILINE)
# Deno allows comments and trailing commas. A string is matched only so that it is kept whole.
_COMMENT = r"//[^\n]*+|/\*(?:[^*]|\*(?!/))*+(?:\*/)?"
_NOT_JSON = re.compile(rf'("(?:[^"\\]|\\.)*+"?)|{_COMMENT}|,(?=(?:\s|{_COMMENT})*+[}}\]])', re.DOTALL)

Declared = Iterator[tuple[str, str]]  # purposes with their commands


class Folder:
    """A folder with manifests, and the folders from it up to the top of its checkout."""

    def __init__(self, path: Path, top: Path) -> None:
        self.path = path
        self.lineage = [each for each in (path, *path.parents) if each.is_relative_to(top)]

    def locked_by(self, *names: str) -> bool:
        """Tells whether one of the files is here or above, where a workspace keeps its lock file."""
        return any(os.path.exists(folder / name) for folder in self.lineage for name in names)


def declared_commands(folder: Path, top: Path) -> dict[str, list[str]]:
    """Returns, by purpose, the commands of the nearest folder up to `top` that declares any."""
    for each in Folder(folder, top).lineage:
        if found := _declared_in(Folder(each, top)):
            return found
    return {}


def _declared_in(folder: Folder) -> dict[str, list[str]]:
    """Returns a task runner's commands and, for a purpose that it has no task for, each language's."""
    found: dict[str, list[str]] = {}
    for readers in (_TASK_RUNNERS, _LANGUAGES):
        settled = set(found)
        for names, read in readers.items():
            text = next(filter(None, (_text_of(folder.path, name) for name in names)), "")
            for purpose, command in read(text, folder) if text else ():
                if purpose not in settled:
                    found.setdefault(purpose, []).append(command)
    return {purpose: found[purpose][:COMMANDS_PER_PURPOSE] for purpose in TASK_NAMES if purpose in found}


def _text_of(folder: Path, name: str) -> str:
    path = f"{folder}/{name}"  # most are not there, and making a `Path` takes longer than looking
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > MANIFEST_BYTES:
            return ""
        return Path(path).read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""


@lru_cache(32)
def _parsed(text: str, loads: Callable[[str], Any]) -> Any:
    if loads is tomllib.loads and any(line.count(".") > _DOTS_IN_LINE for line in text.split("\n")):
        return None
    try:
        return loads(text)
    except (ValueError, RecursionError):
        return None


def _table(value: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _tasks(runner: str, declared: Iterable[str]) -> Declared:
    known = set(declared)
    for purpose, names in TASK_NAMES.items():
        if name := next((each for each in names if each in known), None):
            yield purpose, f"{runner} {name}"


def _make(text: str, _: Folder) -> Declared:
    return _tasks("make", (target for rule in _MAKE_RULE.findall(text) for target in rule.split()))


def _just(text: str, _: Folder) -> Declared:
    return _tasks("just", _JUST_RECIPE.findall(text))


def _taskfile(text: str, _: Folder) -> Declared:
    if section := _TASKFILE_TASKS.search(text):
        body = re.split(r"\n(?=[^\s#])", text[section.start(1) :], maxsplit=1)[0]
        yield from _tasks("task", re.findall(rf"^{section[1]}['\"]?([\w:-]+?)['\"]?:(?:\s|$)", body, re.M))


def _mise(text: str, folder: Folder) -> Declared:
    scripts = [
        name
        for names in TASK_NAMES.values()
        for name in names
        for place in ("mise-tasks", ".mise/tasks")
        if os.path.isfile(f"{folder.path}/{place}/{name}")
    ]
    return _tasks("mise run", [*_table(_parsed(text, tomllib.loads), "tasks"), *scripts])


def _node(text: str, folder: Folder) -> Declared:
    scripts = _table(_parsed(text, json.loads), "scripts")
    # `npm init` writes a test script that only fails.
    real = [name for name, run in scripts.items() if isinstance(run, str) and "no test specified" not in run]
    manager = _node_manager(folder)
    for purpose, command in _tasks(f"{manager} run", real):
        # `bun test` is Bun's own runner, and not the script.
        is_built_in = manager != "bun" and command.endswith((" test", " start"))
        yield purpose, command.replace(" run ", " ", 1) if is_built_in else command


def _node_manager(folder: Folder) -> str:
    for each in folder.lineage:
        named = _table(_parsed(_text_of(each, "package.json"), json.loads)).get("packageManager")
        if (manager := str(named).partition("@")[0]) in _NODE_MANAGERS:
            return manager
        for manager, locks in _NODE_MANAGERS.items():
            if any(os.path.exists(each / lock) for lock in locks):
                return manager
    return "npm"


def _deno(text: str, _: Folder) -> Declared:
    strict = _NOT_JSON.sub(r"\1", text)
    return _tasks("deno task", _table(_parsed(strict, json.loads), "tasks"))


def _composer(text: str, _: Folder) -> Declared:
    return _tasks("composer run", _table(_parsed(text, json.loads), "scripts"))


def _python(text: str, folder: Folder) -> Declared:
    manifest = _table(_parsed(text, tomllib.loads))
    tools, project = _table(manifest, "tool"), _table(manifest, "project")
    runners = (name for name, lock in _PYTHON_RUNNERS.items() if name in tools or folder.locked_by(lock))
    prefix = next((f"{name} run " for name in runners), "")
    needs = [project.get("dependencies"), project.get("optional-dependencies")]
    needs += [manifest.get("dependency-groups"), *map(tools.get, _PYTHON_RUNNERS)]
    used = {*tools, *re.findall(r"'([a-z]+)", str(needs).lower())}
    for purpose, tool, command in _PYTHON_TOOLS:
        if tool in used and not (command == "ruff format" and "black" in used):
            yield purpose, prefix + command


def _pytest(_text: str, folder: Folder) -> Declared:
    if "test" not in dict(_python(_text_of(folder.path, "pyproject.toml"), folder)):
        yield "test", "uv run pytest" if folder.locked_by("uv.lock") else "pytest"


def _cargo(text: str, folder: Folder) -> Declared:
    if {"package", "workspace"} & _table(_parsed(text, tomllib.loads)).keys():
        yield from {"test": "cargo test", "build": "cargo build", "lint": "cargo clippy"}.items()
        yield "format", "cargo fmt"
        if os.path.isfile(folder.path / "src" / "main.rs"):
            yield "run", "cargo run"


def _go(text: str, folder: Folder) -> Declared:
    if any(line.strip().startswith("module") for line in text.splitlines()):
        has_linter = folder.locked_by(".golangci.yml", ".golangci.yaml", ".golangci.toml")
        yield from {"test": "go test ./...", "build": "go build ./..."}.items()
        yield "lint", "golangci-lint run" if has_linter else "go vet ./..."


def _maven(text: str, folder: Folder) -> Declared:
    if "<project" in text:
        program = "./mvnw" if os.path.isfile(folder.path / "mvnw") else "mvn"
        yield from {"test": f"{program} test", "build": f"{program} package"}.items()


def _gradle(_text: str, folder: Folder) -> Declared:
    return _tasks("./gradlew" if os.path.isfile(folder.path / "gradlew") else "gradle", ("test", "build"))


def _mix(_text: str, _: Folder) -> Declared:
    return _tasks("mix", ("test", "compile", "format"))


Readers = dict[tuple[str, ...], Callable[[str, Folder], Declared]]
_TASK_RUNNERS: Readers = {
    ("mise.toml", ".mise.toml", ".config/mise.toml"): _mise,
    ("justfile", "Justfile", ".justfile"): _just,
    ("Taskfile.yml", "Taskfile.yaml"): _taskfile,
    ("GNUmakefile", "makefile", "Makefile"): _make,
}
_LANGUAGES: Readers = {
    ("Cargo.toml",): _cargo,
    ("go.mod",): _go,
    ("pyproject.toml",): _python,
    ("pytest.ini",): _pytest,
    ("package.json",): _node,
    ("deno.json", "deno.jsonc"): _deno,
    ("composer.json",): _composer,
    ("pom.xml",): _maven,
    ("build.gradle.kts", "build.gradle"): _gradle,
    ("mix.exs",): _mix,
}
