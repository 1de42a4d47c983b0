"""Extra caution for a raw payload whose structure is unknown."""

from collections.abc import Iterator

from .by_command.secret_files import SECRET_FILE, is_secret_file
from .spans import Span, Text, marker, past, regex

_DIAGNOSTIC_FIELD = r'"(?:hook_event_name|tool_name)": ?"[\w-]{1,60}"'
_ENV_LINE = r"""(?:^|\\[nt]|\\u2192|["→])(?:export )?[A-Z][A-Z0-9_]*+=((?:[^\n\\"]|\\[^n])++)"""


def names_secret_file(raw: str) -> bool:
    unescaped = regex(r"\\++[nrt]?").sub(" ", raw) + " " + regex(r"\\++/?").sub("/", raw)
    return any(is_secret_file(word.rstrip("./")) for word in set(regex(r"[\w./*-]++").findall(unescaped)))


def summarise(raw: str) -> str:
    """Returns all that is kept of a payload that may hold a secret file."""
    return " ".join([*regex(_DIAGNOSTIC_FIELD).findall(raw)[:2], marker(SECRET_FILE)])


def find_unparsed_leftovers(text: Text) -> Iterator[Span]:
    # The file's name may be in the part that was lost, so any line like those of a .env file goes.
    yield from (Span(*found.span(1), SECRET_FILE) for found in regex(_ENV_LINE).finditer(text.raw))
    # A cut can leave too little of a secret to recognise.
    last_word = past(r"""[^\s"]*+""", text.raw[::-1].lstrip())
    if last_word >= 8 and text.raw.lstrip().startswith(("{", "[")):
        end = len(text.raw.rstrip())
        yield Span(end - last_word, end, "truncated")
