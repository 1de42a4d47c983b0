"""Replaces secrets with markers such as `[REDACTED:password]`. Needs only the standard library.

A rule yields the `Span`s of the secrets in a `Text`. The `by_*` packages hold the rules, and `words` and
`syntax` what they share. context.py and calls.py choose the rules for a text, and scrubber.py applies them.
"""

from .by_command.secret_files import SECRET_FILE, is_secret_file
from .by_name.names import classify
from .scrubber import Scrubber
from .spans import MARKER
from .words.identifiers import reads_as_words
from .words.passwords import looks_like_password
from .words.randomness import HEX, UUID, is_random

# Raise this whenever the rules get stricter, so that what is already stored is scrubbed again.
RULES_VERSION = 2

__all__ = [
    "HEX",
    "MARKER",
    "RULES_VERSION",
    "SECRET_FILE",
    "UUID",
    "Scrubber",
    "classify",
    "is_random",
    "is_secret_file",
    "looks_like_password",
    "reads_as_words",
]
