"""Records as the compact text that a tool returns. Stored text never leaves its line or its quotes."""

import json
import re
import time
from collections.abc import Iterable

from ...shared.model.records import GOAL, Kind, Record, State
from ...shared.protocol.story import Story
from ...shared.text.excerpt import excerpt, one_line
from ...shared.text.frame import inert
from ...shared.text.items import age, item_of
from ...shared.text.stop_words import STOP_WORDS

PASSAGE_CHARS = 280
FULL_CHARS = 12_000
SOURCES_LISTED = 8
_LEAD_CHARS = 80  # of the start, and again before the word that matched


def line_of(record: Record, query: str = "", chars: int = PASSAGE_CHARS) -> str:
    if record.kind in (Kind.MEMORY, Kind.EPISODE):
        source = "episode" if record.type == GOAL else ""
        return item_of(record, time.time(), source=source).line + _remarks(record)
    if record.kind is Kind.DOCUMENT:
        label = f"{record.id}, {inert(record.ref or '')}"
    else:
        sort = "noted" if record.origin else record.type.replace("_", " ")
        label = f"{record.id}, {age(time.time() - record.time.timestamp())}, {sort}"
    return f"- [{label}] {quoted(_passage(record.text, query, chars))}{_remarks(record)}"


def listing(
    records: Iterable[Record], query: str = "", chars: int = PASSAGE_CHARS, *, name_projects: bool = False
) -> str:
    return "\n".join(
        line_of(record, query, chars) + (f" (in {inert(record.project)})" if name_projects else "")
        for record in records
    )


def in_full(record: Record, story: Story) -> str:
    facts = {
        "project": record.project,
        "time": record.time.astimezone().isoformat(" ", "minutes"),
        "session": record.session,
        "agent": record.agent,
        "section": record.kind is Kind.DOCUMENT and quoted(record.title),
        "origin": record.origin,
        "files": ", ".join(record.files),
        "guards" if record.guard else "triggers": ", ".join(record.triggers),
        "replaced by": record.replaced_by,
        "ratings": story.ratings and f"{len(story.ratings)}, usefulness {story.usefulness:g}",
    }
    told = "".join(f"; {name}: {value}" for name, value in facts.items() if value)
    sources = [f"- [{each.id}] {quoted(each.title)}" for each in story.learned_from[:SOURCES_LISTED]]
    # Each line is marked as quoted, so code keeps its indentation and still cannot pose as the tool's own.
    text = [f"> {_indent(line)}{inert(line)}" for line in excerpt(record.text, FULL_CHARS).splitlines()]
    heading = inert(f"{record.id}: {record.kind} ({record.type}){_remarks(record)}{told}")
    return "\n".join([heading, *text, *(["Sources:", *sources] if sources else [])])


def quoted(text: str) -> str:
    return inert(json.dumps(text, ensure_ascii=False))


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _remarks(record: Record) -> str:
    remarks = (
        record.kind is not Kind.MEMORY and record.outcome,
        record.state != State.CURRENT and record.state,
        record.stale and "stale",
    )
    return "".join(f" ({each})" for each in remarks if each)


def _passage(whole: str, query: str, chars: int) -> str:
    """Returns the start and, if one of the query's words only comes later, the text around that."""
    text = " ".join(whole.split())
    lowered, words = text.lower(), set(re.findall(r"\w{2,}", query[:500].lower())) - set(STOP_WORDS)
    later = [at for word in words if (at := lowered.find(word)) >= chars - _LEAD_CHARS]
    if not later or len(text) <= chars:
        return one_line(text, chars)
    start = min(later) - _LEAD_CHARS
    start = text.find(" ", start, start + _LEAD_CHARS) + 1 or start
    return f"{one_line(text, _LEAD_CHARS)} {one_line(text[start:], chars - _LEAD_CHARS)}"
