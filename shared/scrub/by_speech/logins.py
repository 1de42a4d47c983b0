"""A user's name with its password beside it: "log in as admin / X", "sign in as ann with X"."""

from collections.abc import Iterator

from ..spans import Span, Text, line_before, past, regex
from ..syntax.phrases import NEAR, ends_clause, word_at
from ..syntax.values import Value
from ..words.explanations import ID_WORDS
from ..words.identifiers import split_words, word_set
from ..words.passwords import could_be_password, looks_chosen
from ..words.randomness import COMMIT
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
_ROLES = word_set("editor guest logout member members owner register signup staff users viewer")


def find_plain_pairs(text: Text) -> Iterator[Span]:
    """Finds the pairs that are so plain that they hold in any text."""
    if " / " in text.raw:
        yield from _pairs(text.raw, r" / ", 0, len(text.raw))
    if "admin" in text.cues or "root" in text.cues:
        yield from _pairs(text.raw, r"[/:](?:(?<=admin.)|(?<=root.))", 0, len(text.raw))


def find_pairs_in_message(text: Text) -> Iterator[Span]:
    raw = text.raw
    if "admin" in text.cues or "root" in text.cues:
        yield from _chosen_after(r"(?<![\w./:-])(?:admin|root)[:/](?=\w)", raw, 0, len(raw))
    for noun in LOGINS.found_in(text):
        # A heading such as "Credentials:" speaks of the next line.
        end = past(rf"[^\n]{{0,{NEAR}}}+(?:(?<=:)\n[^\n]{{0,{NEAR}}}+)?", raw, noun.end())
        start = noun.start() - len(line_before(raw, noun.start(), NEAR // 2))
        yield from _pairs(raw, r"[/:|]", start, end)
        yield from _chosen_after(_USER_THEN_PASSWORD, raw, start, end)


def _chosen_after(lead: str, text: str, start: int, end: int) -> Iterator[Span]:
    for found in regex(lead).finditer(text, start, end):
        word = word_at(text, found.end())
        if word and not regex(COMMIT).fullmatch(word.text) and looks_chosen(word.text):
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


def _could_be_plain(word: str) -> bool:
    return word.isascii() and word.isalnum() and word.lower() not in _ROLES and could_be_password(word)


def _is_password(text: str, before: str, word: Value, *, is_spaced: bool) -> bool:
    """Tells whether the word is the password of the user whose name ends `before`."""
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
