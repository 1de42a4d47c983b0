"""Words by which to look for the memories that a statement may replace."""

from . import lexicon
from .reading import read
from .statement import TermRole

MAX_WORDS = 32

_WORDINGS = {
    "live": ("live", "based", "moved"),
    "work": ("work", "job", "joined"),
    "name": ("name", "called"),
}


def topic_words(text: str) -> list[str]:
    """Its own words, then those that an opposing statement would use: "npm" for "pnpm"."""
    claim = [term for term in read(text).claim if "number" not in term.kinds]
    words = [term.word for term in claim if term.role is not TermRole.VERB or term.stem not in lexicon.USES]
    for term in claim:
        words += _WORDINGS.get("live" if term.stem == "mov" else lexicon.ONE_VALUED.get(term.stem, ""), ())
    for term in claim:
        words += [rival for kind in sorted(term.kinds) for rival in lexicon.MEMBERS[kind]]
    return list(dict.fromkeys(words))[:MAX_WORDS]
