"""Extra caution for a raw payload whose structure is unknown."""

from collections.abc import Iterator

from .by_command.secret_files import KIND, is_secret_file
from .spans import Span, Text, marker, regex

_DIAGNOSTIC_FIELD = r'"(?:hook_event_name|tool_name)": ?"[\w-]{1,60}"'
_ENV_LINE = r"""(?:^|\\[nt]|\\u2192|["→])(?:export )?[A-Z][A-Z0-9_]*+=((?:[^\n\\"]|\\[^n])++)"""


def names_secret_file(raw: str) -> bool:
    unescaped = regex(r"\\++[nrt]?").sub(" ", raw) + " " + regex(r"\\++/?").sub("/", raw)
    return any(is_secret_file(word.rstrip("./")) for word in set(regex(r"[\w./*-]++").findall(unescaped)))


def summarise(raw: str) -> str:
    """All that is kept of a payload that may hold a secret file."""
    return " ".join([*regex(_DIAGNOSTIC_FIELD).findall(raw)[:2], marker(KIND)])


def find_unparsed_leftovers(text: Text) -> Iterator[Span]:
    # The file's name may be in the part that was lost, so any line like those of a .env file goes.
    yield from (Span(*found.span(1), KIND) for found in regex(_ENV_LINE).finditer(text.raw))
    # A cut can leave too little of a secret to recognise.
    last_word = regex(r"""[^\s"]*+""").match(text.raw[::-1].lstrip())
    if last_word and len(last_word[0]) >= 8 and text.raw.lstrip().startswith(("{", "[")):
        end = len(text.raw.rstrip())
        yield Span(end - len(last_word[0]), end, "truncated")
