"""Text analysis for prose and code: the same terms for a stored text and for a query."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from string import ascii_lowercase

import tantivy

from .stop_words import SMALL_TALK, STOP_WORDS

VERSION = 4  # raise it when terms or fields change, and the keyword index is rebuilt

MAX_WORD_CHARS = 160
MAX_QUERY_WORDS = 400
SHORT_HASH_CHARS = 7

# Scripts written without spaces, and Korean, whose words carry their particles.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
)
_UNSPACED += "\uf900-\ufaff\U00020000-\U0003134f"
_EMOJI = "\u2600-\u27bf\u2b50\u2b55\U0001f300-\U0001faff"
_LETTER = rf"(?:[^\W{_UNSPACED}]|[\u0900-\u0963\u0971-\u0dff])"  # Indic vowel signs are not \w
_CHUNK = re.compile(rf"[{_UNSPACED}]+|[{_EMOJI}]|{_LETTER}+(?:(?:[-./'’]|::){_LETTER}+)*(?:\+\+|#(?!\w))?")
_ASCII_CHUNK = re.compile(r"\w+(?:(?:[-./']|::)\w+)*(?:\+\+|#(?!\w))?", re.ASCII)
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_HUMP = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_HASH = re.compile(r"(?=.*\d)[0-9a-f]{7,}")
_ACCENT = re.compile("[\u0300-\u036f]")
_CLITIC = re.compile(r"['’](?:s|d|ll|re|ve|m)$", re.IGNORECASE)
_CYRILLIC = re.compile("[а-я]")


def index_terms(text: str) -> list[str]:
    return [term for chunk in _chunks(text) for term in _expand(chunk)]


def query_terms(text: str, *, or_stop_words: bool = True) -> dict[str, str]:
    """Distinct terms, without stop words unless there is nothing else.

    Each comes with the word as typed if the term stands for all of it, and otherwise with "".
    """
    chunks = list(dict.fromkeys(_chunks(text)))[:MAX_QUERY_WORDS]
    telling = [chunk for chunk in chunks if _plain(chunk) not in STOP_WORDS]
    terms: dict[str, str] = {}
    for chunk in telling or (chunks if or_stop_words else []):
        if _IS_UNSPACED.match(chunk):
            terms |= dict.fromkeys(_pairs(chunk[:MAX_QUERY_WORDS]) or [chunk], "")
        elif expanded := _expand(chunk):
            word = _plain(chunk).replace("_", "").replace("-", "")
            terms |= {part: terms.get(part, "") for part in expanded}
            terms[expanded[0]] = word if word.isalnum() and not word.isdigit() else ""
    return terms


def query_words(text: str) -> dict[str, str]:
    """One term for each distinct word that tells a topic, with the word. A path counts as its last part."""
    words: dict[str, str] = {}
    for chunk in list(dict.fromkeys(_chunks(text)))[:MAX_QUERY_WORDS]:
        if _IS_UNSPACED.match(chunk):
            words |= {pair: pair for pair in _pairs(chunk[:MAX_QUERY_WORDS])}
        elif len(chunk) > 1 and _plain(chunk) not in STOP_WORDS:
            words |= dict.fromkeys(_expand(chunk.rpartition("/")[2])[:1], chunk)
    return {term: word for term, word in words.items() if term not in _small_talk() and term[:1].isalpha()}


def near_misses(word: str) -> set[str]:
    """The terms of the words one slip away: a letter past the first dropped, added, changed or swapped."""
    if not (word.isascii() and word.isalpha() and 5 <= len(word) <= 40):
        return set()
    cuts = [(word[:at], word[at:]) for at in range(1, len(word) + 1)]
    slips = {head + tail[1:] for head, tail in cuts}
    slips |= {head + tail[1:2] + tail[:1] + tail[2:] for head, tail in cuts}
    slips |= {
        head + letter + tail[skip:] for head, tail in cuts for letter in ascii_lowercase for skip in (0, 1)
    }
    return set(_stemmer("english").analyze(" ".join(slips)))


def _chunks(text: str) -> list[str]:
    """Words, with the punctuation inside identifiers and paths."""
    if text.isascii():
        return _ASCII_CHUNK.findall(text)
    unaccented = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return _CHUNK.findall(unicodedata.normalize("NFC", unaccented))


@lru_cache(maxsize=30_000)
def _expand(chunk: str) -> tuple[str, ...]:
    if _IS_UNSPACED.match(chunk):
        return (*chunk, *_pairs(chunk))
    return tuple(dict.fromkeys(term for term in _whole_and_parts(chunk[: 4 * MAX_WORD_CHARS]) if term))


def _whole_and_parts(chunk: str) -> Iterator[str]:
    """`src/parseHook.test.ts` gives itself, `parsehook.test.ts`, `parsehook`, `pars`, `hook` and so on."""
    for separator in ("/", "::", "."):
        if separator in chunk:
            yield chunk.casefold()[:MAX_WORD_CHARS]
            for part in chunk.split(separator):
                yield from _whole_and_parts(part)
            return
    whole = _plain(chunk)[:MAX_WORD_CHARS]
    # Without its separators, so that snake_case finds camelCase and "e-mail" finds "email".
    yield _stem(whole.replace("_", "").replace("-", ""))
    if _HASH.fullmatch(whole):
        yield whole[:SHORT_HASH_CHARS]
        return
    if chunk.endswith(("++", "#")):
        yield _stem(whole.rstrip("+#"))
    for word in re.split("[-_]", _CLITIC.sub("", chunk))[:32]:
        yield _stem(_plain(word)[:MAX_WORD_CHARS])
        humps = (
            _HUMP.findall(word) if word.isascii() and len(word) <= 64 and not _HASH.fullmatch(word) else []
        )
        if len(humps) > 1 and "'" not in word:
            yield from (_stem(hump.lower()) for hump in humps if len(hump) > (2 if hump.isdigit() else 1))


def _plain(word: str) -> str:
    return _CLITIC.sub("", word).casefold().replace("'", "").replace("’", "")


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


def _stem(word: str) -> str:
    if not word.isalpha() or len(word) < 3:
        return word
    return _stemmer("russian" if _CYRILLIC.match(word) else "english").analyze(word)[0]


@cache
def _small_talk() -> frozenset[str]:
    return frozenset(map(_stem, SMALL_TALK))


@cache
def _stemmer(language: str) -> tantivy.TextAnalyzer:
    return (
        tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
        .filter(tantivy.Filter.stemmer(language))
        .build()
    )
