"""Tells a word that could be somebody's password from the other odd words of a programmer's day."""

from functools import lru_cache

from ..spans import MASK, regex
from ..syntax.values import is_literal
from .identifiers import PROSE_WORDS, STATE_WORDS, TYPE_WORDS, is_scrambled, word_set
from .randomness import is_random
from .vocabulary import is_unusual

_MIXED = r"[^\W\d].*\d|\d.*[^\W\d]{3}|\w[!@#$%^&*~]++\w"
_TECHNICAL = "|".join(
    (
        # These are numbers: versions, addresses, dates, times, sizes and sums.
        r"(?:[a-z][a-z-]*[-@/ ]?)?[v^~]?\d+(?:\.[\dx]+)+(?:[-+:/][\w.+-]+|[a-z]{1,5}\d*)?",
        r"(?:\w*_)?(?:\d{2,4}[-/]\d\d[-/]\d\d|\d{8}T\d{4}|\d\d?:\d\d).*|[\d_,.+]+|(?:\d+[dhms])+",
        r"[~<>]?[\d.,-]+(?:[a-z]{1,2}|[kmg]i?b|bits?|bytes?|chars?|days?|digits?|mins?|secs?|hours?)",
        # These are places: files, hosts, e-mail addresses, URLs, paths, regions and ranges of commits.
        r"[\w@+.-]*[\w*]\.[a-z]{1,6}(?:[:#-]L?\d+)*(?:/.*)?|\w*:?//.*|(?:[a-z]+:)?[a-z]{3,}@[a-z]{3,}",
        r"(?:arn|urn):.*|[\w.~@:>-]*(?:[/\\][\w.@:#*{}\[\]-]*){2,}|(?-i:[a-z][a-z.-]*\d?/[a-z][\w.:@-]*)",
        r"(?:[a-z]+-){1,2}(?:east|west|north|south|central)[a-z]*-?\d[a-z]?|[0-9a-f]{7,}\.\.+[0-9a-f]{7,}",
        # These are standards, products and tickets.
        r"(?:[a-z]+[-_]?)?(?:sha|md|base|utf|argon|pbkdf|aes|rsa|u?int|float|[hrep]s|oauth|ipv|tls|ssl|http|"
        r"x|bcrypt|ed|latin|cp|pkcs|rfc|iso|ec|arm|amd|win|python|gpt|fido|secp|chacha|blake)"
        r"-?v?\d+[a-z]{0,2}(?:[-_/.][\w.-]+)?",
        r"(?:[a-z]+[-_+]?)?(?:k8s|i18n|a11y|e2e|s3|2fa|auth0|log4j|neo4j|sqlite3|psycopg2)(?:[-_.][\w.-]+)?",
        r"(?:cve|ghsa)-[\w-]+|1password|[a-z]+(?:[-_]?v\d+|-\d)|(?-i:[A-Z]{2,8}-\d{1,5})|(?:[\w-]+/[\w-]+|PR)?#\w+",
        # These are code, flags, queries and markup.
        r"[\w.$:]+(?:[(\[<].*[)\]>(\[]|[(\[].{0,3}|\([\w\"']*)|[a-z_]\w*(?:(?:\.|::|->)[a-z_]+)+",
        r"[a-z-]+\(.*|[a-z]+\.[a-z.]+\(.*|(?-i:[A-Z]{2,}\d*(?:_[A-Z]+\d*|_\*)+)|@\w+|--?[a-z][\w=.-]*",
        r"[\w.-]+=[\w\"'.,/-]+|\?\w+=.*|.*(?:<[a-z_-]+>|\{\{|\}\}|\]\(http).*",
    )
)
_NAME = (
    r"[a-z]++\d?(?:[-_.:/]++[a-z0-9]++)++|[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)++|[a-z]{1,5}\d"
    r"|[A-Za-z][a-z]*+(?:[A-Z][a-z]++)++\d|[A-Z]++[a-z]*+\d++(?:[A-Z][a-z]{2,}+){2,}"
)
# What people say about a password, as opposed to the password.
_DESCRIPTIVE = r".*(?:ed|ing|ble|ly|ive|ous|less|ful|tion|ent|ant|ary|ory|ical|correct|secure|safe|valid|n't)"
_REMARKS = word_set(
    "above again already also bad before below best blank broken built complex correct different done down "
    "dummy easy either else enough everywhere fake fine forbidden forgotten forgot generic gone good hard "
    "here inside just known later leak long lost lowercase mine none nothing now null numeric okay old only "
    "other part plain plaintext cleartext private public random ready redacted reset right same secret "
    "secrets shown short similar simple something somewhere static still stale stolen strong success "
    "taken that there too true false under unique unknown unsafe uppercase usual visible weak what whatever "
    "where which within without written wrong yours password passwords passphrase username login "
    "abgelaufen falsch geheim gespeichert korrekt leer richtig sicher unsicher ungültig erforderlich "
    "incorrecta incorrecto correcta obligatoria requerida segura inválida incorreta errada obrigatória "
    "obligatoire requis invalide expiré faux sbagliata errata corretta onjuist verkeerd verplicht "
    "verlopen scaduta caducada expirada vanhentunut utgånget nieaktywne niepoprawne "
    "неверный неправильный обязателен błędne nieprawidłowe wymagane"
)


@lru_cache(maxsize=256)  # several rules, and several nouns of a sentence, ask about one word
def looks_like_password(word: str, min_length: int = 6) -> bool:
    """Tells whether the word is random, or mixes letters with digits or symbols as no technical term does."""
    if len(word) < min_length or MASK in word or regex(r"\s").search(word) or not is_literal(word):
        return False
    head = word[:120]
    may_be_token = regex(r"[\w+/=-]++").fullmatch(head) and not regex(r"/[a-z]{3,}/|^[a-z]{3,}/").search(head)
    if may_be_token and (is_random(head) or (is_scrambled(head) and is_random(head, 8))):
        return True
    return bool(regex(_MIXED).search(head)) and not regex(f"(?i){_TECHNICAL}").fullmatch(head)


def looks_chosen(word: str) -> bool:
    """Tells whether a word looks like a password, and not like the name of a branch, a host or a variable."""
    return looks_like_password(word) and (is_random(word) or not regex(_NAME).fullmatch(word))


def looks_strengthened(word: str) -> bool:
    """Tells whether a word has the letters, digits and symbol that password rules demand and no name has."""
    has_all = regex(r"(?=.*[a-z]{2})(?=.*[A-Z])(?=.*\d)[A-Za-z0-9][\w!@#%*-]{7,63}").fullmatch(word)
    return bool(has_all and regex(r"[!#%]|[@*].*\d$").search(word)) and looks_like_password(word)


def could_be_password(word: str) -> bool:
    """Tells whether any word at all, where a password is due, is one and not a remark about it."""
    if looks_like_password(word, 4) or regex(r"\d{4,}").fullmatch(word):
        return True
    plain = word.lower()
    if not regex(r"(?u)[^\W\d_]++(?:[-_.][^\W\d_]++)*+!*").fullmatch(word) or not is_literal(word):
        return False
    parts = regex(r"[-_.]").split(plain)
    if len(parts) > 2 and not (word.isupper() or "_" in word or any(map(is_common_word, parts))):
        return True
    is_name = len(parts) > 1 and (word.isupper() or "." in word or any(map(_is_remark, parts)))
    return len(word) >= 5 and not is_name and not _is_remark(plain.rstrip("!"))


def looks_made_up(word: str) -> bool:
    """Tells whether a word of letters alone is neither a common word nor shaped like a remark."""
    return is_unusual(word) and not _is_remark(word.lower())


def is_passphrase(phrase: str) -> bool:
    """Tells whether several words are strung together with nothing that would make them a sentence."""
    words = phrase.lower().split()
    return (
        3 <= len(words) <= 24
        and all(regex(r"[a-z]{3,}\d*!?|\d+").fullmatch(word) for word in words)
        and sum(map(is_common_word, words)) <= len(words) // 12
        and (len(words) > 3 or not any(map(_is_remark, words)))
    )


def is_common_word(word: str) -> bool:
    known = word in PROSE_WORDS or word in STATE_WORDS or word in TYPE_WORDS or word in _REMARKS
    return known and word != "correct"  # the best-known passphrase begins so


def _is_remark(word: str) -> bool:
    # Several words run together can end like an adjective, and are longer than nearly any.
    return is_common_word(word) or (len(word) < 14 and regex(_DESCRIPTIVE).fullmatch(word) is not None)
