"""Credentials in URLs, authorization headers and cookies."""

import binascii
from collections.abc import Iterator

from ..cues import cues
from ..spans import Span, Text, regex
from ..syntax.values import is_literal
from ..words.identifiers import looks_generated, reads_as_words, word_set

# The password runs to the last `@` that a host follows, since people leave `@`, `#` and `/` unescaped.
_URL_PASSWORD = r"""://[^\s:/"'`<>\[]{0,128}+:((?:(?!://)[^\s"`]){1,2048})@(?=[\w\[$%{/<(-]|$)"""
_URL_TOKEN = r"://([\w.~+=-]{16,}+)(?::(?:x-oauth-basic)?)?@"
# Go's MySQL driver and Oracle's JDBC driver write credentials without a scheme.
_DSN_PASSWORDS = (
    ("@tcp(", r"""(?<![\w.-])[\w.-]{1,64}+:([^\s:"'`]{1,128})@tcp\("""),
    ("jdbc:oracle:", r"jdbc:oracle:\w+:\w+/([^\s@]{1,128})@"),
)
_HEADER_VALUE = r"""["']?\]?[ \t]{0,8}(?::|=>?|(?<=["']),)[ \t]{0,40}\[?["'`]?"""
_SCHEMES = "bearer|basic|digest|negotiate|ntlm|bot|oauth|ssws|splunk|dpop|[a-z-]{0,20}(?:token|key)"
_CREDENTIAL = r"""([^\s"'`\\,;)\]]++)"""
_AUTHORIZATION = rf"authorization{_HEADER_VALUE}((?:{_SCHEMES})[ \t]++)?{_CREDENTIAL}"
_BASIC = r"Basic ((?:[A-Za-z0-9+/]{4}){2,}+(?:[A-Za-z0-9+/]{2,3}={1,2})?)(?![\w=])"
_DESCRIPTION = r"(?i)(?:tokens?|auth\w*|headers?|credentials?|jwt|or|and|username=?|realm=?)\W*"
_COOKIES = rf"""(?:cookie{_HEADER_VALUE}|-cookie[ =]["']?)(?=[\w.%-]{{1,80}}=)([^\n"'`\\]++)"""
_CURL_COOKIES = r"""curl\b[^\n]{0,400}?\s-b ["']?(?=[\w.%-]{1,80}=)([^\n"'`\\]++)"""
_AUTHORIZATION_CUES = cues("authorization bearer basic digest")
_COOKIE_CUES = cues("cookie curl")
_COOKIE_ATTRIBUTES = word_set("domain expires max-age path priority samesite")


def find_url_credentials(text: Text) -> Iterator[Span]:
    if "@" not in text.raw:
        return
    for found in regex(_URL_PASSWORD).finditer(text.raw):
        # An `@` further on, in the path or the next field, is not the end of the password.
        password = regex(r"@[\w.-]+(?::\d+)?(?:/[\w.-]*[/?@]|\?\w+=|['),;]\W)").split(found[1])[0]
        is_port = regex(r"(?:\d{2,5}|\$\{?\w+\}?)(?:[/?,']|\\n)").match(password)
        if not is_port and is_literal(password):
            yield Span(found.start(1), found.start(1) + len(password), "password")
    for found in regex(_URL_TOKEN).finditer(text.raw):
        if looks_generated(found[1]):
            yield Span(*found.span(1), "token")
    for literal, pattern in _DSN_PASSWORDS:
        if literal in text.raw:
            matches = regex(pattern).finditer(text.raw)
            yield from (Span(*found.span(1), "password") for found in matches if is_literal(found[1]))


def find_authorization(text: Text) -> Iterator[Span]:
    if not _AUTHORIZATION_CUES & text.cues:
        return
    for found in regex(_AUTHORIZATION).finditer(text.folded):
        credential = text.raw[found.start(2) : found.end(2)]
        if _is_credential(credential) if found[1] else looks_generated(credential, 12):
            yield Span(*found.span(2), "authorization")
    for found in regex(r"bearer[ \t]([\w.~+/-]++=*+)").finditer(text.folded):
        credential = text.raw[found.start(1) : found.end(1)].rstrip(".")
        if looks_generated(credential, 12):
            yield Span(found.start(1), found.start(1) + len(credential), "authorization")
    for found in regex(_BASIC).finditer(text.raw):
        if _encodes_login(found[1]):
            yield Span(*found.span(1), "authorization")
    if "digest " in text.folded:
        for found in regex(r"""digest [^\n]{0,400}?response="?([0-9a-f]{32,})""").finditer(text.folded):
            yield Span(*found.span(1), "authorization")


def _is_credential(word: str) -> bool:
    """Tells a credential from what documentation puts after a scheme: `Bearer token`, `Bearer API_KEY`."""
    described = regex(_DESCRIPTION).fullmatch(word)
    variable = regex(r"[A-Z]+(?:_[A-Z]+)+").fullmatch(word) and reads_as_words(word)
    return is_literal(word) and not (described or variable or word.startswith(("<", "{", "base64(")))


def _encodes_login(encoded: str) -> bool:
    try:
        login = binascii.a2b_base64(encoded).decode()
    except ValueError:
        return False
    return ":" in login and login.isprintable()


def find_cookies(text: Text) -> Iterator[Span]:
    if not _COOKIE_CUES & text.cues:
        return
    for literal, pattern in (("cookie", _COOKIES), (" -b ", _CURL_COOKIES)):
        for header in regex(pattern).finditer(text.folded) if literal in text.folded else ():
            position = header.start(1)
            while pair := regex(r"([\w.%-]++)=([^;\s]*+)(?:; ?)?").match(text.raw, position, header.end(1)):
                position = pair.end()
                if pair[1].lower() not in _COOKIE_ATTRIBUTES and is_literal(pair[2]):
                    yield Span(*pair.span(2), "cookie")
