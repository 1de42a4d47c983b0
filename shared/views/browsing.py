"""The lists that the web UI pages through."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TypeVar

from ..learning import retention
from ..memory.projects.recognising import find_project
from ..memory.vitality import vitality
from ..model.errors import InvalidInput, NotFound
from ..model.events import Outcome
from ..model.records import Kind, Record
from ..protocol import pages
from ..protocol.pages import PAGE, Page, Row, SessionStep
from ..scrub import MARKER
from ..store.pauses import pauses_in_force
from ..store.reading import holdings, session_lists, stories
from ..store.reading.tracked import find_tracked
from ..store.records import get_record, get_stored
from ..store.serves import injections_of
from ..store.sessions import get_session, sessions_named
from .context import ReadContext
from .past_wordings import as_of, listed_change

Key = TypeVar("Key")

TIMELINE_PAGE, LONGEST_TIMELINE = 150, 1_000  # events; a live one grows from the first to the second
FAILURES_LISTED = 50
MOST_WORDS = 20
SHOWN_CHARS = 4_000  # of each record in a timeline


def project_names(context: ReadContext, request: pages.ProjectNames) -> pages.ProjectChoice:
    here = find_project(context.db, context.caller.place)
    return pages.ProjectChoice(
        names=holdings.project_names(context.db),
        here=here.name if here else None,
        pauses=pauses_in_force(context.db, context.caller.author),
    )


def memories(context: ReadContext, request: pages.BrowseMemories) -> Page[pages.TieredMemory]:
    db, settings, now = context.db, context.settings, time.time()

    def tier_of(record_id: str) -> str:
        return retention.tier(vitality(db, get_stored(db, record_id), now, settings)[1], settings)

    ids = holdings.memory_ids(db, context.scopes, request.state, request.type, _words_in(request.words))
    ids = [each for each in ids if tier_of(each) == request.tier] if request.tier else ids
    found = _page(
        ids, request.page, lambda each: pages.TieredMemory(record=get_record(db, each), tier=tier_of(each))
    )
    return replace(found, total=len(ids))


def sessions(context: ReadContext, request: pages.BrowseSessions) -> Page[pages.SessionSummary]:
    project, indexes = context.scopes[-1], context.engine.indexes
    with_word = {word: indexes.prompts(project).sessions_holding(word) for word in _words_in(request.words)}
    with_failures = _sessions_with_failures(context) if request.has_failures else []
    found = session_lists.active_sessions(context.db, project, request, with_failures, with_word)
    return _page(found, request.page, lambda each: session_lists.summary_of(context.db, each))


def _sessions_with_failures(context: ReadContext) -> list[int]:
    context.engine.indexes.refresh()
    catalog = context.engine.indexes.scope(context.scopes).catalog
    failed = catalog.has(catalog.outcome, Outcome.FAILURE) & catalog.has(catalog.kind, Kind.OBSERVATION)
    return list(set(catalog.session[failed & catalog.alive].tolist()))


def show_session(context: ReadContext, request: pages.ShowSession) -> pages.SessionPage:
    db, scopes, page, size = context.db, context.scopes, request.page, TIMELINE_PAGE
    if (anchor := find_tracked(db, request.at)) and (session := anchor.session_id):
        page = session_lists.count_events_after(db, session, anchor.seconds) // size + 1
    else:
        session = _session_named(context, request.name)
    if (first := find_tracked(db, request.first)) and first.session_id == session:
        page, size = (
            1,
            min(LONGEST_TIMELINE, session_lists.count_events_after(db, session, first.seconds) + 1),
        )
        size = max(size, TIMELINE_PAGE)
    newest = session_lists.latest_events(db, session, size + 1, (page - 1) * size)
    events, more = newest[:size][::-1], len(newest) > size
    since = events[0].seconds if more else 0
    until = (events and session_lists.time_of_event_after(db, session, events[-1].seconds)) or math.inf
    steps = [
        SessionStep(
            id=each.id,
            time=each.seconds,
            linked=as_of(db, session_lists.learned_from(db, scopes, each.id), each.seconds),
            event=replace(each, text=each.text[:SHOWN_CHARS]),
        )
        for each in events
    ]
    steps += [
        SessionStep(
            id=each.id,
            time=each.time,
            linked=as_of(db, session_lists.headlines_of(db, scopes, each.records), each.time),
            channel=each.channel,
            chars=each.chars,
        )
        for each in injections_of(db, session)
        if since <= each.time < until
    ]
    steps.sort(key=lambda step: step.time)  # what a hook injects stays behind the event that it came with
    return pages.SessionPage(
        summary=session_lists.summary_of(db, session),
        steps=steps,
        page=page,
        earlier=newest[size].id if more else None,
        failures=session_lists.latest_failures(db, session, FAILURES_LISTED),
    )


def _session_named(context: ReadContext, name: str) -> int:
    for session in sessions_named(context.db, name, context.scopes):
        found = get_session(context.db, session)
        if not found.forgotten_at or (found.active_at or 0) > found.forgotten_at:
            return session
    raise NotFound("This project has no session with that id. It may have been forgotten.")


def documents(context: ReadContext, request: pages.ListDocuments) -> list[pages.ListedDocument]:
    return holdings.documents_in(context.db, context.scopes)


def sections(context: ReadContext, request: pages.ListSections) -> list[Record]:
    return holdings.sections_in(context.db, request.path)


def redactions(context: ReadContext, request: pages.CountRedactions) -> dict[str, int]:
    texts = holdings.redacted_texts(context.db, context.scopes)
    return dict(Counter(kind for _, text in texts for kind in MARKER.findall(text)).most_common())


def redacted(context: ReadContext, request: pages.BrowseRedacted) -> Page[Record]:
    texts = holdings.redacted_texts(context.db, context.scopes)
    ids = [record_id for record_id, text in texts if request.kind in MARKER.findall(text)]
    return replace(_page(ids, request.page, partial(get_record, context.db)), total=len(ids))


def ratings(context: ReadContext, request: pages.CountRatings) -> pages.RatingCounts:
    db, scopes = context.db, context.scopes
    misleading = [get_record(db, each) for each in stories.latest_misleading(db, scopes, PAGE)]
    return pages.RatingCounts(counts=stories.rating_counts(db, scopes), misleading=misleading)


def changes(context: ReadContext, request: pages.BrowseChanges) -> Page[pages.ListedChange]:
    entries = stories.latest_changes(context.db, context.scopes)
    return _page(entries, request.page, partial(listed_change, context))


def _words_in(typed: str) -> list[str]:
    if len(words := typed.split()) > MOST_WORDS:
        raise InvalidInput(f"A filter has at most {MOST_WORDS} words. The Search page takes longer texts.")
    return words


def _page(keys: Iterable[Key], number: int, read: Callable[[Key], Row]) -> Page[Row]:
    """Returns one page, and reads only its own rows."""
    found = list(islice(keys, (number - 1) * PAGE, number * PAGE + 1))
    return Page(rows=[read(key) for key in found[:PAGE]], more=len(found) > PAGE)
