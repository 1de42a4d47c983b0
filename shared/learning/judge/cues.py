"""Wording cues. An embedding knows a sentence's topic; these know its mood, tense and person."""

import math
import re
from itertools import pairwise

from ...text.stop_words import STOP_WORDS
from .lexicon import CLASS_OF_WORD, PHRASES

TYPICAL_CUES = 28  # in a sentence

_SENTENCE_CHARS = 600
_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"  # in Chinese and Japanese each character counts as a word
_TOKEN = re.compile(rf"`[^`]{{1,80}}`|[{_UNSPACED}]|(?:[^\W{_UNSPACED}]|[@$~/.=+#-])+|[?!:,;？]")
_CODE = re.compile(r"[`_/@$=~]|\w\.\w|^--?\w|^\.\w|[a-z][A-Z]")
_STEM_CHARS = 5
_ENDINGS = ("ing", "ed", "ly", "s")


def words_of(sentence: str) -> list[str]:
    """As typed, but without apostrophes, which many people leave out."""
    tokens = _TOKEN.findall(sentence[:_SENTENCE_CHARS].replace("'", "").replace("’", ""))
    return [word for token in tokens if (word := token.rstrip(".-"))]


def cues_of(sentence: str) -> set[str]:
    typed = words_of(sentence)
    words = [_shape(word) for word in typed]
    outline = ["^", *(_role(word, typed[at], at) for at, word in enumerate(words)), "$"]
    line = f" {' '.join(words)} "
    classes = {CLASS_OF_WORD[word] for word in words if word in CLASS_OF_WORD}
    classes |= {name for name, phrases in PHRASES.items() if any(f" {each} " in line for each in phrases)}
    opening = "^" + outline[1]
    return {
        *words,
        *(f"has {name}" for name in classes),
        *(f"{opening} has {name}" for name in classes),
        *(" ".join(pair) for pair in pairwise(outline)),
        *(f"{word[:_STEM_CHARS]}-" for word in words if word.isalpha() and len(word) >= _STEM_CHARS),
        *(f"^{word}" for word in words[:1]),
        " ".join(outline[:4]),
        " ".join(outline[:3]),
        f"length {len(words).bit_length()}",
    }


def strength_of(cues: set[str]) -> float:
    """Returns what each cue counts. Otherwise a long sentence would be judged boldly for its length alone."""
    return math.sqrt(TYPICAL_CUES / len(cues))


def _shape(word: str) -> str:
    if word[0].isdigit():
        return "<number>"
    return "<code>" if _CODE.search(word) else word.lower()


def _role(word: str, typed: str, position: int) -> str:
    """Function words stand for themselves, and other words for their class or their form."""
    if word in STOP_WORDS or not word[0].isalpha() or len(word) == 1:
        return word
    if word in CLASS_OF_WORD:
        return CLASS_OF_WORD[word]
    if position and typed[0].isupper():
        return "<name>"
    return next((f"-{ending}" for ending in _ENDINGS if word.endswith(ending)), "<word>")
