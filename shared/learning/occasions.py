"""The calls that a statement applies to, as far as its own words tell: its derived triggers.

They are written as stated triggers are, and matched more narrowly, since nobody has asked for them.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import chain

from ..model.events import ObservationType, ToolCall
from ..text.shell import WITH_SUBCOMMANDS, Step, steps_of
from ..text.stop_words import STOP_WORDS
from .novelty.lexicon import MEMBERS

READ_CHARS = 400  # a longer text is about many things
COMMAND_CHARS = 8_000

# The kinds in alternatives.tsv whose members are run as commands.
_RUN = re.compile("package|installer|build|bundler|test runner|linter|formatter|type checker|container|infra")
_TOOLS = {kind: members for kind, members in MEMBERS.items() if _RUN.match(kind)}
_KIND_NAMES = {kind: kind.partition(" (")[0] for kind in MEMBERS}
_KINDS = {name: [kind for kind in MEMBERS if name in MEMBERS[kind]] for name in chain(*MEMBERS.values())}
_WORD = re.compile(r"[\w-]+")
_PROGRAMS = WITH_SUBCOMMANDS.union(*_TOOLS.values())
_SPELLINGS = {"mvn": "maven", "mvnw": "maven", "gradlew": "gradle", "tofu": "opentofu", "npx": "npm"}
_EVERYDAY_WORDS = ("go", "just", "make", "next", "task", "bundle", "mix", "black", "nose", "swift", "brew")
# Whichever program runs one of these has it in its name, its task's or its script's.
_TASKS = ("test", "deploy", "publish", "migrat")
_CHANGE_FILES = ("rm", "mv", "tee", "touch", "git add", "git rm", "git mv")

_ADDING = ("npm install", "pnpm add", "yarn add", "bun add", "pip install", "uv add", "poetry add")
_ACTIONS = {
    r"commit(?:s|t?ing)?|co-authored-by": ("git commit",),
    r"(?<!force[- ])push(?:es|ing|ed)?(?! notif)": ("git push",),
    r"force[- ]?push\w*": ("git push --force", "git push -f"),
    r"branch(?:es)? (?:nam|prefix)\w*|(?:nam|prefix|creat|new|feature|start)\w* (?:\w+ ){0,2}branch(?:es)?"
    r"|branch (?:off|from)|branches (?:are|must|should|start)": ("git checkout -b", "git switch -c"),
    r"prs?(?! ?#?\d)|pull requests?": ("gh pr create",),
    r"merg(?:e|es|ing)": ("git merge", "gh pr merge"),
    r"rebas(?:e|es|ing)": ("git rebase",),
    r"amend\w*": ("git commit --amend",),
    r"stash\w*": ("git stash",),
    r"releas(?:e|es|ing)": ("git tag", "gh release create", "publish"),
    r"deploy(?:s|ing|ments?)?": ("deploy",),
    r"migrations?": ("migrat",),
    r"(?:run|running) (?:\w+ ){0,3}tests?|tests (?:need|require|run)": ("test",),
    r"(?:add|install|new)\w* (?:\w+ ){0,2}dependenc(?:y|ies)": (*_ADDING, "cargo add", "go get"),
}
_ACTION = re.compile(rf"(?<![\w/.@-])(?:{'|'.join(f'({each})' for each in _ACTIONS)})(?![\w/-])")
_CONDITION = re.compile(r"\b(?:before|prior to|after|when|whenever|every time)\b[^.,;]*")
_NOT = r"\b(?:never|not|no|don'?t|avoid|stop|quit|why)\b"
_DENIAL = re.compile(rf"{_NOT}(?: [^ ,;?!]*[^ ,;?!.]){{1,6}}")
_NAME = r"(?P<quote>`?)(?P<name>[a-z][a-z0-9_-]*)"
_USE = "(?:use|using|run|running)"
_REJECTED = re.compile(
    rf"(?:{_NOT}(?: \w+){{0,3}} {_USE}|instead of(?: using)?|rather than"
    rf"|, (?:not|never)(?!(?: ever)? {_USE} )"
    rf"|\b(?P<bare>no|not|never|avoid|over|(?:away|switch\w*|mov\w+) from)) {_NAME}"
    r"(?P<ends>(?=`|$|[^\w ]| (?:for|to|here|in|any)))?"
)
_CHOSEN = re.compile(
    r"\b(?:uses?|using|prefer|with|via|only|always|(?:switch|mov|migrat)\w* to|on|is|it'?s'?) `?([a-z][\w-]*)"
    r"|\b([a-z][\w-]*)`?(?:,? (?:not|never|instead|only|for)\b| is (?:our|the)\b)"
)
_COMMAND = re.compile(rf"(?=(?<![\w/.-]){_NAME} (?P<task>(?:run )?[a-z][\w:-]*)(?![\w']))")
_FORBIDDEN_CODE = re.compile(
    rf"{_NOT}(?: (?:ever|us\w+|add\w*|writ\w+|call\w*|an?|any|more))* "
    r"(`[^`]+`|[#@/. ]*[\w-]+(?:: \w+)?(?=\(|$|[.,;]| (?:in|to|comments?)\b))"
)
_REJECTED_OPTION = re.compile(rf"{_NOT}[^.,;]{{0,40}}?[ `](--[a-z][\w-]+)")
_PATH = re.compile(
    r"(?P<cue>\b(?:in|into|under|inside|touch|edit|modify|change) |[@`])?(?<![\w:/.~-])"
    r"(?:\.{0,2}/)*(?P<path>[\w.*-]+(?:/[\w.*-]*)*)",
    re.ASCII,
)
# What tells a folder from "input/output".
_FOLDER_LIKE = re.compile(r"[_.*]|/$|^(?:src|lib|apps?|docs?|tests?|packages|pkg|cmd|internal|scripts)/")
_FILE = re.compile(
    r"[\w*-][\w.*-]*\.(?:md|mdx|json|ya?ml|toml|lock|txt|sql|cfg|ini|py|[jt]sx?|go|rs|rb|java|sh|css|html)"
    r"|\.[a-z][\w.-]{2,}|dockerfile|makefile"
)
_PRODUCT = re.compile(r"(?:node|next|vue|nuxt|three|react|express|nest|d3|chart)\.js|\.net")
_FOLDER = re.compile(r"\bthe `?([\w.-]+)`? (?:folder|directory|dir)\b")
_DOCUMENT = re.compile(r"\b(?:changelog|readme)\b(?!\.\w)")


@lru_cache(maxsize=4_096)
def triggers_in(text: str) -> tuple[str, ...]:
    """Returns the triggers that a statement's words imply."""
    if len(text) > READ_CHARS:
        return ()
    text = _plain(text)
    commands = [*_actions(text), *_commands(text), *_REJECTED_OPTION.findall(text)]
    # "Run X before a push" is needed at the push, and not by an agent that is running X.
    conditions = [each for condition in _CONDITION.findall(text) for each in _actions(condition)]
    if conditions and not re.search(_NOT, text):
        commands = conditions
    found = [f"bash:{each}" for each in (*commands, *_unwanted_tools(text))]
    return tuple(dict.fromkeys([*found, *(f"path:{each}" for each in _paths(text))]))


def occasions_in(prompt: str) -> set[str]:
    """Returns the triggers of the calls that a prompt asks for by name."""
    text = _plain(prompt)
    named = [*_actions(text), *_commands(text), *filter(_is_tool, _WORD.findall(text))]
    return {f"bash:{each}" for each in named} | {f"path:{each}" for each in _paths(text)}


def kinds_named(prompt: str) -> set[str]:
    """Returns the kinds of thing that a prompt calls by their name, such as "package manager"."""
    lowered = prompt[:READ_CHARS].lower()
    return {
        kind for kind, name in _KIND_NAMES.items() if name in lowered and re.search(rf"\b{name}\b", lowered)
    }


def kinds_of_things_in(text: str) -> frozenset[str]:
    """Returns the kinds of the things that a text names: "package manager" for "pnpm"."""
    return frozenset(kind for word in _WORD.findall(text.lower()) for kind in _KINDS.get(word, ()))


@lru_cache(maxsize=1_024)
def objected_to(text: str) -> frozenset[str]:
    """Returns those of a text's triggers that it forbids, questions or names a rival of."""
    denied = [each for clause in _DENIAL.findall(_plain(text)) for each in triggers_in(clause)]
    return frozenset([*denied, *(f"bash:{each}" for each in _unwanted_tools(_plain(text)))])


def forbids(text: str, words: set[str]) -> bool:
    """Tells whether a statement forbids one of these words of code, which it quotes or names alone."""
    named = {name.lower() for found in _FORBIDDEN_CODE.findall(_plain(text)) for name in _WORD.findall(found)}
    return any(map(_is_plain_name, named.intersection(map(str.lower, words))))


def firing(triggers: Iterable[str], call: ToolCall, folder: str | None) -> list[str]:
    """Returns the triggers whose command the call runs, or on whose path it works."""
    steps = steps_of(call.subject[:COMMAND_CHARS].lower()) if call.type is ObservationType.COMMAND else ()
    started: defaultdict[str, list[Step]] = defaultdict(list)
    changed = list(call.files) if call.type is ObservationType.FILE_EDIT else []
    for step in steps:
        for name in _names_of(step):
            started[name].append(step)
        if " ".join(step.name) in _CHANGE_FILES or (step.name == ("sed",) and "-i" in step.words):
            changed += [word.strip("'\"") for word in step.words[1:]]
    # A single name such as "docs" is found in many a path, so it needs a change within the project.
    own = [path for each in changed if (path := _relative(each, folder))]
    touched = [*changed, *(call.files if call.type is ObservationType.FILE_READ else ())]

    def fires(trigger: str) -> bool:
        kind, _, value = trigger.partition(":")
        if kind == "path":
            return any(_lies_in(path, value) for path in (touched if "/" in value else own))
        name, *arguments = value.split()
        return any(_has_arguments(step, arguments) for step in started.get(name, ()))

    return list(filter(fires, triggers)) if steps or touched else []


def _relative(path: str, folder: str | None) -> str | None:
    if not (folder and path.startswith(("/", "~"))):
        return path
    root = folder.lower().rstrip("/") + "/"
    return path[len(root) :] if path.lower().startswith(root) else None


def _lies_in(path: str, part: str) -> bool:
    path = "/" + path.lower().replace("\\", "/") + "/"
    return fnmatchcase(path, f"*/{part}/*") if "*" in part else f"/{part}/" in path


def _names_of(step: Step) -> set[str]:
    """Returns what a trigger may call a step: by its program or launcher, its task, or a long option."""
    typed = {name.rstrip("0123456789.") or name for name in (step.core[0], step.words[0].rpartition("/")[2])}
    names = {step.core[0], *typed, *(_SPELLINGS[name] for name in typed if name in _SPELLINGS)}
    if step.name[0] not in ("git", "gh", "test"):
        names.update(task for task in _TASKS if any(task in word for word in step.name))
    else:
        names.discard("test")  # the shell's own
    return names.union(word for word in step.words if word.startswith("--"))


def _has_arguments(step: Step, arguments: list[str]) -> bool:
    """Tells whether the step has this subcommand, and these options."""
    tasks = [each for each in arguments if not each.startswith("-")]
    plain = [word for word in step.words[1:] if not word.startswith("-")]
    has_tasks = tasks in (list(step.name[1 : 1 + len(tasks)]), plain[: len(tasks)])
    return has_tasks and all(each in step.words for each in arguments)


def _plain(text: str) -> str:
    return " ".join(text[:READ_CHARS].lower().replace("’", "'").split())


def _actions(text: str) -> Iterator[str]:
    commands = list(_ACTIONS.values())
    for match in _ACTION.finditer(text):
        yield from commands[(match.lastindex or 1) - 1]


def _commands(text: str) -> Iterator[str]:
    """Yields the commands that are named with a subcommand. A bare name says too little."""
    for match in _COMMAND.finditer(text):
        name, task = match["name"], match["task"]
        is_a_task = _is_plain_name(task.removeprefix("run ")) and not task.endswith(("ed", "ing"))
        if is_a_task and (match["quote"] or (name in WITH_SUBCOMMANDS and _is_tool(name))):
            yield f"{name} {task}"


def _unwanted_tools(text: str) -> Iterator[str]:
    """Yields the programs that the text rejects, and the rivals of those that it chooses."""
    rejected = []
    for match in _REJECTED.finditer(text):
        name, stands_alone = match["name"], match["ends"] is not None
        may_be_any = not match["bare"] and _is_plain_name(name) and not name.endswith(("s", "ing"))
        if _is_tool(name) or (stands_alone and (may_be_any or (match["quote"] and not match["bare"]))):
            rejected.append(name)
            if stands_alone or name not in WITH_SUBCOMMANDS:
                yield name
    chosen = {name for pair in _CHOSEN.findall(text) for name in pair if _is_tool(name)}.difference(rejected)
    for members in _TOOLS.values():
        if chosen.intersection(members):
            yield from (each for each in members if each in rejected or not re.search(rf"\b{each}\b", text))


def _paths(text: str) -> Iterator[str]:
    for match in _PATH.finditer(text):
        path = match["path"].rstrip(".")
        is_folder = "/" in path and (match["cue"] or _FOLDER_LIKE.search(path))
        is_file = _FILE.fullmatch(path.rpartition("/")[2]) and not _PRODUCT.fullmatch(path)
        if (is_folder or is_file) and path.strip("/*."):
            yield re.sub(r"(?:/\*{0,2}){1,3}$", "", path)
    yield from filter(_is_plain_name, _FOLDER.findall(text))
    yield from (f"{name}*" for name in _DOCUMENT.findall(text))


def _is_tool(word: str) -> bool:
    return word in _PROGRAMS and word not in _EVERYDAY_WORDS


def _is_plain_name(word: str) -> bool:
    return bool(word) and word not in STOP_WORDS and not word.isdigit()
