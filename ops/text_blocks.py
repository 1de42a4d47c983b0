"""Our block in someone else's text file. It works on bytes, so the rest stays exactly as it is."""

import codecs
import re

from ..producers.agents.interface import MARK, TextBlock
from .foreign_file import ForeignFile
from .json_file import malformed


def split(file: ForeignFile, piece: TextBlock) -> list[bytes]:
    """The text before, between and after our blocks."""
    if file.raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise malformed(file, "is in UTF-16 and not UTF-8")
    begin, end = _markers(piece)
    block = rb"^%b(?:(?!%b).)*?^%b[ \t]*(?:\r?\n)?" % (re.escape(begin), re.escape(begin), re.escape(end))
    theirs = re.split(block, file.raw.removeprefix(codecs.BOM_UTF8), flags=re.DOTALL | re.MULTILINE)
    if any(begin in part or end in part for part in theirs):
        raise malformed(file, f"has a line of {begin.decode()} or {end.decode()} without the other")
    return theirs


def content_with(file: ForeignFile, piece: TextBlock) -> bytes:
    """In place of the first block that is there, or else at the end."""
    before, *after = split(file, piece)
    begin, end = _markers(piece)
    newline = b"\r\n" if b"\r\n" in file.raw else b"\n"
    if before and not after:
        before += newline
    block = newline.join([begin, *piece.text.encode().splitlines(), end, b""])
    return _bom(file) + before + block + b"".join(after)


def content_without(file: ForeignFile, piece: TextBlock) -> bytes:
    text, *rest = split(file, piece)
    for after in rest:
        # The line end that came with the block goes with it, unless that would join two lines.
        if not after or text.endswith((b"\n\n", b"\n\r\n")):
            text = re.sub(rb"\r?\n\Z", b"", text)
        text += after
    return _bom(file) + text


def _markers(piece: TextBlock) -> tuple[bytes, bytes]:
    return piece.comment.format(f"BEGIN {MARK}").encode(), piece.comment.format(f"END {MARK}").encode()


def _bom(file: ForeignFile) -> bytes:
    return codecs.BOM_UTF8 if file.raw.startswith(codecs.BOM_UTF8) else b""
