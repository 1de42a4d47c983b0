"""Reads the value at a position, and tells a literal from something that only stands for one."""

from re import Match
from typing import NamedTuple

from ..spans import MASK, line_before, past, regex
from ..words.identifiers import word_set

# A bare value is judged by this many characters, so rejecting one costs constant time.
_JUDGED_LENGTH = 256

_OPENING = r"""(?:[bruBRU$@]|br|rb)?(\"\"\"|'''|["'`])"""
# Bare values end at a space or an escape that closes them; quotes count only at the end.
_BARE = r"""(?:[^\s"'`\\]++|\\(?![nrt"'\\\s])|["'`](?=[\w!@#$%^*]))++"""
_WHOLE_WORD = r"\S++"

_REFERENCE = (
    r"\$\{|\$\(|\{\{|\{%|<%|#\{|%\(|\(\(|process\.env|os\.environ|op://|vault:|arn:aws|ENC\["
    r"|!(?:Ref|Sub|GetAtt|vault|secret|env)\b|\$[A-Za-z_]\w*(?:->|\[|\.[a-z])"
    r"|(?:\$(?:env:)?[A-Z_][A-Z0-9_]*|\$[a-z_][a-zA-Z_]*\d?|\$[\d@*]+|%[A-Za-z_]+%|%[-+#\d.]*[dqrsvwx])"
    r"(?:$|[\s\\:/]|[).,…]++$)|\\\$[{A-Za-z_]|\\?\|[\w=:]++(?:\\?\||$)|\{![a-z]\w*\}$"
    r"|(?:\{(?:\d?|[A-Za-z_][\w.\[\]'\"()]{0,60}+(?:![rs])?)\}:?)+$"
)
_PLACEHOLDER = (
    r"(?i)[\W_]{0,3}$|:?[*x.•…#_-]+$|<[a-z][\w .'/|-]*>?$|<[|/!].*>$|<[a-z]+>|(?-i:[\[|][A-Z_]+[\]|]$)"
    r"|\[?redacted|\[(?:filtered|hidden|masked)\]|your[a-z_ -]+$|[a-z_-]+[_-]here$"
    r"|[\w.-]{0,16}(?:\.\.\.|…|\*\*\*+|[_-]xxx+)/?$"
)
_PATH = (
    r"(?:~|\.\.?)/[\w./-]*$|/(?:[\w.-]+/)*[a-z][a-z_.-]*/?$|/(?:home|Users|tmp|var|etc|run|opt|usr)/|[A-Z]:\\"
)
_CONSTANTS = word_set("true false !0 !1 null none nil undefined")


class Value(NamedTuple):
    """A word or a string of a text, which a rule may take for a secret."""

    start: int
    end: int
    text: str
    quoted: bool  # whether something other than a space marks its end

    @classmethod
    def at(cls, start: int, text: str, *, quoted: bool = True) -> "Value":
        return cls(start, start + len(text), text, quoted)

    @classmethod
    def of(cls, found: Match[str], group: int | str | None = None, *, quoted: bool = True) -> "Value":
        """Returns a group of the match: by default the last that matched, or else the whole."""
        group = (found.lastindex or 0) if group is None else group
        return cls(*found.span(group), found[group], quoted)


def read_value(text: str, position: int, *, whole_word: bool = False) -> Value | None:
    """Returns the quoted string or bare word at `position`. Pass a bare word to `full_end` to redact it."""
    if opening := regex(_OPENING).match(text, position):
        return _read_quoted(text, opening.end(), opening[1])
    word = regex(_WHOLE_WORD if whole_word else _BARE).match(text, position, position + _JUDGED_LENGTH)
    return Value.of(word, quoted=False) if word else None


def full_end(text: str, value: Value) -> int:
    is_whole = value.quoted or len(value.text) < _JUDGED_LENGTH - 2
    return value.end if is_whole else past(_BARE, text, value.end)


def _read_quoted(text: str, start: int, quote: str) -> Value | None:
    if len(quote) == 3:
        closing = text.find(quote, start)
        end = closing if closing >= 0 else len(text)
        return Value(start, end, text[start:end].strip(), quoted=True)
    # In `input("Password: ")` the quote after the name closes a string.
    if regex(r"\)+[,;:]?(?:\s|$)|, | [+%] |(?<=`)\s").match(text, start) or (
        text[start : start + 1] in " \t\r\n),;+]}.|>\\" and line_before(text, start - 1).count(quote) % 2
    ):
        return None
    end = past(rf"(?:[^{quote}\\]++|\\[\s\S]|''(?=\w))*+", text, start)
    first_line = text[start:end].partition("\n")[0]
    if end > start + len(first_line) and not _closes_lines(text, start, end):
        end = start + len(first_line.rstrip("\r"))
    return Value(start, end, text[start:end], quoted=True)


def _closes_lines(text: str, start: int, end: int) -> bool:
    """Tells whether a string of several lines ends like one, rather than at some later quote."""
    closed = regex(r"""["'`][,;]?[ \t\r]*$""").match(text, end)
    return closed is not None and regex(r"""\n[^\n=:]*+[=:] ?["'`]""").search(text, start, end + 1) is None


def is_literal(value: str) -> bool:
    """Tells a literal from references, placeholders, paths, constants and what is already redacted."""
    head = value[:_JUDGED_LENGTH]
    return not (
        head.lower().rstrip("):") in _CONSTANTS
        or not value.strip(MASK + " \t\r\n.,;:)]}\"'`")
        or ("\n" not in head and (regex(_PLACEHOLDER).match(head) or regex(_PATH).match(head)))
        or regex(_REFERENCE).match(head)
    )


def trim(value: Value, trailing: str = ",;") -> Value:
    """Returns the value without the punctuation after it, or closing brackets that it never opened."""
    text = value.text
    while text and (text[-1] in trailing or _is_unopened(text)):
        text = text[:-1]
    return Value.at(value.start, text, quoted=value.quoted)


def _is_unopened(text: str) -> bool:
    opener = {")": "(", "]": "[", "}": "{"}.get(text[-1])
    return opener is not None and text.count(opener) < text.count(text[-1])
