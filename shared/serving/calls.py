"""What a tool call brings: guards, and the memories that it triggers."""

from ..model.events import ToolCall
from ..model.memory_types import WORKFLOW
from ..model.records import Origin
from ..model.triggers import matches
from ..store.ratings import tallies
from ..store.reading import servable
from ..store.reading.tracked import TrackedRecord
from ..text.items import Item, item_of
from . import candidates
from .context import AgentContext
from .opening import by_evidence

TRIGGERED = 3
GUARD_CHARS = 1_000
_DERIVED = 0.8  # the relevance of a derived trigger, beside one that was set


def triggered(context: AgentContext, call: ToolCall) -> list[TrackedRecord]:
    return servable.triggered_memories(context.db, context.scopes, lambda trigger: matches(trigger, call))


def guards(context: AgentContext, memories: list[TrackedRecord]) -> list[Item]:
    """Returns the guards that stop a call. They are the user's, so no rating or budget holds them back."""
    return [
        item_of(each, context.now, chars=GUARD_CHARS)
        for each in memories
        if each.guard and not each.has_expired(context.now) and not context.has_guarded(each.id)
    ]


def brought_by(
    context: AgentContext, memories: list[TrackedRecord], call: ToolCall, folder: str | None
) -> list[Item]:
    """Returns the best memories by their set or derived triggers, or else a candidate."""
    fired = context.rulebook.fired_by(call, folder)
    new = (each for each in fired if not each.is_candidate and each.record.id not in context.served)
    if rules := list(context.rulebook.records_of(new).values()):
        rules = by_evidence(context, rules, tallies(context.db, (each.id for each in rules)))
    items = _lessons(context, memories, rules, call)
    # Where a current memory applies, even one that the context holds, a doubtful one adds little.
    is_covered = items or any(not each.is_candidate for each in fired)
    return items if is_covered or not fired else candidates.at_call(context, fired)


def _lessons(
    context: AgentContext, memories: list[TrackedRecord], rules: list[TrackedRecord], call: ToolCall
) -> list[Item]:
    """Picks among them. An observed fix waits for its error, and one routine is enough."""
    said = [each for each in memories if each.origin != Origin.OBSERVED or each.lasting]
    routines = [each for each in memories if each.type == WORKFLOW and each not in said]
    if routines and _knows_the_routine(context, routines, call):
        routines = []
    longest = sorted(routines, key=lambda each: len(each.text))[-1:]
    relevant = [(each, 1.0) for each in said] + [(each, _DERIVED) for each in rules]
    return context.best([*relevant, *((each, 0.5) for each in longest)], TRIGGERED)


def _knows_the_routine(context: AgentContext, routines: list[TrackedRecord], call: ToolCall) -> bool:
    """Tells whether the agent was told a routine, or is running all the steps of one."""
    following = (all(step in call.subject for step in each.text.split("`")[1::2]) for each in routines)
    return any(following) or servable.any_has_type(context.db, context.served, WORKFLOW)
