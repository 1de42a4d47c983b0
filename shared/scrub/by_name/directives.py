"""Weighs each password-like word of a file or an output against the other words of its line."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice

from ..spans import LINE_PREFIX, Span, Text, line_before, past, regex
from ..syntax.tables import line_end
from ..syntax.values import Value
from ..words.explanations import ID_WORDS
from ..words.identifiers import PROSE_WORDS, split_words
from ..words.likeness import Likeness, is_named, is_opaque, likeness, needs_no_hint, words_in
from .names import PROPERTIES, is_surely_secret

KIND = "password"

_LONGEST_LINE = 300  # characters
_MOST_LINES = 1000  # of a file of settings
# A directive has words and quoted strings, and none of the punctuation of code or of a sentence.
_ARGUMENT = r""""[^"\n]*+"|'[^'\n]*+'|[^\s"'(){}\[\]=,;:<`|]++"""
_DIRECTIVE = rf"{LINE_PREFIX}[ \t]*+([\w.-]++(?:(?:[ \t]++|:=? ?)(?:{_ARGUMENT})){{1,14}}+);?\s*+"
_SECRET_CUE = r"(?i)(?<!proxy_)(?<!cgi_)(?<!by)pass|pw|secret|auth(?!or\b)|key|token|cred|psk|community"
_CUE = rf"{_SECRET_CUE}|login|user"
_KEY = r"(?i)(?:.*[-_])?(?:auth|key|md5)|\w*community|key-string"
_DIGIT_IN_WORD = r"\d(?:(?<=[A-Za-z]\d)|[A-Za-z]|(?<=[a-z][-_.#@]\d)\d)"
_VALUE_BELOW = (
    rf"""(?i)\n{LINE_PREFIX}[^\w\n]*+(?:\d++\)|v(?:al(?:ue)?)?\b|(?=[\w!@#%*-]{{7,}}+\r?$))[\s"':=>|]*+"""
)
_AFTER_ACCOUNT = r"""(?:^|\s)(?:"[\w.@-]++"[ \t]++"|(?:[A-Za-z][\w.@-]*+:){1,2}(?:\{\w++\})?)\Z"""
_BEFORE_HOST = r"\w[:/]([\w!#*-]++)@(?!sha\d|v?\d+\.?\d*\b(?!\.\d+\.))\w"
_APART = r"""[\s"'`:=,>(|\u3000-\uffff]?\.(?:[\s"'`,;:<)|.?\\\u3000-\uffff]|\Z)"""


def find_certain(text: Text, symbols: list[int]) -> Iterator[Span]:
    """Finds the words that can only be passwords, among those with a symbol at one of these offsets."""
    raw, read_to = text.raw, 0
    for symbol in symbols:
        if symbol < read_to:
            continue
        start = max(read_to, symbol - 40)
        start = max(start, raw.rfind(" ", start, symbol))
        read_to = past(r"\S{0,80}+", raw, symbol + 1)
        for word in words_in(raw, start, read_to):
            if likeness(word.text) is Likeness.CERTAIN and _stands_apart(raw, word):
                yield Span(word.start, word.end, KIND)
        login = regex(_BEFORE_HOST).search(raw, start, read_to) if "@" in raw[start:read_to] else None
        if login and needs_no_hint(login[1]) and "//" not in raw[start : login.start()]:
            yield Span(*login.span(1), KIND)


def _stands_apart(text: str, word: Value) -> bool:
    """Tells whether a word stands by itself, and not among the symbols of minified code or binary data."""
    edges = text[word.start - 1 : word.start] + "." + text[word.end : word.end + 1]
    return bool(regex(_APART).match(edges)) and len(word.text) <= 40 and not is_named(text, word)


def find_in_cued_lines(text: Text, stems: frozenset[str]) -> Iterator[Span]:
    """Reads each line that holds one of the `stems`."""
    raw, value_below = text.raw, regex(_VALUE_BELOW).match
    for end in {found.end() for stem in stems for found in regex(stem + r".*+").finditer(text.folded)}:
        line = line_before(raw, end, _LONGEST_LINE)
        if len(line) < _LONGEST_LINE:
            for span in _in_line(line):
                yield span.moved(end - len(line))
            if below := value_below(raw, end, end + 60):
                yield from _spans(raw, _under_name(raw, line, below.end()))


@lru_cache(maxsize=8192)  # a session reads and edits the same lines again and again
def _in_line(line: str) -> tuple[Span, ...]:
    directive = regex(_DIRECTIVE).fullmatch(line)
    if directive and _is_no_sentence(directive[1]):
        return tuple(_spans(line, _in_directive(line, *directive.span(1))))
    with_plain = "assw" in line or "_pw" in line or "_pass" in line or "PASS " in line
    if with_plain or regex(_DIGIT_IN_WORD).search(line):
        return tuple(_spans(line, _in_other_line(line, with_plain=with_plain)))
    return ()


def find_in_settings(text: Text, *, of_accounts: bool) -> Iterator[Span]:
    """Reads a file of settings. In one that is named after users or logins, less is asked of a word."""
    raw = text.raw
    for line in islice(regex(r"[^\n]{1,300}+").finditer(raw), _MOST_LINES):
        words = (word for word in words_in(raw, *line.span()) if likeness(word.text))
        yield from _spans(raw, (w for w in words if _is_set(raw, w, *line.span(), of_accounts=of_accounts)))


def _spans(text: str, words: Iterable[Value]) -> Iterator[Span]:
    return (Span(word.start, word.end, KIND) for word in words if not is_named(text, word))


def _names_in(text: str, start: int, end: int) -> list[str]:
    return regex(r"[\w-]++").findall(text, start, end)


def _has_cue(names: list[str], cue: str) -> bool:
    return any(regex(cue).search(name) and PROPERTIES.isdisjoint(split_words(name)[-1:]) for name in names)


def _names_secret(name: str) -> bool:
    return is_surely_secret(name) and regex(_SECRET_CUE).search(name) is not None


def _names_password(name: str) -> bool:
    return _has_cue([name], r"(?i:passw|_pw|_pass$)|^PASS$")


def _is_no_sentence(line: str) -> bool:
    return line.isascii() and (PROSE_WORDS & set(line.lower().split())) <= {"on", "no", "use"}


def _in_directive(text: str, start: int, end: int) -> Iterator[Value]:
    for word in words_in(text, start, end):
        grade = likeness(word.text)
        if (grade or is_opaque(word.text)) and word.start > start:
            names = _names_in(text, start, word.start)
            is_likely = grade >= Likeness.LIKELY and (_has_cue(names, _CUE) or needs_no_hint(word.text))
            if is_likely or _is_due(text, word, names, is_last=not text[word.end : end].strip("\"' ")):
                yield word


def _is_due(text: str, word: Value, names: list[str], *, is_last: bool) -> bool:
    """Tells whether a lesser word or hex counts: after a secret's name, or last in a line with one."""
    named = [name for name in names if not name.isdigit()]
    if not named or any(ID_WORDS.intersection(split_words(name)) for name in named[-2:]):
        return False
    # A directive has a name of several parts, a number or quotes, where a phrase has only words.
    is_setting = text[word.start - 1] in ":\"'" or any(
        regex(r"[a-z][-_A-Z][a-z]|^\d+$|[a-z](?:pw|secret|pass)$").search(name) for name in names
    )
    if likeness(word.text) is Likeness.COINED and _has_cue(names[-3 if is_setting else -1 :], _SECRET_CUE):
        return True
    if not is_setting:
        return len(named) > 1 and named[-1] in ("password", "secret") and is_last and named[0].islower()
    if any(map(_names_secret, named[-1 - is_last :])):
        return "-" not in word.text or named[-1].endswith(("password", "pass")) or is_opaque(word.text)
    is_key = regex(_KEY).fullmatch(named[-1]) or (is_last and named[0].lower().endswith("auth"))
    return bool(is_key) and word.text.isalpha() and ": " not in line_before(text, word.start, 3)


def _in_other_line(line: str, *, with_plain: bool) -> Iterator[Value]:
    """Yields the passwords in a line that may be code, where most words count only if quoted or last."""
    for word in words_in(line, 0, len(line), with_plain=with_plain):
        grade, lead = likeness(word.text), line[word.start - 1 : word.start]
        if grade is Likeness.COINED:
            if lead in " =\"'" and any(map(_names_password, _names_in(line, 0, word.start)[-1:])):
                yield word
        elif grade >= Likeness.LIKELY:
            is_data = lead in "\"'>|" or regex(r"\s*+(?:$|\|)").match(line, word.end)
            is_cued = is_data and _has_cue(_names_in(line, 0, word.start)[-5:], _CUE)
            if is_cued or (grade is Likeness.LIKELY and needs_no_hint(word.text)):
                yield word


def _under_name(text: str, line: str, position: int) -> Iterator[Value]:
    """Yields the password at the position, if the line above ends in a secret's name, as in a listing."""
    if any(map(_names_secret, _names_in(line, 0, len(line))[-1:])):
        least = Likeness.POSSIBLE if text[position - 1] in "\"'" else Likeness.COINED
        words = words_in(text, position, min(line_end(text, position), position + 100))
        yield from (word for word in words if word.start == position and likeness(word.text) >= least)


def _is_set(text: str, word: Value, start: int, end: int, *, of_accounts: bool) -> bool:
    before, grade = text[start : word.start], likeness(word.text)
    if regex(_AFTER_ACCOUNT).search(before) and (of_accounts or grade >= Likeness.COINED):
        return "@" not in word.text or grade is Likeness.CERTAIN
    name = regex(r"""([\w-]++)[ \t=:"']++\Z""").search(before[-80:])
    if name and word.text.isalpha() and _names_secret(name[1]) and not regex(r"[#;] ").search(before):
        return True
    is_first = regex(rf"{LINE_PREFIX}(?:\d++,)?\W*+").fullmatch(before)
    is_user = is_first and text[word.end : end].strip("\"' \r")
    return not is_user and (needs_no_hint(word.text) or (of_accounts and grade >= Likeness.COINED))
