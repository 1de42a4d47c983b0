"""Reads the value at a position, and tells a literal from something that only stands for one."""

from typing import NamedTuple

from ..spans import MASK, line_before, regex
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
    start: int
    end: int
    text: str
    quoted: bool


def read_value(text: str, position: int, *, whole_word: bool = False) -> Value | None:
    """The quoted string or bare word at `position`. Pass a bare word to `full_end` before redacting."""
    if opening := regex(_OPENING).match(text, position):
        return _read_quoted(text, opening.end(), opening[1])
    word = regex(_WHOLE_WORD if whole_word else _BARE).match(text, position, position + _JUDGED_LENGTH)
    return Value(*word.span(), word[0], quoted=False) if word else None


def full_end(text: str, value: Value) -> int:
    if value.quoted or len(value.text) < _JUDGED_LENGTH - 2:
        return value.end
    rest = regex(_BARE).match(text, value.end)
    return rest.end() if rest else value.end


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
    body = regex(rf"(?:[^{quote}\\]++|\\[\s\S]|''(?=\w))*+").match(text, start)
    end = body.end() if body else start
    first_line = text[start:end].partition("\n")[0]
    if end > start + len(first_line) and not _closes_lines(text, start, end):
        end = start + len(first_line.rstrip("\r"))
    return Value(start, end, text[start:end], quoted=True)


def _closes_lines(text: str, start: int, end: int) -> bool:
    """Whether a string that runs over several lines ends like one, rather than at some later quote."""
    closed = regex(r"""["'`][,;]?[ \t\r]*$""").match(text, end)
    return closed is not None and regex(r"""\n[^\n=:]*+[=:] ?["'`]""").search(text, start, end + 1) is None


def is_literal(value: str) -> bool:
    """False for references, placeholders, paths and constants, and for what is already redacted."""
    head = value[:_JUDGED_LENGTH]
    return not (
        head.lower().rstrip("):") in _CONSTANTS
        or not value.strip(MASK + " \t\r\n.,;:)]}\"'`")
        or ("\n" not in head and any(regex(pattern).match(head) for pattern in (_PLACEHOLDER, _PATH)))
        or regex(_REFERENCE).match(head)
    )


def trim(value: Value, trailing: str = ",;") -> Value:
    """Give back to the surrounding text its punctuation and the brackets that the value never opened."""
    text = value.text
    while text and (text[-1] in trailing or _is_unopened(text)):
        text = text[:-1]
    return Value(value.start, value.start + len(text), text, value.quoted)


def _is_unopened(text: str) -> bool:
    opener = {")": "(", "]": "[", "}": "{"}.get(text[-1])
    return opener is not None and text.count(opener) < text.count(text[-1])
