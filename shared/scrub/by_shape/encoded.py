"""Finds secrets inside base64, base32, hex or a dump: what decodes to text is read by the same rules."""

import binascii
import zlib
from collections.abc import Callable, Iterator
from functools import lru_cache

from ..spans import LINE_PREFIX, Span, Text, regex
from ..syntax.dumps import dumps_in
from ..words.passwords import looks_chosen
from ..words.randomness import HEX, UUID

SHORTEST = 16  # characters

_RUN = rf"[\w+/-]{{{SHORTEST - 2},}}+={{0,2}}"
_NEXT_LINE = rf"""(?:\r?\n{LINE_PREFIX}|\\n)[ \t]*+([\w+/-]++={{0,2}}|==?)(?=[ \t]*\r?$|["'`\\])"""
_OPENING = 64  # characters in which an encoding must begin
_SHORTEST_WRAPPED = 40  # characters in a line
_MOST_GROWTH = 20  # times its size that compressed data is unpacked to
_BASE32 = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", "0123456789abcdefghijklmnopqrstuv")
_STANDARD = str.maketrans("-_", "+/", "=")
_UNPRINTABLE = r"[\x00-\x08\x0e-\x1a\x1c-\x1f\x7f]"
# A user and a password, as HTTP and Docker encode them.
_LOGIN = r"[A-Za-z][\w.@-]{1,64}:(?!//|\d+$)[!-9;-~]{6,}"


def decoded_text(encoded: str) -> str | None:
    """Returns the text that base64, base32 or hex stands for, or None if it stands for other bytes."""
    digits = encoded.translate(_STANDARD)
    if regex(r"[0-9a-fA-F]++").fullmatch(digits):
        data = bytes.fromhex(digits[: len(digits) // 2 * 2])
    elif regex(r"[A-Z2-7]++").fullmatch(digits):
        number = int(digits.translate(_BASE32), 32) >> len(digits) * 5 % 8
        data = number.to_bytes(len(digits) * 5 // 8)
    else:
        data = binascii.a2b_base64(digits[: len(digits) - (len(digits) % 4 == 1)] + "==")
    return _as_text(data)


def _as_text(data: bytes) -> str | None:
    if data.startswith((b"\x1f\x8b\x08", b"x\x9c", b"x\xda", b"x\x01")):
        try:
            data = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(data, _MOST_GROWTH * len(data))
        except zlib.error:
            return None
    # PowerShell encodes UTF-16, and a cut may have gone through the last character.
    text = data.decode("utf-16-le" if data[1:8:2] == bytes(4) else "utf-8", "replace").removesuffix("\ufffd")
    return None if "\ufffd" in text or regex(_UNPRINTABLE).search(text) else text


def find_encoded(text: Text, kind_in: Callable[[str], str | None]) -> Iterator[Span]:
    """Finds the encoded secrets. `kind_in` says which kind of secret a decoded text holds, if any."""
    raw, read_to = text.raw, 0
    for word_start, word_end in text.odd_words:
        for run in regex(_RUN).finditer(raw, max(word_start, read_to), word_end):
            offset = _where_text_opens(run[0][:_OPENING])
            if offset is None or run.end() <= read_to:
                continue
            start = run.start() + offset
            encoded, read_to = _unwrapped(raw, start, run.end())
            decoded = decoded_text(encoded) or decoded_text(raw[start : run.end()]) or ""
            if kind := kind_in(decoded) or _kind_of_whole(decoded):
                yield Span(start, read_to, kind)


def find_dumped(text: Text, kind_in: Callable[[str], str | None]) -> Iterator[Span]:
    for start, end, readings in dumps_in(text.raw):
        are_numbers = _lists_numbers(text.raw, start, end)
        for decoded in filter(None, map(_as_text, readings)):
            if kind := kind_in(decoded) or (None if are_numbers else _kind_of_whole(decoded)):
                yield Span(start, end, kind)


def _lists_numbers(text: str, start: int, end: int) -> bool:
    """Tells whether these are plain numbers after a word, as in `for n in 41 37 35`, and no hex."""
    return regex(r"(?<=[A-Za-z] )[\d ,]++").fullmatch(text, start, end) is not None


def _kind_of_whole(decoded: str) -> str | None:
    """Returns the kind of a text that is only a login or a password, and so needs no name to be one."""
    if regex(_LOGIN).fullmatch(word := decoded.removesuffix("\n")):
        return "authorization"
    is_word = regex(r"[\w!@#$%^&*-]{8,64}").fullmatch(word) and not regex(f"{HEX}|{UUID}").fullmatch(word)
    return "password" if is_word and looks_chosen(word) else None


@lru_cache(maxsize=4096)
def _where_text_opens(run: str) -> int | None:
    """Returns where encoded text begins in the run, which may be after a diff's sign, a prefix or a path."""
    for start in [0, *(found.end() for found in regex(r"[-_+/]").finditer(run, 0, 40))][:6]:
        opening = run[start : start + 24]
        # Encoded text soon has capitals or digits where no name would.
        is_odd = len(opening) >= SHORTEST and regex(r"[A-Z0-9][a-z]{0,2}[A-Z0-9]").search(opening)
        if is_odd and (opening.startswith(("H4sI", "eJ", "eN")) or decoded_text(opening) is not None):
            return start
    return None


def _unwrapped(text: str, start: int, end: int) -> tuple[str, int]:
    """Returns the encoding with the lines that continue it, and where the last of them ends."""
    lines = [text[start:end]]
    while len(lines[-1]) >= _SHORTEST_WRAPPED and not lines[-1].endswith("="):
        if not (line := regex(_NEXT_LINE).match(text, end)):
            break
        lines.append(line[1])
        end = line.end()
    return "".join(lines), end
