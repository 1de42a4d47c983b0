"""Records as the compact text that a tool returns. Stored text never leaves its line or its quotes."""

import json
import re
import time
from collections.abc import Iterable

from ...shared.excerpt import one_line
from ...shared.records import Kind, Record, State
from ...shared.serving.frame import inert
from ...shared.serving.items import age, item_of
from ...shared.stop_words import STOP_WORDS

PASSAGE_CHARS = 280
_LEAD_CHARS = 80  # before the word that matched


def line_of(record: Record, query: str = "", chars: int = PASSAGE_CHARS) -> str:
    if record.kind in (Kind.MEMORY, Kind.EPISODE):
        return item_of(record, time.time()).line + _remarks(record)
    label = f"{record.id}, {age(time.time() - record.time.timestamp())}, {sort_of(record)}"
    return f"- [{label}] {quoted(_passage(record, query, chars))}{_remarks(record)}"


def listing(records: Iterable[Record], query: str = "", chars: int = PASSAGE_CHARS) -> str:
    return "\n".join(line_of(record, query, chars) for record in records)


def quoted(text: str) -> str:
    return inert(json.dumps(text, ensure_ascii=False))


def sort_of(record: Record) -> str:
    return record.type.replace("_", " ")


def _remarks(record: Record) -> str:
    remarks = (
        record.kind is not Kind.MEMORY and record.outcome,
        record.state != State.CURRENT and record.state,
        record.stale and "stale",
    )
    return "".join(f" ({each})" for each in remarks if each)


def _passage(record: Record, query: str, chars: int) -> str:
    """The start or, where the query's words only come later, the title and the text around them."""
    text = " ".join(record.text.split())
    lowered, words = text.lower(), set(re.findall(r"\w{2,}", query[:500].lower())) - set(STOP_WORDS)
    later = [at for word in words if (at := lowered.find(word)) >= chars - _LEAD_CHARS]
    if not later or len(text) <= chars:
        return one_line(text, chars)
    start = min(later) - _LEAD_CHARS
    start = text.find(" ", start, start + _LEAD_CHARS) + 1 or start
    return f"{one_line(text, _LEAD_CHARS)} {one_line(text[start:], chars - _LEAD_CHARS)}"
