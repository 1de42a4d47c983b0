"""What a context begins with: the rules, the set-up, the hand-off, the commands and an index."""

import math
from collections import Counter
from collections.abc import Mapping

from ..model.injections import OPENINGS
from ..model.memory_types import FIX, OPENING_TYPES
from ..model.records import OF_A_PERSON, Kind, Origin
from ..model.stance import Gist, is_setup_fact, is_standing_rule
from ..model.usefulness import Tally
from ..store.ratings import tallies
from ..store.reading import servable
from ..store.reading.tracked import TrackedRecord
from ..text.items import FRAME_CHARS, Item, is_own_word, opening_item, within
from .commands import commands_line, usual_commands
from .context import AgentContext
from .fixes import repeated_failures
from .handoff import handoff

DIGEST_CHARS = 9_000
CONSIDERED = 300  # memories, the weightiest first
OWN_WORDS = "A line that names no source is the user's own word."
_INDEX_CHARS = 170

_NOUNS = {
    FIX: "fixes",
    Kind.MEMORY: "memories",
    Kind.EPISODE: "past sessions",
    Kind.DOCUMENT: "document sections",
}


def opening(context: AgentContext) -> tuple[list[Item], list[str]]:
    """Returns the items and last lines. A subagent gets only memories, and a resumed context new ones."""
    told_at = max((each.time for each in context.held if each.channel in OPENINGS), default=0)
    is_whole = not (context.subagent or told_at)
    digest = is_whole and context.settings.inject_digest
    room = DIGEST_CHARS if digest else context.settings.inject_start_chars - FRAME_CHARS
    room -= len(OWN_WORDS) + 1 + (_INDEX_CHARS if is_whole else 0)
    memories = _memories(context, everything=digest, since=told_at)
    last, commands = _state_of_work(context, memories, room) if is_whole else ([], [])
    kept = within(memories, room - sum(len(line) + 1 for line in (*(each.line for each in last), *commands)))
    legend = [OWN_WORDS] if any(is_own_word(item.record, context.author) for item in kept) else []
    return kept + last, commands + legend + (_index(context, len(memories) - len(kept)) if is_whole else [])


def by_evidence(
    context: AgentContext, records: list[TrackedRecord], rated: Mapping[str, Tally]
) -> list[TrackedRecord]:
    """Orders memories: the pinned, then rules, then by how much shows that each is meant and is of use."""
    counts = servable.tellings_and_uses(context.db, [each.id for each in records])

    def standing(record: TrackedRecord) -> tuple[bool, bool, float]:
        sessions, days_used = counts[record.id]
        told = max(sessions, record.count if record.origin == Origin.SAVED else 1)
        evidence = 1 + record.lasting + math.log2(told) + math.log2(1 + days_used) / 2
        evidence *= rated[record.id].weight * (1 if record.origin in OF_A_PERSON else 0.45)
        evidence *= 0.4 if record.is_inferred else 1  # about two in five of those are mistakes
        return record.pinned, is_standing_rule(record), evidence

    return sorted(records, key=standing, reverse=True)


def _memories(context: AgentContext, *, everything: bool, since: float) -> list[Item]:
    def belongs(gist: Gist) -> bool:
        return everything or is_standing_rule(gist) or is_setup_fact(gist)

    types = None if everything else OPENING_TYPES
    wanted = servable.weightiest_memories(
        context.db, context.scopes, CONSIDERED, types, since=since, wanted=belongs
    )
    rated = tallies(context.db, (each.id for each in wanted))
    allowed = [each for each in wanted if not context.objection(each, rated[each.id])]
    records = by_evidence(context, allowed, rated)
    return [opening_item(record, context.author, is_inferred=record.is_inferred) for record in records]


def _state_of_work(context: AgentContext, memories: list[Item], room: int) -> tuple[list[Item], list[str]]:
    """Returns repeated failures, the hand-off and the commands, in what the rules leave or else a share."""
    rules = sum(len(each.line) + 1 for each in memories if is_standing_rule(each.record))
    share = max(room - rules, room // (2 if context.began else 3))
    commands = usual_commands(context.db, context.scopes[-1], context.checkout.commands)
    line = context.forgotten.hidden(commands_line(commands, share // 4))
    failures = within(repeated_failures(context), share // 2)
    taken = len(line) + 1 + sum(len(each.line) + 1 for each in failures)
    return [*failures, *handoff(context, share - taken)], [line] if line else []


def _index(context: AgentContext, rules_left_out: int) -> list[str]:
    counts: Counter[str] = Counter()
    for kind, type_, count in servable.counts_by_type(context.db, context.scopes):
        counts[FIX if type_ == FIX else kind] += count
    if not counts:
        return []
    stored = ", ".join(f"{noun} {counts[name]}" for name, noun in _NOUNS.items() if counts[name])
    more = f" {rules_left_out} more did not fit here." if rules_left_out else ""
    return [f"Stored: {stored}.{more} The afterword tools search it and show an id in full."]
