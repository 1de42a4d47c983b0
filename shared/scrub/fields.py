"""Within a secret's record, tells the fields that hold it from those that only describe it."""

from .names import PROPERTIES, classify
from .words import split_words, word_set

_DESCRIPTIONS = PROPERTIES | word_set(
    "accessor account action age algorithm alias annotations application author by category class comment "
    "commit crc created creator date description duration email engine environment error expiration "
    "expires expiry folder group hostname image issuer kind labels location login message method mode "
    "modified mount namespace org organization owner permissions policies policy port project provider "
    "purpose reason reference region request revision role schema scope scopes server service stage stages state "
    "status subject tags team tenant timestamp title ttl uid updated user username vault warning zone"
)
_VALUE_WORDS = word_set(
    "binary cleartext computed content contents data decrypted default output payload plain plaintext raw "
    "result text val value"
)


def describes(name: str) -> bool:
    words = [word for word in split_words(name[-80:]) if len(word) > 1 and not word.isdigit()]
    return bool(words) and words[-1] in _DESCRIPTIONS and not _is_certain(name)


def holds_value(name: str) -> bool:
    words = split_words(name[-80:])
    return bool(words) and (words[-1] in _VALUE_WORDS or _is_certain(name))


def _is_certain(name: str) -> bool:
    secret = classify(name[-80:])
    return secret is not None and secret.certain
