"""Replaces secrets with markers such as `[REDACTED:password]`. Needs only the standard library."""

from .scrubber import Scrubber
from .spans import MARKER

__all__ = ["MARKER", "Scrubber"]
