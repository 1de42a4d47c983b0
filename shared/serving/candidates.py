"""Quoting a candidate: something that a person once said, which may or may not have been meant to last."""

from ..learning.occasions import objected_to
from ..model.events import ObservationType
from ..model.records import State
from ..search.evidence import Evidence, Findings
from ..store.reading import servable
from ..store.reading.tracked import TrackedRecord, find_tracked
from ..text.items import QUOTED_FROM_CHARS, Item, candidate_item
from .context import AgentContext
from .rulebook import Entry

PER_SESSION = 3
# The least similarity to a prompt that has two of its uncommon words or a quarter of them, or else one.
WELL_SHARED_SIMILARITY, SIMILARITY = 0.43, 0.6
NEW_WORDS, NEW_SHARE = 2, 1 / 3  # of its words, that the prompt must lack
ROUTINE_SIMILARITY, ROUTINE_SESSIONS = 0.7, 2  # a prompt so like those of so many sessions is routine


def shortfall(entry: Entry, evidence: Evidence, words: dict[str, str], findings: Findings) -> str | None:
    """Returns why a prompt with these words does not bring the candidate, or None if it bears on it."""
    shared = len(evidence.words)
    least = WELL_SHARED_SIMILARITY if shared >= min(2, len(entry.words) / 4) else SIMILARITY
    is_near = shared and (evidence.similarity or 0) >= least
    if not (is_near or evidence.names):
        return "it is unconfirmed, and needs more shared words or a closer meaning"
    new = len(entry.words.keys() - words.keys())
    # "Rename this" and "rename that" are two errands, and neither says anything about the other.
    verb = next(iter(entry.words.values()), "").lower()
    asks_the_same = all(verb in each.lower().split()[:1] for each in (entry.record.text, findings.text))
    says_more = new >= max(NEW_WORDS, NEW_SHARE * len(entry.words)) and not asks_the_same
    if not (says_more or (new and evidence.names)):
        return "it is unconfirmed, and adds nothing to the prompt"
    alike = {
        each.record.session_id
        for each in findings.evidence
        if each.record.type == ObservationType.PROMPT and (each.similarity or 0) >= ROUTINE_SIMILARITY
    }
    return "it is unconfirmed, and the prompt is routine" if len(alike) >= ROUTINE_SESSIONS else None


def warns_of(entry: Entry, triggers: list[str]) -> bool:
    """Tells whether a candidate is worth quoting on these occasions, which its words name.

    A request to commit or to update a file says nothing about the next time. A prohibition may.
    """
    return not objected_to(entry.record.text).isdisjoint(triggers)


def at_call(context: AgentContext, fired: dict[Entry, list[str]]) -> list[Item]:
    """Returns the most promising candidate that warns of a call. Once it is served, no other follows."""
    warning = (each for each, triggers in fired.items() if each.is_candidate and warns_of(each, triggers))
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
