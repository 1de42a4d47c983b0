"""What the context of an agent that asks already holds."""

import time

from ..serving.context import AgentContext
from ..store.reading import contexts
from .context import ReadContext


def own_work(context: ReadContext) -> set[str]:
    """Returns the ids of what the caller's context has done itself, and has not lost to a compaction."""
    if not ((asking := _asking(context)) and (session := asking.session)):
        return set()
    if asking.subagent:
        return set(contexts.seen_by_subagent(context.db, session))
    if not (summary := contexts.last_summary(context.db, session)):
        return set(contexts.seen_by_main_agent(context.db, session, asking.began))
    summary_id, compacted_at = summary
    return {summary_id, *contexts.seen_by_main_agent(context.db, session, max(asking.began, compacted_at))}


def held_by_caller(context: ReadContext) -> set[str]:
    """Returns the ids of the caller's own work, and of what was injected or returned and is still there."""
    given = asking.served if (asking := _asking(context)) else set()
    return own_work(context) | given | set(contexts.turns_restated_by(context.db, given))


def _asking(context: ReadContext) -> AgentContext | None:
    """Returns the caller's context if hooks follow it. Without them, nothing tells when it is emptied."""
    if (subagent := context.caller.subagent) is None:
        return None
    return AgentContext(
        db=context.db,
        settings=context.settings,
        scopes=context.scopes,
        session=context.find_session(),
        now=time.time(),
        subagent=subagent,
    )
