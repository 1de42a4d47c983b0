"""Which text of a record is embedded, and the chunks into which it is cut. Each chunk gets one vector."""

import hashlib
import re

from ..model.events import AUTOMATED, ObservationType, Outcome
from ..model.records import Kind, Record
from ..text.sentences import sentences_in
from .content_words import content_words

CHUNK_CHARS = 700  # about 170 tokens: small models blur anything longer
MAX_CHUNKS = 12
COMMAND_WORDS, ACTION_WORDS = 18, 24  # of a command that did not fail, and of any other call
TYPED_CHARS = (200, 1_400)  # a shorter prompt says one thing, and a longer one was pasted
SENTENCE_CHARS = 60  # a shorter sentence is joined to the next

_BREAKS = ("\n\n", "\n", ". ", "? ", "! ", "。", " ")
_LETTER = re.compile(r"[^\W\d_]")
_PURPOSE = re.compile(r"\n# .*")  # the agent's own description, below a command
_SCANNED_CHARS = 1_000
_PROSE = (ObservationType.PROMPT, ObservationType.REPLY, ObservationType.SUBAGENT, ObservationType.COMMIT)
NOT_EMBEDDED = (ObservationType.FILE_READ, ObservationType.SEARCH)


def chunks_of(record: Record) -> list[str]:
    """Returns the chunks to embed: all of prose, the gist of an action, and nothing of a read or a search.

    What a read or a search returns is the repository's own text, which keywords find.
    """
    if record.type in NOT_EMBEDDED or not _LETTER.search(record.text):
        return []
    if record.kind is not Kind.OBSERVATION or record.type in _PROSE or AUTOMATED in record.metadata:
        speaker = f"{record.speaker}: " if record.speaker else ""
        return [speaker + chunk for chunk in _prose_chunks(record)]
    if record.outcome is Outcome.FAILURE:
        return [record.text[:CHUNK_CHARS]]
    return [(_gist_of_action(record) or record.text)[:CHUNK_CHARS]]


def _prose_chunks(record: Record) -> list[str]:
    """Keeps prose as it is, but for what agents write to each other: that soon turns to lists and code."""
    chunks = split_evenly(record.text)
    if record.type == ObservationType.PROMPT:
        return chunks + sentence_chunks(record.text)
    if record.kind is Kind.OBSERVATION and record.type in (ObservationType.SUBAGENT, ObservationType.OTHER):
        return [chunks[0], *filter(None, map(content_words, chunks[1:]))]
    return chunks


def _gist_of_action(record: Record) -> str:
    """Returns the words of what a call set out to do. A command's output seldom says that."""
    if record.command:
        end = len(f"$ {record.command}")
        purpose = _PURPOSE.match(record.text, end)
        return content_words(f"{purpose[0] if purpose else ''} {record.text[:end]}", COMMAND_WORDS)
    if record.type != ObservationType.FILE_EDIT:
        return content_words(record.text[:_SCANNED_CHARS], ACTION_WORDS)
    heading, *lines = record.text.split("\n")
    if all(line.startswith(("+", "-", " ")) for line in lines):  # a diff, and not a whole file
        lines = [line for sign in "+-" for line in lines if line.startswith(sign)]
    return content_words("\n".join([heading.rpartition("/")[2], *lines])[:_SCANNED_CHARS], ACTION_WORDS)


def split_evenly(text: str) -> list[str]:
    """Cuts a text at paragraphs or sentences into even chunks. Of too many, the middle ones are dropped."""
    chunks = []
    start = 0
    while (left := len(text) - start) > CHUNK_CHARS:
        even = left // -(-left // CHUNK_CHARS)
        earliest, latest = start + even * 2 // 3, start + min(CHUNK_CHARS, even * 5 // 4)
        breaks = ((text.rfind(mark, earliest, latest), mark) for mark in _BREAKS)
        end = next((at + len(mark) for at, mark in breaks if at >= 0), latest)
        chunks.append(text[start:end].strip())
        start = end
    chunks = [chunk for chunk in (*chunks, text[start:].strip()) if chunk]
    return chunks if len(chunks) <= MAX_CHUNKS else chunks[: MAX_CHUNKS - 3] + chunks[-3:]


def sentence_chunks(prompt: str) -> list[str]:
    """Returns a chunk for each sentence, since one vector for a whole prompt drowns a remark in passing."""
    if not TYPED_CHARS[0] < len(prompt) < TYPED_CHARS[1]:
        return []
    found: list[str] = []
    for sentence in sentences_in(prompt):
        if found and len(found[-1]) < SENTENCE_CHARS:
            found[-1] += f" {sentence}"
        else:
            found.append(sentence)
    return [each[:CHUNK_CHARS] for each in found if len(found) > 1 and len(each) >= SENTENCE_CHARS // 2]


def content_hash(chunk: str) -> bytes:
    return hashlib.blake2b(chunk.encode(), digest_size=16).digest()
