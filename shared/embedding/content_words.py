"""Reducing a text to the words that carry its meaning.

A model spends as long on a bracket, a digit or a repeated name as on a word, and code is mostly those.
"""

import re

from ..text.stop_words import STOP_WORDS

_ASCII_WORD = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]{2,}")  # `parseHTTPHeader` has three
# This leaves out digits, punctuation, arrows, boxes and emoji. `\w` would also cut words at vowel signs.
_RUN = re.compile(r"[^\x00-@\[-`{-\xbf\u2000-\u2bff\u3000-\u3004\U0001f000-\U0001faff]+")


def content_words(text: str, most: int | None = None) -> str:
    """Returns the first distinct words, without symbols, numbers and stop words. Names are taken apart."""
    runs = _RUN.findall(text)
    words = (word.lower() for run in runs for word in (_ASCII_WORD.findall(run) if run.isascii() else [run]))
    return " ".join([word for word in dict.fromkeys(words) if word not in STOP_WORDS][:most])
