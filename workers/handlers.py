"""The table of handlers: which function serves each request, and the checks that come before any of them."""

from collections.abc import Callable
from typing import Any

from ..shared.memory import documents, episodes, feedback, refining, synthesis, upkeep, writes
from ..shared.memory.commits import histories, storing
from ..shared.memory.context import RequestContext
from ..shared.memory.feedback import note_recalled
from ..shared.memory.forgetting import forget
from ..shared.memory.permissions import check_permissions
from ..shared.memory.projects import regrouping
from ..shared.memory.repeats import only_once
from ..shared.portable import merging
from ..shared.protocol.messages import Read, Request, Write
from ..shared.protocol.replies import WireReply, success
from ..shared.views import (
    agent_tools,
    blaming,
    browsing,
    consulting,
    explaining,
    insight,
    neighbourhood,
    recapping,
    report,
    searching,
    unrefined,
)
from . import retrying

Handler = Callable[[Any, Any], Any]


def _table(*handlers: Handler) -> dict[type[Request[Any]], Handler]:
    """Files each handler under the class that its `request` is annotated with."""
    return {handler.__annotations__["request"]: handler for handler in handlers}


# A handler takes a context and a request, and returns the reply. That of a `Read` is given a `ReadContext`.
HANDLERS = _table(
    writes.remember,
    writes.observe,
    writes.edit,
    writes.update,
    writes.archive,
    writes.unarchive,
    writes.confirm,
    writes.pin,
    writes.set_triggers,
    forget.forget,
    feedback.rate,
    feedback.note_served,
    feedback.note_told,
    feedback.pause,
    feedback.resume,
    note_recalled,
    episodes.start,
    episodes.close,
    synthesis.apply_decision,
    refining.refine,
    regrouping.rename,
    regrouping.merge,
    regrouping.move,
    regrouping.split,
    regrouping.accept_marker,
    regrouping.confirm,
    merging.merge,
    documents.apply_changes,
    storing.store_commits,
    histories.finish_reading,
    histories.show_progress,
    histories.list_hashes,
    upkeep.consolidate,
    upkeep.reindex,
    retrying.retry,
    searching.search,
    searching.list_records,
    searching.timeline,
    searching.related,
    searching.warm_up,
    consulting.consult,
    recapping.recap,
    blaming.blame,
    agent_tools.identify,
    agent_tools.lessons,
    agent_tools.list_unrated,
    agent_tools.list_episodes,
    agent_tools.prepare_synthesis,
    unrefined.list_unrefined,
    unrefined.show_unrefined,
    explaining.judge,
    explaining.why,
    explaining.stats,
    insight.show,
    insight.show_life,
    insight.review,
    insight.profile,
    report.list_projects,
    report.sum_up,
    report.show_project,
    report.report_store,
    report.last_probe,
    report.list_set_aside,
    browsing.project_names,
    browsing.overview,
    browsing.memories,
    browsing.sessions,
    browsing.show_session,
    browsing.documents,
    browsing.sections,
    browsing.redactions,
    browsing.changes,
    neighbourhood.neighbourhood,
)


def handle(context: RequestContext, request: Request[Any]) -> WireReply | None:
    """Serves a request, and returns its reply, or None for a write that a later stage replies to."""
    check_permissions(context, request)
    handler = HANDLERS[type(request)]
    if isinstance(request, Write) and not request.is_idempotent:
        result = only_once(context, request, handler)
    else:
        result = handler(context, request)
    return success(request, result) if result is not None or isinstance(request, Read) else None
