"""Within a secret's record, tells the fields that hold it from those that only describe it."""

from ..words.identifiers import split_words, word_set
from .names import PROPERTIES, is_surely_secret

# A URL is kept for what it is, so a field of that name needs no exception.
_DESCRIPTIONS = PROPERTIES - word_set("endpoint uri url") | word_set(
    "accessor account action age algorithm alias annotations application author by category class comment "
    "commit crc created creator date description duration email engine environment error expiration expires "
    "expiry folder group hostname image issuer kind labels location login message method mode model modified "
    "mount namespace org organization owner permissions policies policy port project provider purpose reason "
    "reference region request revision role schema scope scopes server service stage stages state status "
    "subject tags team tenant timestamp title ttl uid updated user username vault warning zone"
)
_VALUE_WORDS = word_set(
    "binary cleartext computed content contents data decrypted default output payload plain plaintext raw "
    "result text val value"
)


def describes(name: str) -> bool:
    words = [word for word in split_words(name[-80:]) if len(word) > 1 and not word.isdigit()]
    is_secret = is_surely_secret(name) or words == ["secret", "id"]  # HashiCorp's tools call a token so
    return bool(words) and words[-1] in _DESCRIPTIONS and not is_secret


def holds_value(name: str) -> bool:
    words = split_words(name[-80:])
    return bool(words) and (words[-1] in _VALUE_WORDS or is_surely_secret(name))
