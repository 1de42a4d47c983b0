"""What the user put between `<private>` tags."""

from collections.abc import Iterator

from ..cues import cues
from ..spans import Span, Text, regex

_CUES = cues("private")
# Some JSON encoders escape the brackets and the slash.
_TAG = r"(?:<|\\u003c)\\?(/?)private(?:\s[^<>]{0,200})?(?:>|\\u003e)"


def find_private_spans(text: Text) -> Iterator[Span]:
    """Finds the tagged parts. Tags nest, and one left open hides the rest unless it is in backticks."""
    depth = start = 0
    unquoted: int | None = None
    for tag in regex(_TAG).finditer(text.folded) if _CUES & text.cues else ():
        if not tag[1]:
            start = start if depth else tag.start()
            depth += 1
            is_quoted = text.raw.endswith("`", 0, tag.start()) and text.raw.startswith("`", tag.end())
            if unquoted is None and not is_quoted:
                unquoted = tag.start()
        elif depth:
            depth -= 1
            if not depth:
                yield Span(start, tag.end(), "private")
                unquoted = None
    if unquoted is not None:
        yield Span(unquoted, len(text.raw), "private")
