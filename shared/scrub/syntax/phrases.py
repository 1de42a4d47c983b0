"""Reads the word at a place in a sentence, and tells whether it ends its clause."""

from collections.abc import Iterator

from ..spans import regex
from .values import Value, is_literal, trim

NEAR = 100  # characters between a noun and the word that it may refer to

# Chinese, Japanese and Korean put no space between a password and the words around it.
_UNSPACED = "\u3000-\u9fff\uac00-\ud7af\uff01-\uff5e"
_WORD = (
    r"""(?u)(?P<quote>["'`])(?P<quoted>[^\n]{3,200}?)(?P=quote)"""
    r"""|[“„«「‘] ?(?P<typeset>[^\n”“»」’]{3,200}?) ?[”“»」’]"""
    rf"""|\**+(?P<bare>(?:[^\s\0\\{_UNSPACED}]|\\(?![nrt"\\])){{3,400}}+)"""
)
_CLAUSE_END = (
    r"(?i)[`*]*+[ \t]*+(?:\r?$|[.,;!?)。，、(–—-]|"
    r"(?:and|but|btw|for|on|if|so|now|please|thanks|then|when|to log|und|et|y|e)\b)"
)


def word_at(text: str, position: int) -> Value | None:
    """Returns the quoted string or the word at `position`, without the sentence's punctuation."""
    found = regex(_WORD).match(text, position)
    if not found:
        return None
    word = Value.of(found, quoted=found.lastgroup != "bare")
    word = word if word.quoted else trim(word, ".,;:?*\"'`")
    return word if is_literal(word.text) else None


def words_between(text: str, start: int, end: int) -> Iterator[Value]:
    """Yields the ASCII words that are more than small letters. Quotes and brackets delimit them."""
    word = r"(?<![!#-&*-9;-_a-~])(?![A-Za-z][a-z]*+\W*+(?:\s|$))[!#-&*-_a-~][!#-&(-_a-~]{5,}+"
    for found in regex(word).finditer(text, start, end):
        content = found[0].lstrip("*")
        yield trim(Value.at(found.end() - len(content), content, quoted=False), ".,;:?*")


def ends_clause(text: str, word: Value) -> bool:
    return regex(_CLAUSE_END).match(text, word.end) is not None
