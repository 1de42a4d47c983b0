"""What a context begins with: the standing rules, where the last session stopped, and an index."""

from collections import Counter

from ..model.injections import OPENINGS
from ..model.memory_types import FIX
from ..model.records import Kind
from ..model.stance import is_standing_rule
from ..store.ratings import tallies
from ..store.reading import servable
from ..text.items import Item, item_of, within
from .context import AgentContext

DIGEST_CHARS = 9_000
CONSIDERED = 300  # memories, the weightiest first
_INDEX_CHARS = 200

_NOUNS = {
    FIX: "fixes",
    Kind.MEMORY: "memories",
    Kind.EPISODE: "past sessions",
    Kind.DOCUMENT: "document sections",
}


def opening(context: AgentContext, room: int) -> tuple[list[Item], list[str]]:
    """Returns the items and last lines. A subagent gets only the rules, and a resumed context new ones."""
    told_at = max((each.time for each in context.held if each.channel in OPENINGS), default=0)
    if context.subagent or told_at:
        return within(_rules(context, since=told_at), room), []
    digest = context.settings.inject_digest
    rules = _rules(context, everything=digest)
    room = (DIGEST_CHARS if digest else room) - _INDEX_CHARS
    last = within(_last_session(context), room // 3)
    kept = within(rules, room - sum(len(item.line) + 1 for item in last))
    return kept + last, _index(context, len(rules) - len(kept))


def _rules(context: AgentContext, *, everything: bool = False, since: float = 0) -> list[Item]:
    found = servable.weightiest_memories(
        context.db, context.scopes, CONSIDERED, any_type=everything, since=since
    )
    records = [
        each for each in found if (everything or is_standing_rule(each)) and not context.objection(each)
    ]
    known = tallies(context.db, (record.id for record in records))
    records.sort(key=lambda r: (r.pinned, is_standing_rule(r), known[r.id].weight, r.lasting), reverse=True)
    return [item_of(record, context.now) for record in records]


def _last_session(context: AgentContext) -> list[Item]:
    episode = servable.last_episode(context.db, context.scopes[-1], context.author, besides=context.session)
    return [item_of(context.quotable(episode), context.now, source="last session")] if episode else []


def _index(context: AgentContext, rules_left_out: int) -> list[str]:
    counts: Counter[str] = Counter()
    for kind, type_, count in servable.counts_by_type(context.db, context.scopes):
        counts[FIX if type_ == FIX else kind] += count
    if not counts:
        return []
    stored = ", ".join(f"{noun} {counts[name]}" for name, noun in _NOUNS.items() if counts[name])
    more = f" {rules_left_out} more did not fit here." if rules_left_out else ""
    return [f"Stored: {stored}.{more} The afterword tools search it and show an id in full."]
