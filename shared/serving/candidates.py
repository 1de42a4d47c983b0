"""Quoting a candidate: something that a person once said, which may or may not have been meant to last."""

from ..learning.occasions import objected_to
from ..model.events import ObservationType
from ..model.records import State
from ..store.reading import servable
from ..store.reading.tracked import TrackedRecord, find_tracked
from ..text.items import QUOTED_FROM_CHARS, Item, candidate_item
from .context import AgentContext
from .rulebook import Entry

PER_SESSION = 3


def at_call(context: AgentContext, fired: dict[Entry, list[str]]) -> list[Item]:
    """Returns the most promising candidate that warns of a call. Once it is served, no other follows."""
    # A request to commit or to update a file says nothing about the next time. A prohibition may.
    warning = (
        each
        for each, triggers in fired.items()
        if each.is_candidate and objected_to(each.record.text).intersection(triggers)
    )
    records = list(context.rulebook.records_of(warning).values())
    if context.served.intersection(each.id for each in records):
        return []
    records.sort(key=lambda each: -each.importance * each.count)
    best = next((each for each in records if not objection(context, each)), None)
    return [quoted(context, best)] if best else []


def objection(context: AgentContext, record: TrackedRecord) -> str | None:
    """Returns why a candidate is not quoted here, however much the occasion bears on it."""
    if not record.importance:
        return "it was judged not to last"
    if context.subagent:
        return "a subagent is given no candidate"
    if reason := context.objection(record):
        return reason
    given = (each for injection in context.injections for each in injection.records)
    if servable.count_candidates(context.db, given) >= PER_SESSION:
        return "this session has had its share of unconfirmed statements"
    if context.spent > context.settings.inject_session_chars / 2:
        return "the rest of the session's budget is kept for current memories"
    return None


def quoted(context: AgentContext, record: TrackedRecord) -> Item:
    """Returns a candidate's line, with the request that it was part of, or else what it reacted to."""
    verb, setting = "", ""
    turn = find_tracked(context.db, record.sources[0]) if record.sources else None
    if turn and turn.state == State.CURRENT:
        before, found, after = turn.text.partition(record.text)
        rest = f"{before} {after}".strip(" \n.,;:!?") if found else ""
        if len(rest.split()) >= 3:
            verb, setting = "while asking", rest
        elif earlier := servable.record_before(context.db, turn):
            verb, setting = _what_happened(earlier)
    return candidate_item(record, verb, context.forgotten.hidden(setting[:QUOTED_FROM_CHARS]))


def _what_happened(record: TrackedRecord) -> tuple[str, str]:
    if record.type == ObservationType.REPLY:
        return "after the agent said", record.text
    if record.command:
        return "after the agent ran", record.command
    if record.tool:
        return "after the agent's call", record.title
    return ("after asking", record.text) if record.type == ObservationType.PROMPT else ("", "")
