"""Asking the pools for a run of consolidation, or for new indexes."""

from ..protocol.upkeep import Consolidate, Reindex, Reindexed
from ..store import rebuilding, schedule
from ..store.context import RequestContext


def consolidate(context: RequestContext, request: Consolidate) -> None:
    """Queues a run behind all that was sent before it. The consolidate pool replies once it is over."""
    location = context.caller.location
    options = vars(request) | {"location": location and vars(location)}
    schedule.request_run(context.db, context.reply_to or context.key, options, context.reply_to)


def reindex(context: RequestContext, request: Reindex) -> Reindexed:
    return Reindexed(records=rebuilding.request_rebuild(context.db, embed=request.embed))
