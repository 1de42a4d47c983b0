"""Tells strings made of words, as identifiers are, from strings that a generator drew."""

from ..spans import regex


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


TYPE_WORDS = word_set(
    "any array bool boolean buffer byte bytes callable char class config credential credentials dict error "
    "field float func function int integer key kind list long map number object option optional provider "
    "self slice str string text this token type uint unknown usize value varchar void"
)
STATE_WORDS = word_set(
    "absent always await blank default disabled empty enabled expired fail failed found hidden include "
    "incorrect inherit invalid lambda missing n/a never new no off ok omit on optional passed present read "
    "required same same-origin set tbd todo typeof unchanged unset valid write yes"
)
PROSE_WORDS = word_set(
    "a an and are as be by can for from if in is it must no not of on or should that the to use used was "
    "when will with"
)

_NAME_PART = r"[A-Z]?[a-z]++|[A-Z]+(?![a-z])|[0-9]++"
_PRONOUNCEABLE = r"(?!.*[^aeiouy]{5})(?!.*q[^u])(?=.*[aeiouy])[a-z]{3,16}"
_SHORT_WORDS = word_set(
    "as at by db do go id if in io is js my no of ok on or os to ui up cfg cmd ctx css dst fmt html http "
    "https jwt msg pkg rpc sdk sql src ssh ssl str tcp tls tmp xml"
)


def split_words(name: str) -> list[str]:
    """Returns a name's words in small letters: `awsSecret_KEY2` gives aws, secret, key and 2."""
    return list(map(str.lower, regex(_NAME_PART).findall(name)))


def reads_as_words(text: str, share: float = 0.7) -> bool:
    """Tells whether at least `share` of the letters and digits belong to something like a word."""
    parts = split_words(text)
    pronounceable = regex(_PRONOUNCEABLE).fullmatch
    in_words = sum(len(part) for part in parts if part in _SHORT_WORDS or pronounceable(part))
    return in_words >= share * sum(map(len, parts))


def is_identifier(text: str) -> bool:
    """Tells strictly whether a string is an identifier, for what is otherwise taken for a token."""
    # Identifiers are short, and the bound keeps a rejected string from being read again and again.
    if len(text) > 64:
        return False
    vowels = sum(map(text.lower().count, "aeiouy"))
    capitals = 0 if text.isupper() else sum(map(str.isupper, text))
    return (
        len(text) >= 3 * max(len(split_words(text)), capitals)
        and 5 * vowels >= len(text)
        and reads_as_words(text, 0.8)
    )


def is_scrambled(text: str) -> bool:
    """Tells whether a short string changes case too often to be a word or an identifier."""
    return len(text) >= 8 and len(regex(r"[a-z][A-Z]").findall(text)) > 1 and not reads_as_words(text, 0.6)


def looks_generated(text: str, min_length: int = 16) -> bool:
    return (
        len(text) >= min_length
        and "://" not in text
        and regex(r"[\w+/=.~:|-]++").fullmatch(text) is not None
        and not reads_as_words(text, 0.8 if len(text) >= 32 or regex(r"[0-9]").search(text) else 0.6)
        and regex(r"[A-Za-z0-9]{8}|[a-z][0-9]*[A-Z]{2}|[A-Z][0-9][a-z]").search(text) is not None
    )
