"""Whether a model's wording of what a person typed may pass as that person's own."""

import re
from collections.abc import Iterable

from ..text.analysis import index_terms, query_words
from .judge.claims import TypedClaim, claims_in

MOST_NEW_WORDS = 5  # too few to carry an instruction of their own
SHARED = 0.5

# An address, a path, an option or a variable says where things go, so the person must have given it.
_DESTINATION = re.compile(r"://|\w@\w|[~$|]|(?<!\w)--?\w|(?<!\w)[./]\w|\w\.[a-z]{2}|\w/\w+/")
_FRAMING = "avoid prefer rather every user ensure whenever unless without"
_DENIAL = re.compile(
    r"\b(?:no|not|never|stop|avoid|instead of|rather than|(?:do|does|can|wo)n['’]?t)\b", re.I
)
# "Why are we using node?" and "you pushed again" object to what they name.
_COMPLAINT = re.compile(r"\?|\byou(?:['’]?re| are| keep| forgot| did\w*| ran| \w+ed)\b", re.IGNORECASE)


def stays_close(wording: str, turn: str, earlier: str = "") -> bool:
    """Tells whether the wording is mostly the person's words, and does not reverse them.

    `earlier` is a rule of theirs that the wording updates, whose words are theirs too.
    """
    own = " ".join([*(claim.text for claim in claims_in(turn)), earlier])
    words, known = _words(wording), set(index_terms(own))
    if not words or len(words - known) > min(MOST_NEW_WORDS, len(words) * (1 - SHARED)):
        return False
    pieces = (each.strip("`'\"“”(),.;:!?").casefold() for each in wording.split())
    if any(_DESTINATION.search(each) and each not in own.casefold() for each in pieces):
        return False
    source = source_of(wording, turn)
    return source is not None and not _reverses(wording, source.text)


def source_of(wording: str, turn: str) -> TypedClaim | None:
    """Returns the claim of the turn that has the most of the wording's words, if any has one."""
    words = _words(wording)
    shared = {claim: len(_words(claim.text) & words) for claim in claims_in(turn)}
    best = max(shared, key=shared.__getitem__, default=None)
    return best if best and shared[best] else None


def share_covered(text: str, wordings: Iterable[str]) -> float:
    """Returns the share of the text's telling words that the wordings have."""
    words = _words(text)
    return len(words & _words(" ".join(wordings))) / max(1, len(words))


def shared_words(one: str, other: str, *, at_least: int = 1) -> float:
    """Returns the share of the shorter text's telling words, or of `at_least`, that the other has too."""
    first, second = _words(one), _words(other)
    return len(first & second) / max(at_least, min(len(first), len(second)))


def _reverses(wording: str, sentence: str) -> bool:
    """Tells whether a denial has been dropped, added or moved to the other of two things."""
    ours, theirs = _denied(wording), _denied(sentence)
    dropped, added = (theirs - ours) & _words(wording), (ours - theirs) & _words(sentence)
    is_reversed = (dropped and (added or not ours)) or (added and not theirs)
    return bool(is_reversed) and not _COMPLAINT.search(sentence)


def _denied(text: str) -> set[str]:
    """Returns the first telling word after each denial."""
    return {word for rest in _DENIAL.split(text)[1:] for word in list(query_words(rest))[:1]}


def _words(text: str) -> set[str]:
    return query_words(text).keys() - query_words(_FRAMING).keys()
