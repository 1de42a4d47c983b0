"""Long random strings that nothing explains: no label, path, URL or prefix calls them a hash or an id."""

from collections.abc import Iterator

from ..spans import Span, Text, line_before, past, regex
from ..words.explanations import ID_WORDS, explains_hex, explains_ids
from ..words.identifiers import split_words, word_set
from ..words.passwords import looks_like_password, looks_strengthened
from ..words.randomness import HEX, UUID, is_random
from .encoded import decoded_text

KIND = "secret"
SHORTEST = 20  # characters

_CANDIDATE = rf"[\w+/-]{{{SHORTEST},}}+={{0,2}}"
_ID_SHAPES = (
    r"[0-7][0-9A-HJKMNP-TV-Z]{25}|Qm\w{44}|baf[ky][a-z2-7]{50,}|(?:age|bc)1[a-z0-9]{38,}|c[a-z0-9]{24}|[k-z]{32}"
    r"|A(?:ID|RO|GP|NP)A[A-Z0-9]{16,}|_[ZR]N?\w+|pk_\w+|[a-z0-9]{32}-[a-z][\w+-]+"
    # These are how pictures, archives, documents, certificates and public keys begin in base64.
    r"|(?:iVBORw0|/9j/|R0lGOD|UklGR|H4sI|UEsDB|JVBER|AGFzbQ|d09G|MII|AAAA[BCE][23][NV]).*"
)
_PREFIXED = r"(?P<prefix>(?:[A-Za-z]{1,12}\d{0,3}[-_]){1,4})(?P<tail>[\w+/=-]+)"
_WORDLIKE_PREFIX = r"[a-z_-]{3,}\d*.|[A-Z]{1,5}_|(?:[A-Z]?[a-z]{3,}.)+"
_PUBLIC_LEAD = r"(?:\bh1:|base64,|(?:ssh|ecdsa)-[\w-]+|BEGIN [A-Z ]+-----|\.(?:asc|crt|pub):\d+:\S*)\Z"
_ID_PREFIXES = word_set("call chatcmpl cs dpl fc file msg prj req resp rs srvtoolu toolu")
_SECRET_PREFIXES = word_set("access api auth key live pat priv private prod secret sk test tok token")
_LONGEST_PREFIXED_ID = 27  # characters after the prefix
_COMMIT_LENGTH = 40
_LONGEST_LABEL = 4  # words
# A person's sentence may say what a hash is at some distance from it.
_SENTENCE = 200  # characters


def find_unexplained(text: Text, *, with_hex: bool = False) -> Iterator[Span]:
    """Finds the random strings that nothing explains. Hex is taken for a hash unless `with_hex` is set."""
    raw, strings = text.raw, list(_random_strings(text))
    id_column = _first_id_heading(text) if strings else 0
    previous_end, explained = -_SENTENCE, False
    redacted_to = 0
    for start, end in strings:
        if end <= redacted_to:
            continue
        word = raw[start:end]
        if start - previous_end > 20 or not regex(r"""[\W\d]*+""").fullmatch(raw, previous_end, start):
            explained = _is_labelled(raw, start) or (id_column < start and _is_in_row(raw, start, end))
        previous_end = end  # the next of a list, or of a wrapped block, shares this verdict
        if regex(rf"(?:\w+[-_/])*?{UUID}").match(word) or _is_known_id(word):
            explained = explained or len(word) >= 60
        elif explained or _is_located(raw, start, end):
            continue
        elif _is_hex(word):
            if (with_hex or _is_variable(raw, start)) and not _is_hash_in_sentence(raw, start, end):
                yield Span(start, end, KIND)
        elif not _encodes_plain_text(word):
            span = _with_dotted_parts(raw, start, end)
            redacted_to = span.end
            yield span


def find_unexplained_in_speech(text: Text) -> Iterator[Span]:
    """Finds those in a message, where hex needs explaining too, and a lone word may be a password."""
    yield from find_unexplained(text, with_hex=True)
    lone = regex(r"""\A\s*+["'`]*+([!-~]{8,128}?)["'`]*+\s*+\Z""").match(text.raw)
    if lone and _is_only_a_password(lone[1]):
        yield Span(*lone.span(1), KIND)


def find_unexplained_by(request: str, text: Text) -> list[Span]:
    """Finds the random strings in a call's answer that neither their place nor the request explains."""
    strings, lone = list(find_unexplained(text)), list(_lone_string(text))
    if not (strings or lone) or explains_ids(request):
        return []
    return strings if explains_hex(request) else strings + lone


def _lone_string(text: Text) -> Iterator[Span]:
    """Finds an output that is one random string and nothing else."""
    lone = regex(r"""\A\s*+(?:1[\t→])?"?([!#-~]{8,256}+)"?\s*+\Z""").match(text.raw)
    if lone and (_is_only_a_password(lone[1]) or (_is_long_hex(lone[1]) and is_random(lone[1]))):
        yield Span(*lone.span(1), KIND)


def _is_long_hex(word: str) -> bool:
    return len(word) >= 32 and regex(HEX).fullmatch(word) is not None


def _is_only_a_password(word: str) -> bool:
    """Tells whether a word that is too short for the other rules, or has symbols, can only be a password."""
    if word.isalnum():
        return len(word) < SHORTEST and not (word.islower() or word.isupper()) and is_random(word)
    symbols = regex(r"[!#$%&*@^~]").findall(word)
    is_scattered = len(set(symbols)) > 2 or (bool(symbols) and is_random(regex(r"[\W_]").sub("", word), 8))
    return looks_strengthened(word) or (is_scattered and len(word) >= 12 and looks_like_password(word))


def _random_strings(text: Text) -> Iterator[tuple[int, int]]:
    for start, end in text.odd_words:
        for found in regex(_CANDIDATE).finditer(text.raw, start, end) if end - start >= SHORTEST else ():
            if not _is_path(found[0]) and is_random(found[0].rstrip("=")):
                is_escape = text.raw.startswith(("\\n", "\\t"), found.start() - 1)
                yield found.start() + is_escape, found.end()


def _is_path(word: str) -> bool:
    """Tells a path from base64, which has slashes too, but hardly ever a plain word between two."""
    if "/" not in word or "+" in word or word.endswith("="):
        return False
    return regex(r"(?:^|/)(?:\.?[A-Z]?[a-z][a-z_-]{2,}|v\d)/|/[a-z][a-z_-]{3,}$").search(word) is not None


def _is_hex(word: str) -> bool:
    """Tells whether the word's random part is hex, as in `build-<hash>` or a hash in several parts."""
    if regex(HEX).fullmatch(word):
        return True
    rest = regex(r"(?<![A-Za-z0-9])g?[0-9a-fA-F]{4,}+(?![A-Za-z0-9])|[0-9a-f]{16,}").sub("", word)
    return rest != word and not is_random(rest, 12)


def _is_known_id(word: str) -> bool:
    if regex(_ID_SHAPES).fullmatch(word):
        return True
    prefixed = regex(_PREFIXED).fullmatch(word)
    if not prefixed or not regex(_WORDLIKE_PREFIX).fullmatch(prefixed["prefix"]):
        return False
    words = split_words(prefixed["prefix"])
    if words[0] in _ID_PREFIXES or not ID_WORDS.isdisjoint(words):
        return True
    tail = prefixed["tail"]
    return tail.isalnum() and len(tail) <= _LONGEST_PREFIXED_ID and _SECRET_PREFIXES.isdisjoint(words)


def _is_labelled(text: str, start: int) -> bool:
    before = text[max(0, start - 80) : start].rstrip()
    if regex(_PUBLIC_LEAD).search(before):
        return True
    # A label is on the same line, or ends the line above.
    label = regex(r"[^\W\d_].*").search(before.rpartition("\n")[2])
    label = label or regex(r".*[:\[]\W*\Z").search(before[-60:])
    field = regex(r"[,;{]").split(label[0].rstrip(",;{ \"'"))[-1] if label else ""
    words = [word for word in split_words(field) if not word.isdigit()]
    is_field = regex(r"""[:=]\s*["'`]?\Z""").search(field) is not None
    return not ID_WORDS.isdisjoint(words[-2 if is_field else -_LONGEST_LABEL :])


def _is_located(text: str, start: int, end: int) -> bool:
    """Tells whether the string is part of a URL, a path, a file's name or a host's."""
    token = regex(r"""[\s"'`<>(]""").split(line_before(text, start, 400))[-1]
    if "://" in token or regex(r"\w\.[a-z]{2,5}$|[\\@%#?&]$|[.~]$(?<!\w.)|[?&]\w+=").search(token):
        return True
    return regex(r"\.[a-z][a-z0-9]{0,11}(?![\w-])|@\w|[(\\](?![nrt\"'])").match(text, end) is not None


def _first_id_heading(text: Text) -> int:
    heading = r"(?:^|  |[\t|│,] ?)(?:[a-z]+[ _])?(?:u?u?id|hash|sha\d*|digest|checksum)(?:  | ?[\t|,?]|$)"
    found = regex(heading).search(text.folded, 0, 600)
    return found.start() if found else len(text.raw)


def _is_in_row(text: str, start: int, end: int) -> bool:
    before, after = text[max(0, start - 2) : start], text[end : end + 2]
    return regex(r"  |[\t|│,]").search(before + "." + after) is not None


def _is_variable(text: str, start: int) -> bool:
    return regex(r"""\b[A-Z][A-Z_]{2,}=["']?\Z""").search(text[max(0, start - 40) : start]) is not None


def _is_hash_in_sentence(text: str, start: int, end: int) -> bool:
    """Tells whether hex stands among words as a commit or a named hash does. Bare hex is a secret."""
    before, after = text[max(0, start - _SENTENCE) : start], text[end : end + _SENTENCE]
    if not before.strip(" \t\r\n\"'`") and not after.strip(" \t\r\n\"'`."):
        return False
    if end - start == _COMMIT_LENGTH or not _is_long_hex(text[start:end]):
        return True
    around = split_words(f"{before} {after[: _SENTENCE // 2]}")
    return not ID_WORDS.isdisjoint(around) or text[start - 1 : start] in "/@#"


def _encodes_plain_text(word: str) -> bool:
    decoded = decoded_text(word)
    return decoded is not None and not looks_like_password(decoded.strip())


def _with_dotted_parts(text: str, start: int, end: int) -> Span:
    """Returns the string with the parts that dots join to it, since a token's shorter parts must go too."""
    lead = past(r"(?:[.~][\w-]++)*+", text[max(0, start - 80) : start][::-1])
    return Span(start - lead, past(r"(?:[.~][\w+/=-]++)*+", text, end), KIND)
