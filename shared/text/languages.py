"""Telling English from other languages, well enough to count which of them a history is in."""

import re

from .stop_words import STOP_WORDS

READ_CHARS = 300  # a person's own words come first, and what they paste is mostly English
LEAST_SIGNS = 2

_CODE = re.compile(r"```.*?(?:```|$)|`[^`]*`|[!-~]*(?:[/_=]|[a-z]\.[a-z])[!-~]*", re.DOTALL)
# Two characters count as a word in the scripts that have no spaces.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]{2}|[^\W\d_\u0e00-\u0eff\u3040-\u9fff]{2,}")
# Frequent words that need no accent, of German, Dutch, French, Spanish, Portuguese, Italian, Polish, Czech,
# Swedish, Turkish and Indonesian. None is common in English or in code.
_FOREIGN_WORDS = frozenset(
    """aber auch auf bitte das dass dem den der die ein eine einen ich im ist kann kein mit nach nicht noch
    oder sich sind und von warum wenn werden wie wir wird zu
    dat deze dit een geen het ik maar met naar niet ook van voor wordt zijn
    au aux avec ce cette dans de des du en est et il je la le les mais ne pas pour pourquoi qui sur une
    al como con del el esta este hay las los para pero por porque puede que se una un
    ao da dos em isso mas na nos pode uma um
    che della di gli non per questo sono
    ale czy dla jak jest nie oraz teraz tego ze jako je nebo pro
    att det inte och som till
    bir bu daha ile neden ve veya
    ada akan dan dari dengan ini itu saya tidak untuk yang""".split()  # noqa: SIM905
)


def is_english(text: str) -> bool | None:
    """Tells whether a text begins in English, or gives None if it has too few words that show a language."""
    words = _WORD.findall(_CODE.sub(" ", text[:READ_CHARS].lower()))
    english = sum(word in STOP_WORDS for word in words)
    foreign = sum(word in _FOREIGN_WORDS or not word.isascii() for word in words)
    return None if max(english, foreign) < LEAST_SIGNS else english >= foreign
