"""Grades how much a word, on its own, looks like a password. A higher grade needs less from its context."""

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache

from ..spans import line_before, regex
from ..syntax.values import Value, is_literal
from .explanations import ID_WORDS
from .identifiers import reads_as_words, split_words, word_set
from .passwords import could_be_password, looks_chosen, looks_like_password, looks_made_up
from .randomness import HEX, UUID, is_random
from .vocabulary import is_coined, is_common, is_unusual


class Likeness(IntEnum):
    """How much a word looks like a password."""

    NONE = 0
    POSSIBLE = 1  # an unusual word or a name, which counts only where a password is due
    COINED = 2  # a word that is spelled like no other, which counts in a sentence about a password
    LIKELY = 3  # a word with a number, which counts near any word about access
    GENERATED = 4  # a short random string, which may still be an id
    CERTAIN = 5  # letters, digits and symbols, mixed as in no name


_LONG = 20  # characters, from which a random string is judged by what explains it
_CHARACTER = r"[\w!@#$%^&*~+?.-]"
_WORD = rf"(?<![\w!@#$%^&*~+?.\]/\\\0-]){_CHARACTER}{{6,80}}+(?![\w!@#$%^&*~+?./(\[=\0-]|\\[^rn])"
_WORD_WITH_DIGIT = rf"(?<![A-Za-z])(?=[A-Za-z_!@#$%^&*~+?.-]{{0,40}}+\d){_WORD}"
_SYMBOL = r"[!@#$%^&*]"
_NUMBERED = r"(?P<stem>[A-Za-z][a-z]{3,}+(?:[-_.]?[A-Za-z][a-z]{2,}+){0,3})[-_.#@$&*]?(?P<number>\d{1,6})"
# Digits and symbols stand for letters, as in "s3cr3t", or join two words.
_AS_LETTERS = str.maketrans("013457@$", "oieastas")
_RESPELLED = (
    r"[A-Za-z]++(?:[013457@$]{1,2}+[a-z]++){2,}\d*|[A-Za-z][a-z]{3,}(?!2[a-z])\d{1,4}[A-Za-z][a-z]{3,}"
)
# Examples, things that are counted, and products with their versions are numbered too.
_NUMBERED_THINGS = ID_WORDS | word_set(
    "abc alpine angular auth branch bug centos chrome client debian def demo django example fake feature "
    "fedora file finding fix host issue item java key line login mock mysql node page phase port postgres pr "
    "react server sprint step task test thread unicode ticket token ubuntu user week windows"
)
_NUMBERED_NAME = r"[a-z]+(?:[-_.][a-z]+)*[-_.]\d+|[a-z]+#\d{3}|[a-z]+(?:[A-Z][a-z]+)+\d\d|\w+[-_]\d{3}"
_COUNTING = r"0[1-4]|0\d\d|16|32|64|256"  # a position in a series, or a size in bits
# These are spelled oddly, and people name them beside passwords.
_PRODUCTS = word_set(
    "authelia authentik bitwarden dashlane hashicorp infisical keepassxc kerberos keychain keycloak keyvault "
    "lastpass libsodium openldap postgresql rabbitmq sendgrid sqlalchemy supabase vaultwarden werkzeug"
)
_NOTATION = (
    r"(?:%[-#\d.]*[A-Za-z]\w{0,2})+|[\w.-]+@(?:v?[\d.]+x?|[\w-]+\.[\w.-]+|[A-Za-z]+-[\w-]+)|.*\.\..*"
    r"|[\w.]+\$\d{1,2}|.*[*^]\d?\w+\.[A-Za-z]{3,}|.+#L\d+(?:-L?\d+)?|[$@#&*!%]+[A-Za-z_.-]+\d*|#\d.*"
    r"|0x\w+-0x\w+|[\d*^+.-]+|(?:\$[a-z_]+)+|(?:%\d?[A-Za-z]\W?)+"
    # These are names in code, such as a pointer's type.
    r"|(?:[*&]?[a-z]*[A-Z]2[A-Z]|[*&][A-Za-z]+\d+)(?:[A-Z][a-z]{2,})+"
    # These are percent-encoded.
    r"|(?:[^%]*%(?:[2357][0-9A-F]|0A|40|60)){2}.*|[a-z]+\d*%[23][0-9A-F][A-Za-z][a-z]{2,}"
)
# What follows one of these is a name or a place.
_PLACING = word_set("as at from in into on under")
_NAMING = ID_WORDS - {"md", "sha"} | word_set(
    "account alias assignee author avatar coupon endpoint handle invoice order owner reviewer "
    "branch bucket called cluster database db device file folder host hostname instance "
    "item job model name named namespace node pod profile project realm region repo role schema server "
    "service ssid table tag tenant ticket u user username video"
)


@lru_cache(maxsize=8192)
def likeness(word: str) -> Likeness:
    if word.startswith("-"):
        return Likeness.NONE
    if not regex(r"[\d!@#$%^&*]").search(word):
        return _likeness_of_letters(word)
    bare = word.rstrip("!?")
    if not looks_like_password(bare) or regex(f"{_NOTATION}|{HEX}|{UUID}").fullmatch(bare):
        return Likeness.NONE
    has_symbol = regex(_SYMBOL).search(word) is not None
    is_mixed = not (word.islower() or word.isupper())
    if numbered := regex(_NUMBERED).fullmatch(bare):
        if _is_name(numbered["stem"], numbered["number"], bare):
            return Likeness.POSSIBLE if looks_chosen(word) else Likeness.NONE
        return Likeness.CERTAIN if has_symbol and is_mixed else Likeness.LIKELY
    has_digit = regex(r"\d").search(word) is not None
    if is_random(word, _LONG) and not has_symbol:
        return Likeness.POSSIBLE
    if len(word) >= 8 and is_mixed and not reads_as_words(word) and _is_scattered(word):
        return Likeness.CERTAIN if has_symbol else Likeness.GENERATED
    if len(word) >= 8 and is_mixed and has_symbol and has_digit:
        return Likeness.CERTAIN
    if regex(_RESPELLED).fullmatch(bare) and (is_mixed or not is_coined(bare.translate(_AS_LETTERS))):
        return Likeness.LIKELY
    return Likeness.POSSIBLE if looks_chosen(word) else Likeness.NONE


def _likeness_of_letters(word: str) -> Likeness:
    parts = word.rstrip("!").split("-")
    if len(word) < 8 or is_common(word) or word.lower() in _PRODUCTS or not is_literal(word):
        return Likeness.NONE
    if len(parts) == 1:
        if word.islower() and is_coined(word):
            return Likeness.COINED
        if looks_made_up(word):
            return Likeness.POSSIBLE
        is_odd = not word.islower() and not reads_as_words(word, 0.5) and _is_scattered(word)
        return Likeness.GENERATED if is_odd and len(word) < _LONG and is_random(word, 10) else Likeness.NONE
    if is_coined("".join(parts)) and all(len(part) > 4 and not is_common(part) for part in parts):
        return Likeness.COINED
    is_phrase = all(map(str.isalpha, parts)) and sum(map(len, parts)) >= 12 and could_be_password(word)
    return Likeness.POSSIBLE if is_phrase and not any(map(is_common, parts[-2:])) else Likeness.NONE


def _is_name(stem: str, number: str, word: str) -> bool:
    if not _NUMBERED_THINGS.isdisjoint(split_words(stem)) or regex(_COUNTING).fullmatch(number):
        return True
    return not is_unusual(stem) if len(number) == 1 else regex(_NUMBERED_NAME).fullmatch(word) is not None


def _is_scattered(word: str) -> bool:
    """Tells whether capitals, small letters and digits alternate as they do by chance."""
    parts = len(split_words(word))
    return parts >= 4 and len(word) < 3.3 * parts and len(regex(r"[-_.]").findall(word)) <= len(word) // 8


def needs_no_hint(word: str) -> bool:
    """Tells whether a word is enough of a password to count in a short message or a file of settings."""
    numbered = regex(_NUMBERED).fullmatch(word.rstrip("!"))
    if likeness(word) is not Likeness.LIKELY:
        return likeness(word) > Likeness.LIKELY
    if not numbered:
        return not any(len(part) > 5 and is_common(part) for part in split_words(word))
    stem, digits = numbered["stem"], len(numbered["number"])
    return not is_common(stem) and (digits > 3 or (digits == 3 and len(stem) > 5) or is_coined(stem))


def is_opaque(word: str) -> bool:
    """Tells whether a word is a UUID or long hex, which can be a token as well as an id."""
    return len(word) >= _LONG and regex(f"{UUID}|{HEX}").fullmatch(word) is not None and not word.isdigit()


def words_in(text: str, start: int, end: int, *, with_plain: bool = True) -> Iterator[Value]:
    """Yields the words that could be a password, without the punctuation and emphasis around them."""
    for found in regex(_WORD if with_plain else _WORD_WITH_DIGIT).finditer(text, start, end):
        word = found[0].rstrip(".?").removesuffix("**")
        offset = 2 if word.startswith("**") else 0
        if len(word) - offset >= 6 and (likeness(word[offset:]) or is_opaque(word)):
            yield Value.at(found.start() + offset, word[offset:], quoted=False)


def is_named(text: str, word: Value) -> bool:
    """Tells whether the word before it says that this one is an id, a user, a host or the like."""
    before = line_before(text, word.start, 30)
    if regex(r"\W? as an? ").match(text, word.end):
        return True
    if regex(r"""[?&](?!p)\w++=\Z|://[^\s/]*+\Z|"login": ?"\Z""").search(before):
        return True
    label = regex(r"""([A-Za-z][A-Za-z_-]*+)(?: is| was)?[\s"'`:=*]*+\Z""").search(before)
    if not label or regex(r"(?i)\b(?:type|key|typing|put|salasana) [io]n\W*\Z").search(before):
        return False
    return split_words(label[1])[-1].removesuffix("s") in _NAMING or label[1] in _PLACING
