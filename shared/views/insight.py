"""What the store can tell of a memory and of a project, beyond their records."""

import time
from dataclasses import replace

from ..learning import retention
from ..memory.vitality import vitality
from ..model.records import Kind, Record
from ..protocol import pages
from ..protocol.search import Show, Timeline
from ..protocol.story import Headline, ShownRecord, Story, Vitality
from ..serving.commands import project_commands
from ..serving.context import AgentContext
from ..serving.opening import opening
from ..serving.rulebook import derived_triggers
from ..store.audit import whole_history_of
from ..store.database import Database
from ..store.habits import commonest_habits
from ..store.memories import DAY
from ..store.ratings import tallies
from ..store.reading import stories
from ..store.reading.session_lists import events_before
from ..store.reading.tracked import tracked_by_id
from ..store.records import get_record, get_stored
from ..text.excerpt import excerpt
from .backgrounds import Annotator
from .context import ReadContext
from .past_wordings import listed_change
from .searching import timeline
from .tasks import left_open_by

CURVE_DAYS = 365
SERVES_SHOWN = CHANGES_SHOWN = 30
PROFILE_FILES = 8
CANDIDATES_REVIEWED = 5
TELLINGS_SHOWN, EVENTS_BEFORE, QUOTED_CHARS = 4, 2, 1_200


def show(context: ReadContext, request: Show) -> ShownRecord:
    record = get_record(context.db, request.id)
    return ShownRecord(
        record=record,
        story=_story_of(context.db, record),
        derived_triggers=list(derived_triggers(record)),
        vitality=_vitality_of(context, record) if record.kind is Kind.MEMORY else None,
        background=Annotator(context).backgrounds([record])[record.id],
        left_open=left_open_by(context, record) if record.kind is Kind.EPISODE else None,
        timeline=timeline(context, Timeline(id=record.id, limit=request.around)) if request.around else [],
    )


def show_life(context: ReadContext, request: pages.ShowLife) -> pages.Life:
    db, settings, record = context.db, context.settings, get_stored(context.db, request.id)
    last_day = max(CURVE_DAYS, int((time.time() - record.used_at) / DAY) + 30)
    moments = [record.used_at + day * DAY for day in range(0, last_day + 1, 5) if record.fades]
    return pages.Life(
        curve=[(at, vitality(db, record, at, settings)[1]) for at in moments],
        thresholds={"hot": settings.hot_from, "warm": settings.warm_from, "cold": settings.cold_from},
        served=stories.latest_serves(db, record.id, SERVES_SHOWN),
        changes=[
            listed_change(context, each) for each in whole_history_of(db, record.id)[::-1][:CHANGES_SHOWN]
        ],
    )


def review(context: ReadContext, request: pages.Review) -> pages.ReviewQueue:
    waiting = stories.awaiting_review(context.db, context.scopes, CANDIDATES_REVIEWED)
    items = [_review_item(context.db, *each) for each in waiting[request.start : request.stop]]
    return pages.ReviewQueue(items=items, total=len(waiting))


def _review_item(db: Database, record_id: str, is_stale: bool, rival: str | None) -> pages.ReviewItem:
    turns = [] if rival or is_stale else stories.turns_behind(db, record_id)
    shown = tracked_by_id(db, turns[:TELLINGS_SHOWN])
    return pages.ReviewItem(
        reason="contradiction" if rival else "stale" if is_stale else "borderline",
        memory=get_record(db, record_id),
        other=get_record(db, rival) if rival else None,
        said_in=[
            pages.SaidIn(
                turn=_shortened(turn), before=[*map(_shortened, events_before(db, turn, EVENTS_BEFORE))]
            )
            for turn in map(shown.__getitem__, turns[:TELLINGS_SHOWN])
        ],
        times_said=len(turns),
    )


def _shortened(record: Record) -> Record:
    return replace(record, text=excerpt(record.text, QUOTED_CHARS))


def profile(context: ReadContext, request: pages.Profile) -> pages.ProjectProfile:
    """Builds the profile anew from what consolidation counted, so that it never quotes what was forgotten."""
    db, project = context.db, context.scopes[-1]
    new_session = AgentContext(
        db=db,
        settings=context.settings,
        scopes=context.scopes,
        session=None,
        now=time.time(),
        author=context.caller.author,
    )
    rules = [item.record for item in opening(new_session)[0] if item.record.kind is Kind.MEMORY]
    return pages.ProjectProfile(
        commands=project_commands(db, project, request.declared),
        files=busiest_files(context, pages.BusiestFiles()),
        rules=[pages.RuleText(id=each.id, text=each.text) for each in rules],
    )


def busiest_files(context: ReadContext, request: pages.BusiestFiles) -> list[str]:
    return commonest_habits(context.db, context.scopes[-1], "file", PROFILE_FILES)


def _story_of(db: Database, record: Record) -> Story:
    sources = (get_record(db, source) for source in record.sources)
    return Story(
        versions=stories.versions_of(db, record.id),
        history=stories.changes_of(db, record.id),
        serves=stories.serves_by_channel(db, record.id),
        ratings=stories.ratings_of(db, record.id),
        usefulness=round(tallies(db, [record.id])[record.id].usefulness, 3),
        learned_from=[Headline(id=s.id, type=s.type, title=s.title, session=s.session) for s in sources],
    )


def _vitality_of(context: ReadContext, memory: Record) -> Vitality:
    stored = get_stored(context.db, memory.id)
    strength, retained = vitality(context.db, stored, time.time(), context.settings)
    tier = retention.tier(retained, context.settings)
    return Vitality(strength=round(strength, 3), retention=round(retained, 3), fades=stored.fades, tier=tier)
