"""What is embedded, and in which pieces."""

import hashlib
import re

from ..model.events import ObservationType, Outcome
from ..model.records import Kind, Record

PIECE_CHARS = 700  # about 170 tokens: small models blur anything longer
MAX_PIECES = 12
TOOL_CHARS = 300
TYPED_CHARS = (200, 1_400)  # a shorter prompt says one thing, and a longer one was pasted
SENTENCE_CHARS = 60  # a shorter sentence is joined to the next

_BREAKS = ("\n\n", "\n", ". ", "? ", "! ", "。", " ")
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|\n+")
_LETTER = re.compile(r"[^\W\d_]")
_PROSE = (ObservationType.PROMPT, ObservationType.REPLY, ObservationType.SUBAGENT)
NOT_EMBEDDED = (ObservationType.FILE_READ, ObservationType.SEARCH)


def pieces_of(record: Record) -> list[str]:
    """Prose is embedded whole, an action by its start, and a lookup not at all.

    What a read or a search returns is the repository's own text, which keywords find.
    """
    if record.type in NOT_EMBEDDED or not _LETTER.search(record.text):
        return []
    if record.kind is not Kind.OBSERVATION or record.type in _PROSE:
        speaker = f"{record.speaker}: " if record.speaker else ""
        asides = sentences(record.text) if record.type == ObservationType.PROMPT else []
        return [speaker + piece for piece in (*split(record.text), *asides)]
    return [record.text[: PIECE_CHARS if record.outcome is Outcome.FAILURE else TOOL_CHARS]]


def split(text: str) -> list[str]:
    """Pieces of even length that end at paragraphs or sentences. Of very many, the first and the last."""
    pieces = []
    start = 0
    while (left := len(text) - start) > PIECE_CHARS:
        even = left // -(-left // PIECE_CHARS)
        earliest, latest = start + even * 2 // 3, start + min(PIECE_CHARS, even * 5 // 4)
        breaks = ((text.rfind(mark, earliest, latest), mark) for mark in _BREAKS)
        end = next((at + len(mark) for at, mark in breaks if at >= 0), latest)
        pieces.append(text[start:end].strip())
        start = end
    pieces = [piece for piece in (*pieces, text[start:].strip()) if piece]
    return pieces if len(pieces) <= MAX_PIECES else pieces[: MAX_PIECES - 3] + pieces[-3:]


def sentences(prompt: str) -> list[str]:
    """People mention things in passing, and one vector for the whole prompt drowns them."""
    if not TYPED_CHARS[0] < len(prompt) < TYPED_CHARS[1]:
        return []
    found: list[str] = []
    for sentence in _SENTENCE_END.split(prompt.strip()):
        if found and len(found[-1]) < SENTENCE_CHARS:
            found[-1] += f" {sentence}"
        else:
            found.append(sentence)
    return [
        sentence[:PIECE_CHARS]
        for sentence in found
        if len(found) > 1 and len(sentence) >= SENTENCE_CHARS // 2
    ]


def content_hash(piece: str) -> bytes:
    return hashlib.blake2b(piece.encode(), digest_size=16).digest()
