"""Reducing a word to the stem that its forms share, with tantivy's Snowball stemmers."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import tantivy

_CYRILLIC = re.compile("[а-я]")


def stem(word: str) -> str:
    """Returns the stem of an English or Russian word in lower case. It need not be how the word begins."""
    if not word.isalpha() or len(word) < 3:
        return word
    return _stemmer("russian" if _CYRILLIC.match(word) else "english").analyze(word)[0]


@cache
def _stemmer(language: str) -> "tantivy.TextAnalyzer":
    import tantivy  # here, so that importing the client does not load it

    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
    return builder.filter(tantivy.Filter.stemmer(language)).build()
