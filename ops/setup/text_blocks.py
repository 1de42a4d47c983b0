"""Our block in someone else's text file. It works on bytes, so the rest stays exactly as it is."""

import codecs
import re

from ...producers.agents.common.setup_items import BLOCK_BEGIN, BLOCK_END, TextBlock
from .foreign_file import ForeignFile

_BEGIN, _END = BLOCK_BEGIN.encode(), BLOCK_END.encode()
_BLOCK = re.compile(
    rb"^%b(?:(?!%b).)*?^%b[ \t]*(?:\r?\n)?" % (re.escape(_BEGIN), re.escape(_BEGIN), re.escape(_END)),
    re.DOTALL | re.MULTILINE,
)


def split(file: ForeignFile) -> list[bytes]:
    """Returns the text before, between and after our blocks."""
    if file.raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise file.malformed("is in UTF-16 and not UTF-8")
    theirs = _BLOCK.split(file.raw.removeprefix(file.bom))
    if any(_BEGIN in part or _END in part for part in theirs):
        raise file.malformed(f"has a line of {BLOCK_BEGIN} or {BLOCK_END} without the other")
    return theirs


def content_with(file: ForeignFile, item: TextBlock) -> bytes:
    """Returns the content with our block in place of the first that is there, or else at the end."""
    before, *after = split(file)
    newline = file.newline.encode()
    if before and not after:
        before += newline
    block = newline.join([_BEGIN, *item.text.encode().splitlines(), _END, b""])
    return file.bom + before + block + b"".join(after)


def content_without(file: ForeignFile) -> bytes:
    text, *rest = split(file)
    for after in rest:
        # The line end that came with the block goes with it, unless that would join two lines.
        if not after or text.endswith((b"\n\n", b"\n\r\n")):
            text = re.sub(rb"\r?\n\Z", b"", text)
        text += after
    return file.bom + text
