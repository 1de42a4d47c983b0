"""Secrets that a sentence states: "the password is hunter2", "log in with password hunter2!"."""

from ..spans import line_before, regex
from ..syntax.values import Value, read_value, trim
from ..words.identifiers import is_scrambled, looks_generated
from .literals import secrets_among
from .names import Mention

_OWNER = r" (?:for|of|to|on) (?:[\w@.'-]{1,60} ){0,3}[\w@.'-]{1,60}"
_VERB = r" (?:is|was|(?:is |was |has been )?(?:(?:re)?set|changed) to|to|ist)(?: now| still| just)?:? "
_LINK = rf"(?P<link>(?:{_OWNER})?{_VERB}|{_OWNER}: | ?[是は] ?)| "
_PASSWORD_LIKE = r"[A-Za-z]\d|\d[A-Za-z]{3}|\w[!@#$%^&*]\w|[A-Za-z][-_]\d|^\d{5,}$"
_TECHNICAL_TERM = r"(?i)\s|^[(\[{]|^[a-z_-]+[(=]|^(?:sha|md|base|utf|argon|pbkdf|aes|rsa|u?int)-?\d"
_DESCRIPTIVE = (
    r"(?i).*(?:ed|ing|ble|ly|ive|correct|secure|safe|valid)|"
    r"wrong|right|weak|strong|short|long|simple|complex|secret|private|unique|different|stolen|forgotten"
)


def stated_in_prose(text: str, mention: Mention) -> list[Value]:
    link = regex(_LINK).match(text, mention.end)
    if not link or mention.name.lower() in ("pass", "pwd"):
        return []
    before = line_before(text, mention.start, 24).lower()
    if mention.name.lower() == "key" and before.endswith(("api ", "access ", "secret ")):
        mention = mention._replace(name="api key", kind="api-key", certain=True)
    value = read_value(text, link.end()) if mention.certain else None
    if not value:
        return []
    value = value if value.quoted else trim(value, ".,;:?*")
    if mention.kind != "password" or mention.name.endswith("s"):
        plausible = looks_generated(value.text, 10 if link["link"] else 20)
    elif link["link"]:
        plausible = value.quoted or _is_password_like(value.text, 4) or _is_confided(text, before, value)
    else:
        plausible = _is_password_like(value.text, 6)
    return secrets_among(mention, value) if plausible else []


def _is_password_like(word: str, min_length: int) -> bool:
    if looks_generated(word) or is_scrambled(word):
        return True
    mixed = len(word) >= min_length and regex(_PASSWORD_LIKE).search(word) is not None
    return mixed and not regex(_TECHNICAL_TERM).search(word)


def _is_confided(text: str, before: str, value: Value) -> bool:
    """Tells whether a plain word ends "my password is ..." and does not describe the password."""
    return bool(
        len(value.text) >= 6
        and regex(r"\b(?:my|our) (?:\w+ )?$").search(before)
        and regex(r"[.,]?(?:\r?$|(?<=[.,]) )").match(text, value.end)
        and not regex(_DESCRIPTIVE).fullmatch(value.text)
    )
