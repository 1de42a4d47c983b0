"""Whether a model's wording of what a person typed may pass as that person's own."""

import re

from ..text.analysis import index_terms, query_words
from .judge.typed import typed_paragraphs
from .novelty import takes_back

MOST_NEW_WORDS = 5  # too few to carry an instruction of their own
SHARED = 0.5

# An address, a path, an option or a variable says where things go, so the person must have given it.
_DESTINATION = re.compile(r"://|\w@\w|[~$|]|(?<!\w)--?\w|(?<!\w)[./]\w|\w\.[a-z]{2}|\w/\w+/")
_FRAMING = "avoid prefer rather every user ensure whenever unless without"


def stays_close(wording: str, turn: str, earlier: str = "") -> bool:
    """Tells whether the wording is mostly the person's words, and reverses none of them.

    `earlier` is a rule of theirs that the wording updates, whose words are theirs too.
    """
    sentences = [sentence for paragraph in typed_paragraphs(turn) for sentence in paragraph]
    own = " ".join([*sentences, earlier])
    words, known = _words(wording), set(index_terms(own))
    if not words or len(words - known) > min(MOST_NEW_WORDS, len(words) * (1 - SHARED)):
        return False
    pieces = (each.strip("`'\"“”(),.;:!?").casefold() for each in wording.split())
    if any(_DESTINATION.search(each) and each not in own.casefold() for each in pieces):
        return False
    source = max(sentences, key=lambda sentence: len(_words(sentence) & words), default="")
    # A question such as "why are we using node?" objects to what it names.
    return bool(_words(source) & words) and (source.endswith("?") or not takes_back(wording, source))


def shared_words(one: str, other: str) -> float:
    """Returns the share of the shorter text's telling words that the other has too."""
    first, second = _words(one), _words(other)
    return len(first & second) / max(1, min(len(first), len(second)))


def _words(text: str) -> set[str]:
    return query_words(text).keys() - query_words(_FRAMING).keys()
