"""Replaces secrets with markers such as `[REDACTED:password]`. Needs only the standard library."""

from .scrubber import Scrubber
from .spans import MARKER

# Raise this whenever the rules get stricter, so that what is already stored is scrubbed again.
RULES_VERSION = 2

__all__ = ["MARKER", "RULES_VERSION", "Scrubber"]
