"""What a tool call brings: guards, the memories that it triggers, and the fix for its error."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime

from ..learning.fixes import failed, signatures
from ..memory.lifecycle import has_faded
from ..model.events import ObservationType, ToolCall
from ..model.memory_types import WORKFLOW
from ..model.records import Kind, Origin, Record, State
from ..model.triggers import matches
from ..store.memories import fixes_for
from ..store.reading import servable
from ..store.reading.tracked import TrackedRecord, find_tracked
from ..text.compress import DEFAULT_OUTPUT_CHARS, observe_call
from ..text.excerpt import excerpt
from ..text.items import Item, item_of
from . import candidates
from .context import AgentContext
from .opening import by_evidence

TRIGGERED = 3
FIXES_WEIGHED = 6
GUARD_CHARS = 1_000
_DERIVED = 0.8  # the relevance of a derived trigger, beside one that was set
_NEXT_BEST = 0.8  # a fix's relevance, beside that of the one ranked before it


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
    rules = list(context.rulebook.records_of(new).values())
    items = _lessons(context, memories, by_evidence(context, rules) if rules else [], call)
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


def best_fix(context: AgentContext, marks: list[str]) -> list[Item]:
    """Returns the fix for the error with these signatures, if there is one to serve."""
    if not marks:
        return []
    known = fixes_for(context.db, marks, context.scopes)[:FIXES_WEIGHED]
    ids = [each for each, state in known if state == State.CURRENT or has_faded(context.db, each)]
    # Once the context holds a fix for this error, a worse one would only be noise.
    if context.served.intersection(ids):
        return []
    fixes = filter(None, (find_tracked(context.db, each) for each in ids))
    return context.best(((fix, _NEXT_BEST**rank) for rank, fix in enumerate(fixes)), 1)


def error_of(call: ToolCall, scrub: Callable[[str], str]) -> list[str]:
    """Returns the signatures of a call's error, from the text that the store would keep of it."""
    if call.type is not ObservationType.COMMAND:
        return []
    seen = observe_call(replace(call, output=excerpt(call.output.strip("\n"), DEFAULT_OUTPUT_CHARS)), None)
    common = {name: getattr(seen, name) for name in ("type", "title", "text", "command", "outcome")}
    record = Record(id="", kind=Kind.OBSERVATION, project="", time=datetime.now(UTC), **common)
    return signatures(scrub(record.text)) if failed(record) else []
