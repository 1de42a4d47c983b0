"""A project's first page: its totals, what its next session will be told, and what its last ones were."""

import time
from itertools import islice

from ..memory.sessions import location_of
from ..model.injections import OPENINGS, Channel
from ..model.records import Kind
from ..projects.checkout_state import state_of
from ..protocol.overview import Handed, NextStart, Overview, ProjectOverview, ToldLine
from ..protocol.pages import BrowseSessions
from ..serving.context import AgentContext
from ..serving.opening import opening
from ..serving.quoting import DetailedItem
from ..serving.selection import open_channels
from ..store.reading import holdings, session_lists
from ..store.reading.latest_work import latest_sessions
from ..store.serves import injections_of
from ..store.sessions import Session, get_session
from ..text.items import Item
from .context import ReadContext
from .past_wordings import as_of

ACTIVE_DAYS = 365
SESSIONS_READ = 8
HANDED_SHOWN = 6


def overview(context: ReadContext, request: Overview) -> ProjectOverview:
    db, scopes = context.db, context.scopes
    latest = islice(session_lists.active_sessions(db, scopes[-1], BrowseSessions()), SESSIONS_READ)
    sessions = [get_session(db, each) for each in list(latest)]
    own = next(iter(latest_sessions(db, scopes[-1], context.caller.author, None)), None)
    return ProjectOverview(
        activity=holdings.activity_in(db, scopes, ACTIVE_DAYS),
        next_start=_next_start(context, get_session(db, own.id) if own else None),
        handed=_handed(context, sessions),
    )


def _next_start(context: ReadContext, latest: Session | None) -> NextStart:
    folder = latest.root if latest and not latest.machine else None
    checkout = state_of(folder, for_opening=True)
    start = AgentContext(
        db=context.db,
        settings=context.settings,
        scopes=context.scopes,
        session=None,
        now=time.time(),
        author=context.caller.author,
        agent=latest.agent if latest else "",
        branch=checkout.branch or (latest.branch if latest else None),
        checkout=checkout,
        place=location_of(None, folder) if folder else None,
    )
    items, closing = opening(start)
    return NextStart(
        is_on=Channel.START in open_channels(start),
        branch=start.branch,
        handoff=[_line_of(each) for each in items if each.record.kind is not Kind.MEMORY],
        memories=[_line_of(each) for each in items if each.record.kind is Kind.MEMORY],
        closing=closing,
    )


def _line_of(item: Item) -> ToldLine:
    details = list(item.details) if isinstance(item, DetailedItem) else []
    return ToldLine(id=item.record.id, label=item.label.partition(", ")[2], words=item.words, details=details)


def _handed(context: ReadContext, sessions: list[Session]) -> list[Handed]:
    db = context.db
    found = [
        (injection, session)
        for session in sessions
        for injection in injections_of(db, session.id)
        if injection.records and injection.channel not in OPENINGS
    ]
    handed = (
        Handed(
            id=each.id,
            time=each.time,
            channel=each.channel,
            session=session.name,
            agent=session.agent,
            linked=as_of(db, session_lists.headlines_of(db, context.scopes, each.records), each.time),
        )
        for each, session in sorted(found, key=lambda pair: -pair[0].time)
    )
    return list(islice((each for each in handed if each.linked), HANDED_SHOWN))
