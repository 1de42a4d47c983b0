"""Reads from the words of a request, in any tool's syntax, whether it asks for a secret."""

from enum import IntEnum

from ..by_name.names import PROPERTIES, STEMS, classify
from ..cues import cues, cues_in
from ..spans import regex
from ..words.identifiers import split_words, word_set


class Demand(IntEnum):
    """What the output is expected to hold."""

    NONE = 0
    DOUBTFUL = 1  # keys or tokens, which may be of any sort
    LISTING = 2  # the names of secrets, and perhaps their values beside them
    LIKELY = 3  # a secret among other things
    VALUE = 4  # a secret and little else, so that even a plain word is one


_SECRET_NOUN = (
    r"\w*(?:passw(?:or)?ds?|passphrases?|secrets?|credentials?|apikeys?|vault|keychain|keyring|wallet|lockbox)\w*|"
    r"\w*token|(?!by|com|sur|tres|over|multi)\w*pass(?:xc|age|bolt|code)?|kdbx|\w*pw|pwd|creds?|cred(?:hub|stash)|"
    r"t?otp|psk|jwt|mnemonic|(?:de|un)(?:crypt\w*|seal|protect)|reveal|sensitive|"
    r"u?random|s?rand|securerandom|randomness|pwgen|pwqgen|apg|diceware|gen(?:key|psk)|keygen"
)
_SECRET_PAIR = (
    r"\b(?:(?:access|account|admin|api|app|auth|client|deploy|encryption|host|licen[cs]e|master|primary|private"
    r"|recovery|root|secondary|service|shared|signing|stream|subscription|unlock|unseal) keys?"
    r"|(?:create|gen|generate|new|regenerate|renew|roll|rotate) keys?|keys? (?:create|gen|generate|new|renew"
    r"|regenerate|rotate|string)|tokens (?:create|new|issue|mint)|connection (?:strings?|uri)|secure string|"
    r"(?:recovery|backup) codes?|seed phrase|generate sas|join command|auth string)\b"
)
_DOUBTFUL_NOUNS = word_set("auth key keys pat pin salt sas tokens")
# Every other password manager says what it is in its name or its subcommands.
_MANAGERS = word_set(
    "1password agenix akeyless bao berglas bitwarden bw bws chamber conjur dashlane dcli doppler ejson eyaml "
    "infisical keeper ksm onepassword op rbw sops"
)
# Nearly every command lacks all of these, and need not be taken apart.
_CUES = STEMS | cues(
    "vault wallet otp jwt mnemonic crypt seal protect reveal sensitive rand apg diceware connection secure "
    "recovery backup seed join gpg openssl bitwarden berglas chamber conjur dashlane dcli doppler ejson "
    "eyaml infisical keeper sops agenix lockbox kdbx"
)
_SHORT_SIGNS = r"(?i)\b(?:r?age|bao|r?bws?|ksm|op|pin|sas)\b|pat\b|\.enc\b"
_IMAGE = r"[\w-]++(?:\.\w++)++/[\w/-]++(?::v?\d|:latest|@sha)"
_GETTING = word_set(
    "access cat copy decrypt dump export extract fetch find gen generate get issue lookup print printenv "
    "pull query read retrieve reveal rotate select show view"
)
_LISTING = word_set("describe history info list ls metadata search status tree versions whoami")
_OTHER_WORK = word_set(
    "apply audit bench build check checkout clippy clone compile delete destroy doc fmt help install lint "
    "log logs pytest remove restart revoke rm scan test tests uninstall upgrade validate verify vet"
)
_REVEALING = word_set("access decrypt read reveal")
_NOT_SECRET = word_set("checksum digest fingerprint hashlib hexdigest pub pubkey public")
_SELECTING_FLAGS = word_set("-o --output --query --format --jq -field --field --fields")
_SELECTS_VALUE = r"(?i)(?:value|data|payload|plaintext|password|secret\w*|key)\W*$"
_SELECTS_NAMES = (
    r"""(?i)(?:^|[.\[(=: ]|(?<!secret)_|(?<!secret)(?-i:(?<=[a-z])(?=[A-Z])))"""
    r"""(?:names?|u?ids?|arn|keys(?:\[\])?|length|created\w*|expir\w*)[})\]'"]*$"""
)


def may_demand(request: str) -> bool:
    """Tells quickly whether a request may ask for a secret, so that most need not be taken apart."""
    return bool(_CUES & cues_in(request) or regex(_SHORT_SIGNS).search(request))


def demand_of_words(words: list[str]) -> Demand:
    """Returns how surely a program with its arguments asks for a secret."""
    telling = (word for word in words if not (_names_property(word) or regex(_IMAGE).match(word)))
    parts = [part for word in telling for part in split_words(word)]
    verbs = _verbs_in(words)
    gets = not _GETTING.isdisjoint(verbs)
    if (not gets and _OTHER_WORK & verbs) or _NOT_SECRET.intersection(parts) or words[-1:] == ["version"]:
        return Demand.NONE
    if words[:1] in (["docker"], ["podman"]) and words[1:3] == ["secret", "create"]:
        return Demand.NONE  # it prints the new secret's id
    if not _names_secret(words, parts):
        return _demand_without_noun(words, parts, is_fetched=gets and not _LISTING & verbs)
    pairs = zip(["", *words], words, strict=False)
    selectors = [word for flag, word in pairs if _SELECTING_FLAGS & {flag, word.partition("=")[0]}]
    if any(regex(_SELECTS_VALUE).search(word) for word in selectors):
        return Demand.VALUE
    gets_all = words[-2:] in (["get", "secret"], ["get", "secrets"])
    lists = gets_all or (_LISTING & verbs and not _REVEALING & verbs)
    return Demand.LISTING if lists or any(map(selects_names, selectors)) else Demand.VALUE


def selects_names(selector: str) -> bool:
    """Tells whether a query, as of jq or JSONPath, picks something about a secret and not its value."""
    return regex(_SELECTS_NAMES).search(selector) is not None


def _verbs_in(words: list[str]) -> set[str]:
    """Returns the words that may be verbs, unlike paths, variables and the values of flags."""
    return {
        part
        for previous, word in zip(["", *words], words, strict=False)
        if regex(r"[\w:-]++").fullmatch(word)
        and not (word.isupper() or previous.startswith("-") or word == "--rm")
        for part in split_words(word)
    }


def _names_secret(words: list[str], parts: list[str]) -> bool:
    return bool(
        any(map(regex(_SECRET_NOUN).fullmatch, parts))
        or any(secret.certain for part in parts if len(part) > 5 and (secret := classify(part)))
        or _MANAGERS.intersection(word.rpartition("/")[2] for word in words[:6] if word != "op")
        or words[:1] == ["op"]  # other programs have a subcommand of this name
        or any(word.startswith("op://") for word in words)
        or regex(_SECRET_PAIR).search(" ".join(parts))
    )


def _demand_without_noun(words: list[str], parts: list[str], *, is_fetched: bool) -> Demand:
    if any((word.isupper() and classify(word)) or word.endswith((".gpg", ".age", ".enc")) for word in words):
        return Demand.LIKELY
    if any(map(selects_names, words[1:])):
        return Demand.NONE
    if is_fetched and parts[-1] in ("key", "pat", "pin", "salt"):
        return Demand.LIKELY
    return Demand.DOUBTFUL if _DOUBTFUL_NOUNS.intersection(parts) else Demand.NONE


def _names_property(word: str) -> bool:
    """Tells whether a variable is only about a secret, as `PASSWORD_FILE` and `token_url` are."""
    is_variable = regex(r"[^\W_]*+_\w++").fullmatch(word) is not None
    return is_variable and (split_words(word) or [""])[-1] in PROPERTIES
