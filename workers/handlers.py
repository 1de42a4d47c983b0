"""The table of handlers: which function serves each request, and the checks that come before any of them."""

from collections.abc import Callable
from typing import Any

from ..shared.consolidation import recalls
from ..shared.memory import documents, episodes, feedback, regrouping, synthesis, upkeep, writes
from ..shared.memory.forgetting import forget
from ..shared.memory.permissions import check_permissions
from ..shared.memory.repeats import only_once
from ..shared.portable import merging
from ..shared.protocol.messages import Read, Request, Write
from ..shared.protocol.replies import WireReply, success
from ..shared.store.context import RequestContext
from ..shared.views import agent_tools, answers, searching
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
    feedback.pause,
    feedback.resume,
    recalls.note_recalled,
    episodes.start,
    episodes.close,
    synthesis.apply_decision,
    regrouping.rename,
    regrouping.merge,
    regrouping.move,
    regrouping.split,
    regrouping.accept_marker,
    regrouping.confirm,
    merging.merge,
    documents.apply_changes,
    upkeep.consolidate,
    upkeep.reindex,
    retrying.retry,
    searching.search,
    searching.list_records,
    searching.show,
    searching.timeline,
    searching.related,
    searching.warm_up,
    agent_tools.identify,
    agent_tools.lessons,
    agent_tools.list_unrated,
    agent_tools.list_episodes,
    agent_tools.prepare_synthesis,
    answers.judge,
    answers.why,
    answers.stats,
    answers.list_projects,
    answers.show_project,
    answers.report_store,
    answers.last_probe,
    answers.list_set_aside,
    answers.project_names,
    answers.overview,
    answers.browse_memories,
    answers.show_life,
    answers.review,
    answers.profile,
    answers.browse_sessions,
    answers.show_session,
    answers.graph,
    answers.list_documents,
    answers.list_sections,
    answers.count_redactions,
    answers.browse_changes,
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
