"""Undoes what hides a secret from the rules: terminal codes, backslash escapes, percent-encoding."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from re import Match

from .spans import Rule, Span, Text, regex

MAX_LAYERS = 4  # JSON in JSON in JSON, with a URL inside
_LONGEST_REMEMBERED = 20_000  # characters

_TERMINAL_CODE = r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)|[()][0-9A-B]|[78=>Mc])?"
_ESCAPES = {
    "\\": r"\\(?:(?:u001[bB]|x1[bB]|033)\[[0-9;]*+[A-Za-z]|u00[0-7][0-9a-fA-F]|[nrt\"'/\\])",
    "%": r"%(?:[2-7][0-9A-Fa-f]|0[AaDd9])",
}
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


def clean(text: str) -> str:
    """Drops NULs and terminal codes, and replaces what UTF-8 cannot encode."""
    text = text.replace("\0", "")
    if "\x1b" in text:
        text = regex(_TERMINAL_CODE).sub("", text)
    try:
        text.encode()
    except UnicodeEncodeError:
        return regex(r"[\ud800-\udfff]").sub("\ufffd", text)
    return text


def find_spans(
    text: str, rules: Sequence[Rule], whole_text_rules: Sequence[Rule] = (), layers: int = MAX_LAYERS
) -> list[Span]:
    """Runs all rules on the text as it is, then `rules` on its escaped lines with each layer decoded."""
    read = _read_or_recall if len(text) <= _LONGEST_REMEMBERED else _read
    readable, spans = read(text, tuple(rules), layers)
    return [span for rule in whole_text_rules for span in rule(readable)] + spans


def _read(text: str, rules: tuple[Rule, ...], layers: int) -> tuple[Text, list[Span]]:
    readable = Text(text)
    spans = [span for rule in rules for span in rule(readable)]
    if layers and ("\\" in text or "%" in text) and (escapes := _escapes_in(text)):
        decoded = _Decoded(text, escapes)
        if decoded.text:
            spans += map(decoded.in_source, find_spans(decoded.text, rules, layers=layers - 1))
    return readable, spans


_read_or_recall = lru_cache(maxsize=256)(_read)  # a session repeats its paths, commands and outputs


def _escapes_in(text: str) -> list[Match[str]]:
    """Returns the escapes in order. No sort holds another, and a search for each is much faster than one."""
    patterns = [regex(pattern) for sign, pattern in _ESCAPES.items() if sign in text]
    return sorted([escape for pattern in patterns for escape in pattern.finditer(text)], key=Match.start)


class _Decoded:
    """The lines of a text that hold escapes, one layer decoded, and the way back to the source."""

    def __init__(self, source: str, escapes: list[Match[str]]) -> None:
        # Where each edit ends, here and in the source.
        self._offsets = [0]
        self._source_offsets = [0]
        self._gaps: list[int] = []  # where lines were dropped
        parts: list[str] = []
        length = position = 0
        for start, end, replacement in _edits(source, escapes):
            parts += source[position:start], replacement
            length += start - position + len(replacement)
            position = end
            self._offsets.append(length)
            self._source_offsets.append(end)
            if not replacement and source.endswith("\n", start, end):
                self._gaps.append(length)
        self.text = "".join(parts)
        self._gaps.append(length + 1)

    def in_source(self, span: Span) -> Span:
        next_gap = self._gaps[bisect_right(self._gaps, span.start)]
        end = span.end if span.end < next_gap else next_gap - self.text.endswith("\n", 0, next_gap)
        return Span(self._source_offset(span.start), self._source_offset(end), span.kind)

    def _source_offset(self, offset: int) -> int:
        edit = bisect_right(self._offsets, offset) - 1
        return self._source_offsets[edit] + offset - self._offsets[edit]


def _edits(source: str, escapes: list[Match[str]]) -> Iterator[tuple[int, int, str]]:
    """Yields the replacements that decode each escape and drop the lines without one."""
    line_end = 0
    for escape in escapes:
        if escape.start() >= line_end:
            yield line_end, source.rfind("\n", 0, escape.start()) + 1, ""
            line_end = source.find("\n", escape.end()) + 1 or len(source)
        yield *escape.span(), _decode(escape[0])
    yield line_end, line_end, ""


def _decode(escape: str) -> str:
    if escape[0] == "%":
        return chr(int(escape[1:], 16))
    if len(escape) == 2:
        return _CONTROLS.get(escape[1], escape[1])
    return "" if "[" in escape else chr(int(escape[2:], 16)).replace("\0", "")
