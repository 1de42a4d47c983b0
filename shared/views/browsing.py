"""The lists that the web UI pages through."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from ..learning import retention
from ..memory.projects.recognising import find_project
from ..memory.vitality import vitality
from ..model.errors import NotFound
from ..model.records import Record
from ..protocol import pages
from ..protocol.pages import Page, Row, SessionStep
from ..scrub import MARKER
from ..store.reading import holdings, session_lists, stories
from ..store.reading.tracked import find_tracked
from ..store.records import get_record, get_stored
from ..store.serves import injections_of
from ..store.sessions import sessions_named
from .context import ReadContext

Key = TypeVar("Key")

PAGE = 30
TIMELINE_PAGE = 150
ACTIVE_DAYS = 365
SHOWN_CHARS = 4_000  # of each record in a timeline


def project_names(context: ReadContext, request: pages.ProjectNames) -> pages.ProjectChoice:
    here = find_project(context.db, context.caller.place)
    return pages.ProjectChoice(names=holdings.project_names(context.db), here=here.name if here else None)


def overview(context: ReadContext, request: pages.Overview) -> pages.Activity:
    return holdings.activity_in(context.db, context.scopes, ACTIVE_DAYS)


def memories(context: ReadContext, request: pages.BrowseMemories) -> Page[pages.TieredMemory]:
    db, settings, now = context.db, context.settings, time.time()

    def tier_of(record_id: str) -> str:
        return retention.tier(vitality(db, get_stored(db, record_id), now, settings)[1], settings)

    ids = holdings.memory_ids(db, context.scopes, request.state, request.type)
    wanted = (each for each in ids if not request.tier or tier_of(each) == request.tier)
    return _page(
        wanted, request.page, lambda each: pages.TieredMemory(record=get_record(db, each), tier=tier_of(each))
    )


def sessions(context: ReadContext, request: pages.BrowseSessions) -> Page[pages.SessionSummary]:
    found = session_lists.active_sessions(context.db, context.scopes[-1])
    return _page(found, request.page, lambda each: session_lists.summary_of(context.db, each))


def show_session(context: ReadContext, request: pages.ShowSession) -> pages.SessionPage:
    db, scopes, page = context.db, context.scopes, request.page
    if (anchor := find_tracked(db, request.at)) and (session := anchor.session_id):
        page = session_lists.count_events_after(db, session, anchor.seconds) // TIMELINE_PAGE + 1
    elif not (session := next(iter(sessions_named(db, request.name, scopes)), None)):
        raise NotFound("This project has no session with that id. It may have been forgotten.")
    newest = session_lists.latest_events(db, session, TIMELINE_PAGE + 1, (page - 1) * TIMELINE_PAGE)
    events, more = newest[:TIMELINE_PAGE][::-1], len(newest) > TIMELINE_PAGE
    since = events[0].seconds if more else 0
    until = (events and session_lists.time_of_event_after(db, session, events[-1].seconds)) or math.inf
    steps = [
        SessionStep(
            id=each.id,
            time=each.seconds,
            linked=session_lists.learned_from(db, scopes, each.id),
            event=replace(each, text=each.text[:SHOWN_CHARS]),
        )
        for each in events
    ]
    steps += [
        SessionStep(
            id=each.id,
            time=each.time,
            linked=session_lists.headlines_of(db, scopes, each.records),
            channel=each.channel,
            chars=each.chars,
        )
        for each in injections_of(db, session)
        if since <= each.time < until
    ]
    steps.sort(key=lambda step: step.time)  # what a hook injects stays behind the event that it came with
    return pages.SessionPage(summary=session_lists.summary_of(db, session), steps=steps, page=page, more=more)


def documents(context: ReadContext, request: pages.ListDocuments) -> list[pages.ListedDocument]:
    return holdings.documents_in(context.db, context.scopes)


def sections(context: ReadContext, request: pages.ListSections) -> list[Record]:
    return holdings.sections_in(context.db, request.path)


def redactions(context: ReadContext, request: pages.CountRedactions) -> dict[str, int]:
    texts = holdings.redacted_texts(context.db, context.scopes)
    return dict(Counter(kind for text in texts for kind in MARKER.findall(text)).most_common())


def changes(context: ReadContext, request: pages.BrowseChanges) -> Page[pages.ListedChange]:
    return _page(stories.latest_changes(context.db, context.scopes), request.page, lambda change: change)


def _page(keys: Iterable[Key], number: int, read: Callable[[Key], Row]) -> Page[Row]:
    """Returns one page, and reads only its own rows."""
    found = list(islice(keys, (number - 1) * PAGE, number * PAGE + 1))
    return Page(rows=[read(key) for key in found[:PAGE]], more=len(found) > PAGE)
