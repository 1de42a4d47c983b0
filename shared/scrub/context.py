"""Runs each rule that reads a secret's context only on a text that could concern it.

Most texts concern none. The rules are imported on first use, so that a hook loads only those that it needs.
"""

import re
from collections.abc import Callable, Iterator

from .by_name.names import stems_in
from .by_speech.nouns import KEYS, LOCKING, LOGINS, PASSWORDS, SHORT_MESSAGE, SHORT_PASSWORDS, hints_for
from .cues import cues
from .spans import Span, Text, holds_any, regex

# With each hex digit as "h" and each separator as a space, a dump holds one of these.
_AS_DUMP = bytes.maketrans(b"0123456789abcdefABCDEFh:,x", b"h" * 22 + b"g   ")
_DUMP_SIGNS = (b"hh hh hh hh hh hh", b"hhhh hhhh hhhh hhhh", b"hh  h hh  h hh")
_ESCAPED_DUMP = b"hh\\ hh\\ hh"
# With all symbols as one, a search for them is several times faster.
_ONE_SYMBOL = bytes.maketrans(b"@#$%^&*", b"!" * 7)
_SYMBOL_IN_WORD = re.compile(
    rb"!(?:(?<=[A-Za-z0-9]!)[A-Za-z0-9]|(?<=[A-Z\d]!)|(?<=[A-Z\d][a-z]!)|(?<=[A-Z\d][a-z]{2}!)"
    rb"|[A-Za-z]{0,3}?[a-z\d][A-Z\d][a-z]?[A-Z\d])"
)
_MANIFEST_CUES = cues("secret opaque stringdata")
_USER_CUES = cues("admin root")
_SPEECH_CUES = PASSWORDS.cues | SHORT_PASSWORDS.cues | KEYS.cues | LOCKING.cues
_LINE_CUES = cues(
    "pass pw secret auth key token cred psk community login user admin wifi ftp snmp smtp ldap pdo mysql"
)
_STORING_CUES = cues(
    "secret pass vault cred token keyring keychain secure login signin user auth psk connect base"
)


def find_in_any_text(text: Text) -> Iterator[Span]:
    if stems := stems_in(text):
        from .by_name.assignments import find_assignments

        yield from find_assignments(text, stems)
    if _MANIFEST_CUES & text.cues:
        from .by_name.manifests import find_declared_secrets, find_secret_manifests

        yield from find_secret_manifests(text)
        yield from find_declared_secrets(text)
    if PASSWORDS.cues & text.cues or (text.odd_words and KEYS.cues & text.cues):
        from .by_speech.statements import find_stated

        yield from find_stated(text)
    if _USER_CUES & text.cues or " / " in text.raw:
        from .by_speech.logins import find_plain_pairs

        yield from find_plain_pairs(text)


def find_password_like(text: Text) -> Iterator[Span]:
    """Reads the lines of a file, an output or a paste by how much their words look like passwords."""
    if _SYMBOL_IN_WORD.search(shape := text.ascii_only.translate(_ONE_SYMBOL)):
        from .by_name.directives import find_certain

        yield from find_certain(text, [symbol.start() for symbol in _SYMBOL_IN_WORD.finditer(shape)])
    if stems := _LINE_CUES & text.cues:
        from .by_name.directives import find_in_cued_lines

        yield from find_in_cued_lines(text, stems)


def find_in_encodings(text: Text, kind_in: Callable[[str], str | None]) -> Iterator[Span]:
    if text.odd_words:
        from .by_shape.encoded import find_encoded

        yield from find_encoded(text, kind_in)
    if _may_hold_dump(text):
        from .by_shape.encoded import find_dumped

        yield from find_dumped(text, kind_in)


def find_in_terminal(text: Text) -> Iterator[Span]:
    raw = text.raw
    if "\n" in raw and holds_any(raw, ("$ ", "% ", "❯ ", "PS ")):
        from .by_command.answers import find_answers_in_session

        yield from find_answers_in_session(text)


def find_in_words(text: Text) -> Iterator[Span]:
    """Reads what a person or an agent wrote in sentences."""
    if _SPEECH_CUES & text.cues:
        from .by_speech.statements import find_handed_over

        yield from find_handed_over(text)
    if LOGINS.cues & text.cues or _USER_CUES & text.cues:
        from .by_speech.logins import find_pairs_in_message

        yield from find_pairs_in_message(text)
    if len(text.raw) <= SHORT_MESSAGE or hints_for(text.raw) & text.cues:
        from .by_speech.hints import find_hinted

        yield from find_hinted(text)


def find_random_in_message(text: Text) -> Iterator[Span]:
    if text.odd_words or _is_one_word(text):
        from .by_shape.unexplained import find_unexplained_in_speech

        yield from find_unexplained_in_speech(text)


def find_random_in_call(text: Text, request: str | None = None) -> Iterator[Span]:
    """Finds the unexplained random strings. `request` is what the call asked for, if the text answers it."""
    if text.odd_words or (request is not None and _is_one_word(text)):
        from .by_shape.unexplained import find_unexplained, find_unexplained_by

        yield from find_unexplained(text) if request is None else find_unexplained_by(request, text)


def find_in_output(text: Text) -> Iterator[Span]:
    if PASSWORDS.cues & text.cues:
        from .by_speech.statements import find_near_password

        yield from find_near_password(text)


def find_in_command(text: Text) -> Iterator[Span]:
    if _STORING_CUES & text.cues or holds_any(text.raw, ("!", "#", "%", "@", "-p")):
        from .by_command.storing import find_given, find_typed_passwords

        yield from find_typed_passwords(text)
        if _STORING_CUES & text.cues:
            yield from find_given(text)


def _may_hold_dump(text: Text) -> bool:
    shape = text.ascii_only.translate(_AS_DUMP)
    return (
        any(map(shape.__contains__, _DUMP_SIGNS))
        or ("\\" in text.raw and _ESCAPED_DUMP in shape)
        or regex(r"(?:0000000)?(?:   \S){6}").match(text.raw) is not None
    )


def _is_one_word(text: Text) -> bool:
    return len(text.raw) < 300 and " " not in text.raw.strip()
