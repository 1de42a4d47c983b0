"""Records as the compact text that a tool returns. Stored text never leaves its line or its quotes."""

import json
import re
import time
from collections.abc import Iterable
from dataclasses import replace

from ...shared.model.records import GOAL, Hit, Kind, Record, Standing, State
from ...shared.protocol.story import ShownRecord
from ...shared.text.excerpt import excerpt, one_line
from ...shared.text.frame import inert
from ...shared.text.items import age, item_of
from ...shared.text.settlements import words_beyond_settlement
from ...shared.text.stop_words import STOP_WORDS
from ..history.wording import FOR_AN_AGENT, standing_of

PASSAGE_CHARS = 280
FULL_CHARS = 12_000
SOURCES_LISTED = 8
_LEAD_CHARS = 80  # of the start, and again before the word that matched


def line_of(record: Record, query: str = "", chars: int = PASSAGE_CHARS) -> str:
    if isinstance(record, Hit) and record.commit:
        return replace(FOR_AN_AGENT, chars=chars, is_dated=True).commit(record)
    if record.kind in (Kind.MEMORY, Kind.EPISODE):
        source = "episode" if record.type == GOAL else ""
        return item_of(record, time.time(), source=source).line + _remarks(record)
    if record.kind is Kind.DOCUMENT:
        label = f"{record.id}, {inert(record.ref or '')}"
    else:
        sort = "noted" if record.origin else record.type.replace("_", " ")
        standing = standing_of(record) if isinstance(record, Hit) else []
        label = ", ".join([record.id, _age_of(record), sort, *standing])
    return f"- [{label}] {quoted(_passage(record.text, query, chars))}{_remarks(record)}"


def listing(
    records: Iterable[Record], query: str = "", chars: int = PASSAGE_CHARS, *, name_projects: bool = False
) -> str:
    return "\n".join(
        line_of(record, query, chars) + (f" (in {inert(record.project)})" if name_projects else "")
        for record in records
    )


def hit_lines(hits: Iterable[Hit], query: str, told: set[str], *, name_projects: bool) -> str:
    """Returns a line for each hit, which for a turn is its stretch's outcome, unless that is `told`."""
    lines = []
    for hit in hits:
        if not hit.settlement:
            lines.append(listing([hit], query, name_projects=name_projects))
        elif hit.settlement.id not in told:
            lines.append(
                _outcome_line(hit, query, told) + (f" (in {inert(hit.project)})" if name_projects else "")
            )
    return "\n".join(lines)


def in_full(shown: ShownRecord) -> str:
    record, story, commit = shown.record, shown.story, shown.background.commit
    facts = {
        "project": record.project,
        "time": record.time.astimezone().isoformat(" ", "minutes"),
        "hash": commit and commit.hash,
        "reverted by": commit and commit.reverted_by,
        "made in session": commit and commit.session,
        "session": record.session,
        "agent": commit.agent if commit else record.agent,
        "author": record.author,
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
    standing = "".join(f" ({each})" for each in standing_of(shown.background))
    heading = inert(f"{record.id}: {record.kind} ({record.type}){_remarks(record)}{standing}{told}")
    left_open = [f"- {each}" for each in FOR_AN_AGENT.open_work(shown.left_open)] if shown.left_open else []
    outcome = FOR_AN_AGENT.outcome(shown.background, set())
    sections = {"Outcome": [f"- {outcome}"] if outcome else [], "Left open": left_open, "Sources": sources}
    more = (each for name, lines in sections.items() if lines for each in (f"{name}:", *lines))
    return "\n".join([heading, *text, *more])


def _outcome_line(hit: Hit, query: str, told: set[str]) -> str:
    """Returns the outcome, and the turn's own words only where they held and have more of the query."""
    sort = "outcome after this reply was refused" if hit.standing is Standing.REFUSED else "outcome"
    label = [hit.id, _age_of(hit), sort, *(standing_of(hit) if hit.standing is Standing.AMENDED else [])]
    line = f"- [{', '.join(label)}] {FOR_AN_AGENT.outcome(hit, told)}"
    if not hit.standing and (words := words_beyond_settlement(hit, query)):
        line += f"; on the way {quoted(_passage(hit.text, ' '.join(words), PASSAGE_CHARS))}"
    return line


def _age_of(record: Record) -> str:
    return age(time.time() - record.time.timestamp())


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
