"""Records as the short lines that an agent is given."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property

from ..model.memory_types import FIX
from ..model.records import MODELS_SUMMARY, OF_A_PERSON, Kind, Origin, Record, State
from ..model.stance import Stance, stance_of
from ..model.stretches import Settlement
from .analysis import SHORT_HASH_CHARS
from .episodes import ends_of, episode_lines
from .excerpt import FORGOTTEN_MARK, one_line
from .frame import framed, inert

AUTHOR_CHARS = 40
ITEM_CHARS = 320
FIX_CHARS = 700
CANDIDATE_CHARS, SETTING_CHARS = 200, 90
ASKED_CHARS, ANSWERED_CHARS = 130, 240
QUOTED_FROM_CHARS = 8_000
FRAME_CHARS = len(framed([f"{stance.title()}:" for stance in Stance]))

_MARKUP = re.compile(r"(?<!\S)#+ |\*\*|```\w*")
_UNITS = (("y", 365 * 86_400), ("mo", 30 * 86_400), ("d", 86_400), ("h", 3_600), ("min", 60))
_SOURCES: dict[str | None, str] = {
    Origin.SAVED: "saved by the user",
    Origin.STATED: "user said",
    Origin.AGENT: "agent said",
    Origin.SHARED: "a teammate shared",
    Origin.OBSERVED: "observed",
}


@dataclass(frozen=True)
class Item:
    """A record as one line: a label with its id, age and source, and then its words."""

    record: Record
    label: str
    words: str
    exploring: bool = False
    stance: Stance | None = None  # if it is not that of its record

    @cached_property
    def line(self) -> str:
        return f"- [{self.label}] {inert(self.words)}"


def item_of(
    record: Record, now: float, *, exploring: bool = False, chars: int = ITEM_CHARS, source: str = ""
) -> Item:
    label = [record.id, age(now - record.time.timestamp()), source or _source(record), *limit_of(record)]
    return Item(record, ", ".join(label), _words(record, chars), exploring)


def opening_item(record: Record, reader: str | None, *, is_inferred: bool = False) -> Item:
    """Returns a memory's line for a start, which has no age, and no source if it is the reader's own word."""
    source = [] if is_own_word(record, reader) else [_source(record)]
    source += ["inferred"] if is_inferred else []
    return Item(record, ", ".join([record.id, *source, *limit_of(record)]), _words(record, ITEM_CHARS))


def is_own_word(record: Record, reader: str | None) -> bool:
    return record.origin in OF_A_PERSON and (record.personal or record.author in (None, reader))


def candidate_item(record: Record, verb: str, setting: str) -> Item:
    """Returns a candidate as a dated quotation, with the `verb` and the words that tell its setting."""
    label = [
        record.id,
        f"{record.time.astimezone():%Y-%m-%d}",
        _source(record),
        "unconfirmed",
        *limit_of(record),
    ]
    words = _quoted(one_line(record.text, CANDIDATE_CHARS))
    if setting := _passage(setting, SETTING_CHARS):
        words += f" ({verb} {_quoted(setting)})"
    return Item(record, ", ".join(label), words)


def _beginning_and_end(first: str, last: str) -> str:
    """Returns two quotations: of what a person said, and of what the agent said later."""
    parts = (("began with", first, ASKED_CHARS), ("ended with", last, ANSWERED_CHARS))
    return "; ".join(
        f"{verb} {_quoted(_passage(text, chars))}"
        for verb, text, chars in parts
        if text.replace(FORGOTTEN_MARK, "").strip(" .!\n")
    )


def outcome_item(opener: Record, now: float, settlement: Settlement) -> Item:
    """Returns a stretch's outcome, under the id of its first turn. With nothing settled it has no words."""
    label = [opener.id, age(now - settlement.time.timestamp()), _whose(opener, "past session")]
    label += [f"amended later by {settlement.amended_by}"] if settlement.amended_by else []
    return Item(opener, ", ".join(label), settlement_words(settlement) if settlement.quotations else "")


def commit_item(commit: Record, now: float, message: str, chars: int) -> Item:
    label = [commit.id, age(now - commit.time.timestamp()), f"commit {(commit.ref or '')[:SHORT_HASH_CHARS]}"]
    subject, _, body = message.partition("\n")
    return Item(
        commit, ", ".join(label), _quoted(one_line(f"{subject} — {body}" if body else subject, chars))
    )


def repeated_failure_item(failure: Record, sessions: int, command: str, error: str, remedy: str) -> Item:
    words = f"{_quoted(one_line(command, SETTING_CHARS))} with {_quoted(one_line(error, ASKED_CHARS))}"
    words += f"; fixed by {_quoted(remedy)}" if remedy else ""
    return Item(failure, f"{failure.id}, failed in {sessions} sessions", words, stance=Stance.CONTEXT)


def against_rule(item: Item, rule: Record) -> Item:
    """Returns a fix's line as one that is only told, and not to be followed, because of the user's rule."""
    return replace(item, words=f"{item.words} This {conflict_words(rule)}", stance=Stance.CONTEXT)


def conflict_words(rule: Record) -> str:
    return f"goes against the user's rule {rule.id}, which prevails: {one_line(rule.text, CANDIDATE_CHARS)}"


def settlement_words(settlement: Settlement) -> str:
    """Returns a stretch's outcome as quotations: of what was asked, and of the sentences that held."""
    said = [("asked", settlement.asked), *((each.voice, each.text) for each in settlement.quotations)]
    return "; ".join(
        f"{verb} {_quoted(text)}" for verb, text in said if text.replace(FORGOTTEN_MARK, "").strip(" .!…")
    )


def grouped(items: Iterable[Item]) -> list[str]:
    """Returns the items' lines under the headings Do, Avoid and Context."""
    groups: dict[Stance, list[str]] = {stance: [] for stance in Stance}
    for item in items:
        is_doubtful = item.record.state == State.CANDIDATE  # and so never an order
        groups[Stance.CONTEXT if is_doubtful else item.stance or stance_of(item.record)].append(item.line)
    return [line for stance, lines in groups.items() if lines for line in (f"{stance.title()}:", *lines)]


def within(items: Iterable[Item], chars: int) -> list[Item]:
    """Returns, in order, the items that fit. An episode has no words if all that it quoted was forgotten."""
    kept = []
    for item in items:
        if item.words and len(item.line) < chars:
            kept.append(item)
            chars -= len(item.line) + 1
    return kept


def age(seconds: float) -> str:
    return next((f"{int(seconds // size)}{unit} ago" for unit, size in _UNITS if seconds >= size), "just now")


def limit_of(record: Record) -> list[str]:
    """Returns the words that say until when a record holds, if it expires."""
    if not record.expires:
        return []
    end = record.expires.astimezone()
    if (last := end - timedelta(seconds=1)).hour == 23 and last.minute == 59:
        return [f"until {last:%Y-%m-%d}"]
    return [f"until {end:%Y-%m-%d %H:%M}"]


def _source(record: Record) -> str:
    return _whose(
        record, "past session" if record.kind is Kind.EPISODE else _SOURCES.get(record.origin, record.kind)
    )


def _whose(record: Record, source: str) -> str:
    if not record.author or record.personal or record.origin in (Origin.OBSERVED, Origin.SHARED):
        return source
    # In a team, "the user" may be anyone.
    name = re.sub(r"[^\w.@+-]+", "_", record.author)[:AUTHOR_CHARS]
    by_a_person = {Origin.SAVED.value: f"saved by {name}", Origin.STATED.value: f"{name} said"}
    return by_a_person.get(record.origin or "", f"{name}'s {source}")


def _words(record: Record, chars: int) -> str:
    """Returns an item's words. What no person wrote is quoted, since a tool's output may say anything."""
    if record.kind is Kind.EPISODE:
        if summary := episode_lines(record.text).get(MODELS_SUMMARY):
            return f"a model summed it up as {_quoted(one_line(summary, ASKED_CHARS + ANSWERED_CHARS))}"
        ends = ends_of(record)
        return _beginning_and_end(ends.goal, ends.result)
    if record.type == FIX:
        return _quoted(record.text[:FIX_CHARS])
    text = one_line(record.text, chars)
    return _quoted(text) if record.origin in (Origin.OBSERVED, Origin.AGENT) else text


def _passage(text: str, chars: int) -> str:
    return one_line(_MARKUP.sub("", text[:QUOTED_FROM_CHARS]), chars)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
