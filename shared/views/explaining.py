"""Why things are remembered and served: the judge's verdict, what a prompt would bring, and the figures."""

import time

import structlog

from ..learning.judge.extraction import judge_text
from ..model.errors import NotFound
from ..model.injections import Channel
from ..model.verdict import Verdict
from ..protocol.serving import JudgeText, PromptPreview, ServingStats, Stats, WeighedCandidate, Why
from ..serving.context import AgentContext
from ..serving.selection import Selector, open_channels, weigh
from ..serving.tasks import Task
from ..store import serves
from ..store.sessions import get_session, sessions_named
from ..text.frame import framed
from ..text.items import grouped
from .context import ReadContext


def judge(context: ReadContext, request: JudgeText) -> Verdict:
    from ..learning.judging import configured_judge  # it needs numpy, which the dedup pool must not load

    context.engine.indexes.refresh()
    loaded = context.engine.model.load(context.engine.indexes.model)
    chosen = configured_judge(
        context.settings,
        loaded[0] if loaded else None,
        lambda reason: structlog.get_logger().warning("no second opinion", reason=reason),
        may_fit=False,
    )
    strictness = request.strictness or context.settings.judge_strictness
    return judge_text(chosen, context.scrubber.text(request.text), strictness)


def stats(context: ReadContext, request: Stats) -> ServingStats:
    return serves.statistics(context.db, context.scopes, request.since)


def why(context: ReadContext, request: Why) -> PromptPreview:
    db, name = context.db, context.caller.session
    sessions = sessions_named(db, name, context.scopes) if name else [None]
    if not sessions:
        raise NotFound("This project has no session with that id. `afterword show ID` gives a record's.")
    agent_context = AgentContext(
        db=db,
        settings=context.settings,
        scopes=context.scopes,
        session=sessions[0],
        now=time.time(),
        author=context.caller.author,
        agent=get_session(db, sessions[0]).agent if sessions[0] else "",
    )
    return preview(Selector(context.engine.evidence, context.scrubber.text), agent_context, request.typed)


def preview(selector: Selector, context: AgentContext, typed: str) -> PromptPreview:
    """Returns what a prompt would bring, given what a person wrote of it."""
    weighed = weigh(context, selector.find(context, typed), Task()) if typed else []
    is_open = Channel.PROMPT in open_channels(context)
    items = [each.item for each in weighed if each.item and is_open]
    obstacles = {
        "no person typed this prompt": not typed,
        "the prompt channel is paused or switched off": not is_open,
        "no memory or past session comes near it": not weighed,
        "no candidate passes": not items,
    }
    candidates = [
        WeighedCandidate(
            **{name: getattr(each.record, name) for name in ("id", "kind", "type", "title")},
            words=each.evidence.words,
            coverage=each.evidence.coverage,
            similarity=each.evidence.similarity,
            matched=each.evidence.record.id,
            served=each.item in items,
            reason=each.reason,
        )
        for each in weighed
    ]
    return PromptPreview(
        text=framed(grouped(items)) if items else "",
        reason=next((reason for reason, holds in obstacles.items() if holds), None),
        candidates=sorted(candidates, key=lambda each: not each.served),
    )
