"""Asking the pools for a run of consolidation, or for new indexes."""

from ..protocol.upkeep import Consolidate, Reindex, Reindexed
from ..store import schedule
from ..store.database import Database
from ..store.queues import request_rebuild
from ..store.records import update_record
from ..store.sessions import mark_unlearned
from .context import RequestContext


def consolidate(context: RequestContext, request: Consolidate) -> None:
    """Queues a run behind all that was sent before it. The consolidate pool replies once it is over."""
    location = context.caller.location
    options = vars(request) | {"location": location and vars(location)}
    schedule.request_run(context.db, context.reply_to or context.key, options, context.reply_to)


def reindex(context: RequestContext, request: Reindex) -> Reindexed:
    return Reindexed(records=request_rebuild(context.db, embed=request.embed))


def ask_again(db: Database, what: str) -> None:
    """Puts work that consolidation has set aside back on the backlog."""
    match what.split():
        case ["session", session]:
            mark_unlearned(db, int(session))
        case ["memory", record_id]:
            update_record(db, record_id, unweighed=True)
    schedule.request_run(db, "retried", {}, None)
