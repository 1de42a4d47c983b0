"""Compressing a scrubbed event into the content of an observation, with no LLM."""

import difflib
import re
from dataclasses import dataclass

from ..model import limits
from ..model.events import Event, EventKind, ObservationType, Outcome, ToolCall
from .excerpt import excerpt, one_line, words_left_out
from .shell import pipelines_of
from .todos import HEADINGS, WHOLE_LIST
from .turns import is_automated, parts_of

Type = ObservationType

TITLE_CHARS = 100
INPUT_CHARS = 3_000
LEFT_OUT_CHARS = 4_000
MAX_FILES = 12
OUTPUT_CHARS = {Type.SEARCH: 1_500, Type.FILE_READ: 2_500, Type.SUBAGENT: 12_000}
DEFAULT_OUTPUT_CHARS = 4_000
_DIFFABLE_LINES = 400  # comparing lines takes quadratic time

_IMPORTANCE = {
    Type.PROMPT: 0.7,
    Type.FILE_EDIT: 0.6,
    Type.SUBAGENT: 0.6,
    Type.REPLY: 0.5,
    Type.COMMAND: 0.4,
    Type.WEB: 0.4,
    Type.OTHER: 0.3,
    Type.SEARCH: 0.2,
    Type.FILE_READ: 0.2,
}
_MILESTONE = re.compile(r"\bgit (?:commit|merge|revert)\b|\bgh pr create\b|\b(?:install|migrate|deploy)\b")
_LEADING_CD = re.compile(r"""^cd\s+("[^"]*"|'[^']*'|\S+)\s*(?:&&|;)\s*""")
_HARMLESS_REDIRECT = re.compile(r"2>(?:&1|\s*/dev/null)")
_DOES_MORE = re.compile(r"-exec|-delete|[^'\"]*(?:`|\$\()")  # a word that runs or deletes something
_FILTERS = ("head", "tail", "grep", "rg", "sort", "uniq", "wc", "cut", "sed", "nl")
_HEREDOC_ARGUMENT = re.compile(r"""\$\(cat <<-?\s*['"]?\w+['"]?\s*""")
_MARKUP = re.compile(r"^[ \t]*(?:#+ |[-*>] |```\w*)|\*\*|`", re.MULTILINE)
_FILE = re.compile(
    r"(?<![\w./~@:$*-])[\w./~@-]{1,200}\.(?:py|pyi|ipynb|[cm]?[jt]sx?|go|mod|rs|java|kt|swift|rb|php|cs|[ch]|"
    r"cc|[ch]pp|sh|sql|md|rst|txt|jsonl?|ya?ml|toml|ini|cfg|conf|lock|xml|html|s?css|vue|svelte|tf|proto|exs?)"
    r"(?![\w/(]|\.\w)"
)
_PRODUCT_NAME = re.compile(r"(?:[A-Z]\w+|node)\.js")


@dataclass(frozen=True, kw_only=True)
class CompressedEvent:
    type: ObservationType
    title: str
    text: str
    files: list[str]
    importance: float
    outcome: Outcome | None = None
    command: str | None = None
    left_out: str = ""  # words of the output that `text` has no room for


def observe(event: Event, root: str | None) -> CompressedEvent:
    """Compresses an event. Paths under `root` become relative, so that worktrees and clones agree on them."""
    if event.tool and event.tool.common in HEADINGS and event.tool.outcome is Outcome.SUCCESS:
        return _observe_todos(event.tool, of_subagent=event.subagent)
    if event.tool:
        return observe_call(event.tool, root)
    if event.kind is EventKind.SUMMARY:
        kind, title, importance = Type.OTHER, "Summary of the session so far", 0.7
    elif is_automated(event):
        kind, title, importance = Type.OTHER, title_of(f"Automated: {event.text}"), _IMPORTANCE[Type.OTHER]
    elif event.kind is EventKind.PROMPT and not event.subagent:
        kind, importance = Type.PROMPT, _IMPORTANCE[Type.PROMPT]
        title = title_of(parts_of(event.text).typed_first or event.text)
    else:
        kind = Type.SUBAGENT if event.subagent else Type.REPLY
        title, importance = title_of(event.text), _IMPORTANCE[kind]
    text = excerpt(event.text, limits.TEXT_CHARS)
    return CompressedEvent(
        type=kind,
        title=title,
        text=text,
        files=files_named(text, root),
        importance=importance if len(text) >= 30 else 0.2,
        left_out=words_left_out(event.text, text, LEFT_OUT_CHARS),
    )


def title_of(prose: str) -> str:
    """Returns a title made of the text's first lines, as many as it takes to say something."""
    title = ""
    for line in (_MARKUP.sub("", prose[: TITLE_CHARS * 8]).strip() or prose.strip()).splitlines():
        if len(title := f"{title} {line}".strip()) >= TITLE_CHARS // 3:
            break
    return one_line(title, TITLE_CHARS)


def files_named(text: str, root: str | None) -> list[str]:
    paths = (_relative(path, root) for path in _FILE.findall(text) if not _PRODUCT_NAME.fullmatch(path))
    return list(dict.fromkeys(paths))[:MAX_FILES]


def observe_call(call: ToolCall, root: str | None) -> CompressedEvent:
    kind = _type_of_command(call.subject) if call.type is Type.COMMAND else call.type
    files = [path for path in (_relative(path, root) for path in call.files) if path != "."]
    full_output = call.output.strip("\n").rstrip()
    if kind is Type.SEARCH:
        full_output = (full_output.replace(f"{root}/", "") if root else full_output) or "(no matches)"
    # In a file's text, a line that says "error" is code and not a failure.
    shows_code = kind in (Type.FILE_READ, Type.SEARCH) and call.outcome is Outcome.SUCCESS
    output = excerpt(full_output, OUTPUT_CHARS.get(kind, DEFAULT_OUTPUT_CHARS), keep_errors=not shows_code)

    command = None
    if call.type is Type.COMMAND:
        command = excerpt(call.subject.strip(), INPUT_CHARS, keep_errors=False)
        title = _HEREDOC_ARGUMENT.sub("", _LEADING_CD.sub("", command))
        title = title.replace(f"{root}/", "") if root else title
        heading = f"$ {command}" + (f"\n# {one_line(call.purpose, 200)}" if call.purpose else "")
        files = files_named(command, root)
    else:
        title = heading = one_line(_heading(call, files), 500)
        if call.type is Type.OTHER and not call.subject:
            title = f"{heading} {call.arguments[:500].lstrip('-# ')}"
    full_input = _change(call.before, call.after) if call.type is Type.FILE_EDIT else call.arguments
    shown_input = excerpt(full_input, INPUT_CHARS, keep_errors=False)
    text = "\n".join(filter(None, (heading, shown_input, output)))
    whole = "\n".join((text, call.subject, full_input, full_output))
    was_cut = len(output) < len(full_output) or len(shown_input) < len(full_input)
    was_cut |= len(call.subject) > len(heading)
    return CompressedEvent(
        type=kind,
        title=one_line(title, TITLE_CHARS) or call.name,
        text=text,
        files=files,
        outcome=call.outcome,
        command=command,
        importance=_importance(call, kind),
        left_out=words_left_out(whole, text, LEFT_OUT_CHARS) if was_cut else "",
    )


def _observe_todos(call: ToolCall, *, of_subagent: bool) -> CompressedEvent:
    """Keeps a to-do list whole. A subagent's is its own, but it shares its caller's tasks."""
    heading = HEADINGS[call.common]
    heading = "A subagent's to-do list" if of_subagent and heading == WHOLE_LIST else heading
    text = f"{heading}\n{excerpt(call.arguments, limits.TEXT_CHARS, keep_errors=False)}".strip()
    return CompressedEvent(
        type=Type.OTHER,
        title=one_line(text, TITLE_CHARS),
        text=text,
        files=[],
        outcome=call.outcome,
        importance=_IMPORTANCE[Type.OTHER],
    )


def _type_of_command(command: str) -> ObservationType:
    """Returns the type of a shell call. One plain pipeline that searches or reads is typed as that."""
    pipelines = pipelines_of(_LEADING_CD.sub("", command.strip()[:INPUT_CHARS]))
    if len(pipelines) != 1 or pipelines[0].operator == "&":
        return Type.COMMAND
    first, *filters = pipelines[0].commands
    words = [word for each in pipelines[0].commands for word in each]
    only_filtered = all(each and each[0] in _FILTERS for each in filters)
    is_harmless = all(map(_HARMLESS_REDIRECT.fullmatch, pipelines[0].redirects))
    if not (first and only_filtered and is_harmless) or any(map(_DOES_MORE.match, words)):
        return Type.COMMAND
    if first[0] in ("grep", "egrep", "rg", "ag", "find", "fd") or first[:2] == ["git", "grep"]:
        return Type.SEARCH
    # A log's lines are output, and their errors are kept as a command's are.
    reads = first[0] in ("cat", "head", "nl", "bat") or first[:2] == ["sed", "-n"]
    names_file = any(_FILE.search(word) for word in words if word[0] not in "'\"")
    return Type.FILE_READ if reads and names_file else Type.COMMAND


def _heading(call: ToolCall, files: list[str]) -> str:
    name = call.name.removeprefix("mcp__").replace("__", ": ") or "Tool result"
    if call.type is Type.SEARCH:
        return f"{name} {call.subject}" + (f" in {files[0]}" if files else "")
    if call.type is Type.SUBAGENT:
        return f"Subagent: {call.purpose or title_of(call.arguments)}"
    return " ".join(filter(None, (name, call.subject, *files)))


def _change(before: str, after: str) -> str:
    if not before.strip():
        return after.strip("\n")
    old, new = before.splitlines(), after.splitlines()
    if max(len(old), len(new)) > _DIFFABLE_LINES:
        kept = set(old) & set(new)
        signed = (("-", old), ("+", new))
        return "\n".join(sign + line for sign, lines in signed for line in lines if line not in kept)
    lines = list(difflib.unified_diff(old, new, n=1, lineterm=""))[3:]
    return "\n".join(" …" if line.startswith("@@") else line for line in lines)


def _importance(call: ToolCall, kind: ObservationType) -> float:
    if kind is Type.COMMAND and call.outcome is Outcome.FAILURE:
        return 0.7
    if call.outcome is not Outcome.SUCCESS:
        return min(0.3, _IMPORTANCE[kind])
    if kind is Type.COMMAND and _MILESTONE.search(call.subject):
        return 0.6
    return _IMPORTANCE[kind]


def _relative(path: str, root: str | None) -> str:
    if path.rstrip("/") == root:
        return "."
    return (path.removeprefix(f"{root}/") if root else path).removeprefix("./")
