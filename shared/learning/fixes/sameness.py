"""Reading a fix's text: its remedy, and whether another fix has the same."""

import re

from .diffs import SUPPRESSION

SAME_COMMAND = 0.7  # the share of their words that two must have in common
SAME_EDIT = 0.5

_RUN = re.compile(r"^- (?:instead )?running `(.+?)`(?: \((with.*)\))?$", re.MULTILINE)
_NO_CODE = re.compile(r'''\s(?://|#) (?!noqa|type:|nolint|eslint).*|"[^"]* [^"]*"''')


def same_fix(a: str, b: str) -> bool:
    """Tells whether the texts of two fixes for one error describe the same remedy."""
    if _RUN.search(a) or _RUN.search(b):
        return _share(_typed(a), _typed(b)) > SAME_COMMAND
    if _suppresses(a) or _suppresses(b):
        return _suppresses(a) and _suppresses(b)
    if " failed on the rule " in a and " failed on the rule " in b:
        return True  # a rule is either obeyed or suppressed
    return a == b or _share(words_brought_in(a), words_brought_in(b)) >= SAME_EDIT


def is_applied_in(text: str, command: str) -> bool:
    """Tells whether a command already has all that a fix added to its own, and nothing that it dropped."""
    typed = set(command.split())
    added, dropped = (
        set(" ".join(re.findall(rf"\b{how} `(.*?)`", _changes(text))).split()) for how in ("with", "without")
    )
    return bool(added) and added <= typed and typed.isdisjoint(dropped)


def _changes(text: str) -> str:
    return " ".join(change for _, change in _RUN.findall(text))


def commands_in(text: str) -> list[str]:
    return [command for command, _ in _RUN.findall(text)]


def words_brought_in(text: str) -> set[str]:
    """Returns the words that a fix's edits add, which stay the same wherever in the code they are made."""
    added, removed = (set(re.findall(r"\w+|[^\w\s]+", _NO_CODE.sub("", _lines(text, sign)))) for sign in "+-")
    new = added - removed
    return set(filter(str.isidentifier, new)) or new or {f"-{word}" for word in removed - added}


def _share(a: set[str], b: set[str]) -> float:
    return len(a & b) / max(1, len(a | b))


def _typed(text: str) -> set[str]:
    """Returns the words of the commands or, of one that was corrected, only the difference."""
    words = {word for command, change in _RUN.findall(text) for word in (change or command).split()}
    return {word for word in words if not word.isdigit()} - {"-q", "-y", "--quiet", "--yes", "sudo"}


def _suppresses(text: str) -> bool:
    return bool(SUPPRESSION.search(_lines(text, "+")))


def _lines(text: str, sign: str) -> str:
    return "\n".join(line[5:] for line in text.splitlines() if line.startswith(f"    {sign}"))
