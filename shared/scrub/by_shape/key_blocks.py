"""Private keys in PEM and similar armour, whole or cut short at either end."""

from collections.abc import Iterator

from ..cues import cues
from ..spans import Span, Text, past, regex
from ..words.identifiers import reads_as_words

_KIND = "private-key"
_CUES = cues("private")
_LABEL = r"(?:[A-Z0-9]{1,12} ){0,3}PRIVATE KEY(?: BLOCK)?"
_BEGIN = rf"-{{0,5}} ?BEGIN {_LABEL} ?-{{0,5}}|Private-Lines: \d+"
_END = rf"-{{0,5}}END {_LABEL} ?-{{0,5}}"
# How unencrypted keys open in base64: PKCS#1, PKCS#8, OpenSSH, SEC1, Ed25519, and PEM encoded again.
_OPENINGS = (
    ("MI", r"MII[A-Za-z0-9+/]{3}IBA(?:AK[BC]|DAN)|MIG[HE]AgEAMB|MIGkAgEBBD"),
    ("b3BlbnNzaC1rZXktdjE", "b3BlbnNzaC1rZXktdjE"),
    ("MHcCAQEEI", "MHcCAQEEI"),
    ("MC4CAQAwBQYDK2V", "MC4CAQAwBQYDK2V"),
    ("LS0tLS1CRUdJTi", "LS0tLS1CRUdJTi(?:BQUklWQVRF|BSU0EgUFJJVkFURS|BFQyBQUklWQVRF|BPUEVOU1NIIFBSSVZBVEU)"),
)
_BASE64_LINE = r"[A-Za-z0-9+/=]{20,}+"
_LINE_BREAK = r"(?:\r?\n|(?:\\++r)?\\++n)"
# Between two lines of one key there may be quotes and the prefixes of a viewer, but no sentence.
_PROSE = r"[A-Za-z]{2}[,.:]? [A-Za-z]{2}|-----"
_ARMOUR_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment|Charset|Hash): [^\n\\]*"
_SHORT_LAST_LINE = rf"""{_LINE_BREAK}[ \t]*+(?:\d++[→\t]|[+-])?[ \t]*+[A-Za-z0-9+/=]++(?=\r?$|["'\\.…])"""
_MAX_GAP = 300  # characters


def find_private_keys(text: Text) -> Iterator[Span]:
    raw = text.raw
    for literal, opening in _OPENINGS if text.odd_words else ():
        position = 0 if literal in raw else len(raw)
        while position < len(raw) and (found := regex(opening).search(raw, position)):
            position = max(found.end(), _body_end(raw, found.start()))
            yield Span(found.start(), position, _KIND)
    if _CUES & text.cues and ("PRIVATE KEY" in raw or "Private-Lines" in raw):
        yield from _after_begin_lines(raw)
        yield from _before_end_lines(raw)


def _after_begin_lines(text: str) -> Iterator[Span]:
    position = 0
    while begin := regex(_BEGIN).search(text, position):
        position = _body_end(text, begin.end())
        closing = regex(_END).search(text, position, position + _MAX_GAP)
        between = text[position : closing.start()] if closing else ""
        if position > begin.end():
            position = closing.end() if closing and _is_gap(between) else position
        elif closing and regex(r"\w").search(between) and regex(r"[\w\s+/=\\.→-]++").fullmatch(between):
            position = closing.end()
        else:
            continue  # the line alone, as in code that looks for keys
        yield Span(begin.start(), position, _KIND)


def _body_end(text: str, start: int) -> int:
    end = start
    while line := regex(_BASE64_LINE).search(text, end, end + _MAX_GAP):
        if not _is_gap(text[end : line.start()]):
            break
        end = past(_BASE64_LINE, text, line.start())  # the search may have cut it short
    last = regex(_SHORT_LAST_LINE).match(text, end, end + _MAX_GAP)
    is_word = last and last[0].strip().isalpha() and reads_as_words(last[0])
    return last.end() if last and not is_word else end


def _before_end_lines(text: str) -> Iterator[Span]:
    searched_to = 0
    for closing in regex(_END).finditer(text):
        start = closing.start()
        for line in reversed(list(regex(_BASE64_LINE).finditer(text, searched_to, start))):
            if not _is_gap(text[line.end() : start]):
                break
            start = line.start()
        if start < closing.start():
            # The cut may have left the end of one more line.
            window = max(searched_to, start - 30)
            cut = regex(rf"[A-Za-z0-9+/]++{_LINE_BREAK}\Z").search(text, window, start)
            yield Span(cut.start() if cut and not reads_as_words(cut[0]) else start, closing.end(), _KIND)
        searched_to = closing.end()


def _is_gap(between: str) -> bool:
    if len(between) > _MAX_GAP:
        return False
    between = regex(_ARMOUR_HEADER).sub("", between)
    return between.count("\n") <= 6 and not regex(_PROSE).search(between)
