"""Whether two fixes for one error are the same remedy."""

import re

from .diffs import SUPPRESSION

SAME_COMMAND = 0.7  # the share of their words that two must have in common
SAME_EDIT = 0.5

_TRAILING_COMMENT = re.compile(r"\s(?://|#) .*")
_RULE = re.compile(r".* failed on the rule (.*) with:")
_SENTENCE = re.compile(r'"[^"]* [^"]*"')


def same_fix(a_text: str, b_text: str) -> bool:
    """Tells whether the texts of two fixes describe the same remedy."""
    a, b = (text.partition("Fixed by:\n")[2].splitlines() for text in (a_text, b_text))
    if not a or not b or a == b:
        return a == b if a else a_text == b_text
    if _commands(a) or _commands(b):
        return _share(_commands(a), _commands(b)) > SAME_COMMAND
    if _suppresses(a) or _suppresses(b):
        return _suppresses(a) and _suppresses(b)
    if (rule := _RULE.match(a_text)) and (other := _RULE.match(b_text)) and rule[1] == other[1]:
        return True  # a rule is either obeyed or suppressed
    return _share(_brought_in(a), _brought_in(b)) >= SAME_EDIT


def _share(a: set[str], b: set[str]) -> float:
    return len(a & b) / max(1, len(a | b))


def _commands(lines: list[str]) -> set[str]:
    typed = " ".join(line.partition("`")[2].rstrip("`") for line in lines if line.startswith("- "))
    return {word for word in typed.split() if not word.isdigit()} - {"-q", "-y", "--quiet", "--yes", "sudo"}


def _suppresses(lines: list[str]) -> bool:
    return any(line.startswith("    +") and SUPPRESSION.search(line) for line in lines)


def _brought_in(lines: list[str]) -> set[str]:
    """Returns the words that a change adds, which stay the same wherever in the code it is made."""
    code = [_SENTENCE.sub("", _TRAILING_COMMENT.sub("", line)) for line in lines]
    added, removed = (
        {
            word
            for line in code
            if line.startswith(f"    {sign}")
            for word in re.findall(r"\w+|[^\w\s]+", line[5:])
        }
        for sign in "+-"
    )
    new = added - removed
    return set(filter(str.isidentifier, new)) or new or {f"-{word}" for word in removed - added}
