"""Which names promise a secret, and where a text mentions them."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ..cues import cues
from ..spans import Text, past, regex
from ..words.identifiers import split_words, word_set

MAX_NAME = 80  # characters


class SecretName(NamedTuple):
    """What a name says about its value."""

    kind: str
    # An uncertain name (`cache_key`, `auth`) counts only when its value looks generated.
    certain: bool


class Mention(NamedTuple):
    """A secret-looking name at its place in a text."""

    name: str
    start: int
    end: int
    kind: str
    certain: bool


_PASSWORD_WORDS = word_set("pass pw pwd passcode pswd psk")
_ENDINGS = {
    "password": "password passwords passwd passphrase dbpass sshpass storepass keypass requirepass "
    "bindpw rootpw passwort kennwort wachtwoord senha contrasena",
    "secret": "secret credential credentials masterauth",
    "token": "token",
    "api-key": "apikey apikeys accesskey secretkey privatekey privkey authkey masterkey",
}
_SPLIT_ENDINGS = [(kind, tuple(endings.split())) for kind, endings in _ENDINGS.items()]
_KEY_QUALIFIERS = word_set(
    "access account admin aes api app application auth client consumer crypto decryption deploy encryption "
    "hmac jwt licence license master preshared private role secret service signing ssh subscription"
)
_UNCERTAIN_WORDS = word_set(
    "auth authorization bearer creds key keys pat salt secrets sessid sessionid phpsessid jsessionid sig "
    "tokens"
)
# These issue tokens with no shape of their own.
_VENDORS = cues(
    "atlassian cloudflare cohere confluence datadog discord heroku jira mailgun netlify relic supabase "
    "telegr twilio vercel"
)
# A last word that leaves the meaning alone: `SECRET_KEY_BASE`, `DB_PASSWORD_PROD`.
_VARIANTS = word_set(
    "b base backup confirm confirmation data dev development hex live local new old plain plaintext prod "
    "production raw staging string test v value"
)
# A last word that makes the name one of a secret's properties: `token_url`, `API_KEY_ID`.
PROPERTIES = word_set(
    "address arn at branch checksum commit count digest dir domain endpoint env etag field file fingerprint "
    "format hash header host id ids integrity label len length name names path pattern prefix ref regex rev "
    "sha size source time type uri url uuid var version"
)
# Tokens and keys that protect nothing.
_HARMLESS_QUALIFIERS = word_set(
    "bos cache cancel cancellation cls continuation end eos foreign idempotency mask max min next num pad "
    "page pagination partition per pub public publishable recv sep sort start stop unk"
)
# The words that make `pass` a traversal or a verdict.
_NOT_PASSWORDS = word_set("all first last multi must one render second should single tests to two")

_OWNERS = word_set("admin db mysql postgres redis root smtp user")

# Every secret-looking name holds one of these.
STEMS = _VENDORS | cues(
    "auth bearer contrasena cred kennwort key pass psk pswd pw salt secret senha sessid "
    "sessionid token wachtwoord"
)
# These are part of too many other words, and only count with a value that looks generated.
_SHORT_STEMS = {"pat": "pat(?![a-z])", "sig": "sig(?==)"}
_SHORT_CUES = cues(" ".join(_SHORT_STEMS))


@lru_cache(maxsize=4096)
def classify(name: str) -> SecretName | None:
    words = [word for word in split_words(name) if not word.isdigit()]
    while len(words) > 1 and words[-1] in _VARIANTS:
        words.pop()
    if not words or words[-1] in PROPERTIES or name.lower() == "1password":
        return None
    last, previous = words[-1], words[-2] if len(words) > 1 else ""
    if last in ("token", "tokens", "key", "keys") and previous in _HARMLESS_QUALIFIERS:
        return None
    if last in _PASSWORD_WORDS:
        return SecretName("password", previous not in _NOT_PASSWORDS)
    if last == "key" and (previous in _KEY_QUALIFIERS or words[-3:-1] == ["pre", "shared"]):
        return SecretName("secret" if previous == "secret" else "api-key", True)
    if kind := _kind_by_ending(last):
        return SecretName(kind, True)
    kind = next(filter(None, map(_kind_by_ending, words)), None)
    if kind or last in _UNCERTAIN_WORDS or "key" in words or any(each in name.lower() for each in _VENDORS):
        # In `PASSWORD_ADMIN`, the last word only says whose it is.
        return SecretName(kind or "secret", name.isupper() and kind == "password" and last in _OWNERS)
    return None


def is_surely_secret(name: str) -> bool:
    secret = classify(name[-MAX_NAME:])
    return secret is not None and secret.certain


def _kind_by_ending(word: str) -> str | None:
    return next((kind for kind, endings in _SPLIT_ENDINGS if word.endswith(endings)), None)


def stems_in(text: Text) -> list[str]:
    """Returns a pattern for each stem that the text holds. Apart, they are much faster than joined."""
    stems = list(STEMS & text.cues)
    if text.odd_words:
        short = [_SHORT_STEMS[cue] for cue in _SHORT_CUES & text.cues]
        stems += [stem for stem in short if regex(stem).search(text.folded)]
    return stems


def mentions(text: Text, stems: list[str]) -> Iterator[Mention]:
    """Yields each secret-looking name that holds one of the `stems`, in order."""
    folded = text.folded
    ends = {found.end() for stem in stems for found in regex(stem + r"[\w-]*+").finditer(folded)}
    for end in sorted(ends):
        length = past(r"[\w.-]*+", text.raw[max(0, end - MAX_NAME) : end][::-1])
        name = text.raw[end - length : end].lstrip("-.")
        if secret := classify(name):
            yield Mention(name, end - len(name), end, *secret)
