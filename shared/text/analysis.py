"""Text analysis for prose and code: the same terms for a stored text and for a query."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain
from string import ascii_lowercase

from .runs import Runs
from .stemming import stem
from .stop_words import SMALL_TALK, STOP_WORDS

VERSION = 5  # raise it when terms or fields change, and the keyword index is rebuilt

MAX_WORD_CHARS = 160
MAX_QUERY_WORDS = 400
SHORT_HASH_CHARS = 7

# Scripts written without spaces, and Korean, whose words carry their particles.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff"
_UNSPACED += "\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
_EMOJI = "\u2600-\u27bf\u2b50\u2b55\U0001f300-\U0001faff"
_LETTER = rf"(?:[^\W{_UNSPACED}]|[\u0900-\u0963\u0971-\u0dff])"  # Indic vowel signs are not \w
_TOKEN = re.compile(rf"[{_UNSPACED}]+|[{_EMOJI}]|{_LETTER}+(?:(?:[-./'’]|::){_LETTER}+)*(?:\+\+|#(?!\w))?")
_ASCII_TOKEN = re.compile(r"\w+(?:(?:[-./']|::)\w+)*(?:\+\+|#(?!\w))?", re.ASCII)
_RUNS = Runs(punctuation="_-./':+#")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]{0,63}")
_HUMP = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_HASH = re.compile(r"(?=.*\d)[0-9a-f]{7,}")
_ACCENT = re.compile("[\u0300-\u036f]")
_CLITIC = re.compile(r"['’](?:s|d|ll|re|ve|m)$", re.IGNORECASE)
_CODE_NAME = re.compile(r"[a-z][A-Z]|\w[._/]\w")


def index_terms(text: str) -> list[str]:
    return list(chain.from_iterable(map(_terms_of_run, _RUNS.of(text))))


def query_terms(text: str, *, or_stop_words: bool = True) -> dict[str, str]:
    """Returns a query's distinct terms, without stop words unless there is nothing else.

    Each term maps to the word as typed if it stands for all of that word, and otherwise to "".
    """
    tokens = list(dict.fromkeys(_tokens(text)))[:MAX_QUERY_WORDS]
    telling = [token for token in tokens if _plain(token) not in STOP_WORDS]
    terms: dict[str, str] = {}
    for token in telling or (tokens if or_stop_words else []):
        if _IS_UNSPACED.match(token):
            terms |= dict.fromkeys(_pairs(token[:MAX_QUERY_WORDS]) or [token], "")
        elif expanded := _expand(token):
            word = _plain(token).replace("_", "").replace("-", "")
            terms |= {part: terms.get(part, "") for part in expanded}
            terms[expanded[0]] = word if word.isalnum() and not word.isdigit() else ""
    return terms


def query_words(text: str) -> dict[str, str]:
    """Maps one term to each distinct word that tells a topic. A path counts as its last part."""
    words: dict[str, str] = {}
    for token in list(dict.fromkeys(_tokens(text)))[:MAX_QUERY_WORDS]:
        if _IS_UNSPACED.match(token):
            words |= {pair: pair for pair in _pairs(token[:MAX_QUERY_WORDS])}
        elif len(token) > 1 and _plain(token) not in STOP_WORDS:
            words |= dict.fromkeys(_expand(token.rpartition("/")[2])[:1], token)
    return {term: word for term, word in words.items() if term not in _small_talk() and term[:1].isalpha()}


def topical_terms(text: str) -> list[str]:
    """Returns the terms that may tell a topic: those of words, of their parts and of numbers."""
    return [
        term for term in query_terms(text, or_stop_words=False) if term not in _small_talk() and len(term) > 1
    ]


def is_code_name(word: str) -> bool:
    """Tells whether a word looks like the name of a file or a symbol, such as `billing.py` or `parseHook`."""
    return bool(_CODE_NAME.search(word))


def code_names_in(text: str) -> set[str]:
    """Returns the words of a text that look like the names of files or symbols."""
    return {word for word in _tokens(text) if not (word.islower() and word.isalpha()) and is_code_name(word)}


def near_misses(word: str) -> set[str]:
    """Returns the terms of words with one letter, not the first, dropped, added, changed or swapped."""
    if not (word.isascii() and word.isalpha() and 5 <= len(word) <= 40):
        return set()
    cuts = [(word[:at], word[at:]) for at in range(1, len(word) + 1)]
    slips = {head + tail[1:] for head, tail in cuts}
    slips |= {head + tail[1:2] + tail[:1] + tail[2:] for head, tail in cuts}
    slips |= {head + new + tail[skip:] for head, tail in cuts for new in ascii_lowercase for skip in (0, 1)}
    return set(map(stem, slips))


def folded(text: str) -> str:
    """Returns a text without the differences that a search ignores: letter case and accents."""
    return (text if text.isascii() else _unaccented(text)).casefold()


def _unaccented(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))


def _tokens(text: str) -> list[str]:
    """Splits a text into words, and keeps the punctuation inside identifiers and paths."""
    return _ASCII_TOKEN.findall(text) if text.isascii() else _TOKEN.findall(_unaccented(text))


@lru_cache(maxsize=30_000)
def _terms_of_run(run: bytes) -> tuple[str, ...]:
    return tuple(chain.from_iterable(map(_expand, _tokens(run.decode()))))


@lru_cache(maxsize=20_000)
def _expand(token: str) -> tuple[str, ...]:
    if _PLAIN_WORD.fullmatch(token):  # most are, and have no parts
        return (stem(token.lower()),)
    if _IS_UNSPACED.match(token):
        return (*token, *_pairs(token))
    return tuple(dict.fromkeys(term for term in _whole_and_parts(token[: 4 * MAX_WORD_CHARS]) if term))


@lru_cache(maxsize=10_000)  # the same folders and receivers come in many paths and calls
def _terms_of_part(part: str) -> tuple[str, ...]:
    return tuple(_whole_and_parts(part))


def _whole_and_parts(token: str) -> Iterator[str]:
    """Yields the token, then its parts: of `src/parseHook.ts` also `parsehook.ts`, `pars` and `hook`."""
    for separator in ("/", "::", "."):
        if separator in token:
            yield token.casefold()[:MAX_WORD_CHARS]
            for part in token.split(separator):
                yield from _terms_of_part(part)
            return
    whole = _plain(token)[:MAX_WORD_CHARS]
    # Without its separators, so that snake_case finds camelCase and "e-mail" finds "email".
    yield stem(whole.replace("_", "").replace("-", ""))
    if _HASH.fullmatch(whole):
        yield whole[:SHORT_HASH_CHARS]
        return
    if token.endswith(("++", "#")):
        yield stem(whole.rstrip("+#"))
    for word in re.split("[-_]", _CLITIC.sub("", token))[:32]:
        yield stem(_plain(word)[:MAX_WORD_CHARS])
        may_be_name = word.isascii() and len(word) <= 64 and "'" not in word and not _HASH.fullmatch(word)
        if may_be_name and len(humps := _HUMP.findall(word)) > 1:
            yield from (stem(hump.lower()) for hump in humps if len(hump) > (2 if hump.isdigit() else 1))


def _plain(word: str) -> str:
    return _CLITIC.sub("", word).casefold().replace("'", "").replace("’", "")


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


@cache
def _small_talk() -> frozenset[str]:
    return frozenset(map(stem, SMALL_TALK))
