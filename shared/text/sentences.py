"""Splitting prose into sentences."""

import re
from itertools import pairwise

# A full stop in code, in a quotation or after an abbreviation ends nothing.
_PROTECTED = (
    r"`[^`\n]{1,200}`|\"[^\"\n]{1,300}\"|“[^”\n]{1,300}”|\b(?:e\.g|i\.e|vs|etc|mrs?|ms|dr|st|approx)\."
)
_ENDING = re.compile(rf"(?:{_PROTECTED})|(?P<end>[.!?][)\"']?(?=\s)|[。！？\n])", re.IGNORECASE)


def sentence_ends(text: str) -> list[int]:
    """Returns the offset just past each mark that ends a sentence."""
    return [match.end() for match in _ENDING.finditer(text) if match["end"]]


def sentences_in(text: str) -> list[str]:
    """Returns the sentences in order, without the space around them. A line end also ends one."""
    parts = (text[start:end] for start, end in pairwise([0, *sentence_ends(text), len(text)]))
    return [sentence for part in parts if (sentence := part.strip())]
