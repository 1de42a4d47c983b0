"""A user's name with its password beside it: "log in as admin / X", "sign in as ann with X"."""

from collections.abc import Iterator

from ..spans import Span, Text, line_before, regex
from ..syntax.phrases import NEAR, ends_clause, word_at
from ..syntax.values import Value
from ..words.explanations import ID_WORDS
from ..words.identifiers import split_words, word_set
from ..words.passwords import could_be_password, looks_chosen
from ..words.vocabulary import is_unusual
from .nouns import LOGINS

_USUAL_USER = r"(?i)admin\w*|root|postgres|sa|[\w.+-]{1,64}@[\w.-]{1,64}"
_INTRODUCTION = r"(?i)(?:\b(?:as|with|using|is|are|use|als|mit|avec|con|como|login|cred\w*)|:)\W*\Z"
_USER_THEN_PASSWORD = (
    r"""(?i)(?:\b(?:as|u|user(?:name)?|login)(?::| is)? \S{1,80}+ (?:with|using|and|/|p:)"""
    r"""|\bto (?:authenticate|log ?in|sign ?in):|(?:\badmin|\broot"""
    r"""|@[\w-]{1,64}+\.[\w.-]{1,64}+)[`"']?(?:,| and| with| -)?) (?=\S)"""
)
# In "admin / viewer", both words are roles.
_NOT_PASSWORDS = word_set("editor guest logout member members owner register signup staff users viewer")


def find_plain_pairs(text: Text) -> Iterator[Span]:
    """These hold in any text."""
    if " / " in text.raw:
        yield from _pairs(text.raw, r" / ", 0, len(text.raw))
    if "admin" in text.cues or "root" in text.cues:
        yield from _pairs(text.raw, r"[/:](?:(?<=admin.)|(?<=root.))", 0, len(text.raw))


def find_pairs_in_message(text: Text) -> Iterator[Span]:
    raw = text.raw
    names_admin = "admin" in text.cues or "root" in text.cues
    for lead in regex(r"(?<![\w./:-])(?:admin|root)[:/](?=\w)").finditer(raw) if names_admin else ():
        if (word := word_at(raw, lead.end())) and looks_chosen(word.text) and _is_no_hash(word.text):
            yield Span(word.start, word.end, "password")
    for noun in LOGINS.found_in(text):
        # A heading such as "Credentials:" speaks of the next line.
        stretch = regex(rf"[^\n]{{0,{NEAR}}}+(?:(?<=:)\n[^\n]{{0,{NEAR}}}+)?").match(raw, noun.end())
        start = noun.start() - len(line_before(raw, noun.start(), NEAR // 2))
        end = stretch.end() if stretch else noun.end()
        yield from _pairs(raw, r"[/:|]", start, end)
        for lead in regex(_USER_THEN_PASSWORD).finditer(raw, start, end):
            if (word := word_at(raw, lead.end())) and _is_no_hash(word.text) and looks_chosen(word.text):
                yield Span(word.start, word.end, "password")


def _pairs(text: str, dividers: str, start: int, end: int) -> Iterator[Span]:
    for divider in regex(dividers).finditer(text, start, end):
        position = divider.end() + text.startswith(" ", divider.end())
        is_spaced = text.endswith(" ", 0, position)
        if is_spaced and divider[0] == ":":
            continue
        word = word_at(text, position)
        if word and (looks_chosen(word.text) or _could_be_plain(word.text)):
            before = line_before(text, divider.start(), NEAR).rstrip(" `\"'*")
            if _is_password(text, before, word, is_spaced=is_spaced):
                yield Span(word.start, word.end, "password")


def _is_no_hash(word: str) -> bool:
    return not regex(r"[0-9a-f]{7,12}|[0-9a-f]{40}").fullmatch(word)


def _could_be_plain(word: str) -> bool:
    return (
        word.isascii() and word.isalnum() and word.lower() not in _NOT_PASSWORDS and could_be_password(word)
    )


def _is_password(text: str, before: str, word: Value, *, is_spaced: bool) -> bool:
    """`before` is the line up to the end of the user's name."""
    reversed_user = regex(r"[\w.@+-]++(?=\Z|[\s`\"'(*]|[^ -~])").match(before[::-1])
    if not reversed_user:
        return False
    user, lead = reversed_user[0][::-1], before[: -reversed_user.end()]
    if ID_WORDS.intersection(split_words(user)[-1:]):
        return False
    is_usual = regex(_USUAL_USER).fullmatch(user) is not None
    around = f"{lead[-NEAR:]} {text[word.end : word.end + 20].partition(chr(10))[0]}"
    is_login = regex(LOGINS.pattern).search(around.lower()) is not None
    is_introduced = regex(_INTRODUCTION).search(lead[-20:]) is not None
    if not is_login:
        # Python joins paths with a slash too, as in `root / "data2"`.
        is_alone = is_usual and is_spaced and text[word.start - 1] not in "\"'"
        return is_alone and (looks_chosen(word.text) or (user != "root" and is_unusual(word.text)))
    if looks_chosen(word.text):
        return is_usual or is_spaced or is_introduced
    if is_usual and is_unusual(word.text):
        return is_spaced or is_introduced
    fits = is_usual or (is_spaced and (is_unusual(word.text) or lead.rstrip(" `").endswith(" as")))
    return fits and is_introduced and ends_clause(text, word)
