"""Records in the words that they had at some moment, so that the past is not told in today's."""

from functools import partial

from ..model.memory_types import MEMORY_TYPES, memory_type
from ..model.records import Kind, State
from ..protocol.pages import Linked, ListedChange
from ..protocol.story import Headline
from ..store.audit import AuditEntry
from ..store.database import Database
from ..store.reading import session_lists, stories
from ..store.records import find_stored, get_stored
from ..text.compress import title_of
from .context import ReadContext

SHOWN_CHARS = 600


def as_of(db: Database, headlines: list[Headline], moment: float) -> list[Linked]:
    return [_as_of(db, each, moment) for each in headlines]


def listed_change(context: ReadContext, entry: AuditEntry) -> ListedChange:
    db, record, words, earlier = context.db, find_stored(context.db, entry.record), None, None
    if record and record.kind is Kind.MEMORY:
        words = stories.wording_at(db, record.id, entry.time) or record.text
        earlier = stories.wording_replaced_by(db, entry)
    if record and not earlier and (not words or memory_type(record.type).procedural):
        words = record.title
    others = session_lists.headlines_of(db, context.scopes, [entry.other]) if entry.other else []
    return ListedChange(
        time=entry.time,
        record=entry.record,
        action=entry.action,
        cause=entry.cause,
        words=words and words[:SHOWN_CHARS],
        earlier_words=earlier and earlier[:SHOWN_CHARS],
        other=next(iter(as_of(db, others, entry.time)), None),
    )


def _as_of(db: Database, headline: Headline, moment: float) -> Linked:
    then, record = stories.wording_at(db, headline.id, moment), get_stored(db, headline.id)
    linked = partial(Linked, id=record.id, type=record.type, is_candidate=record.state is State.CANDIDATE)
    if headline.type in MEMORY_TYPES:
        title = title_of(then) if then and not memory_type(headline.type).procedural else headline.title
        return linked(title=title, is_reworded=bool(then), is_todays=False)
    # A summary keeps no versions as its session goes on, and a turn's may hold words that were forgotten.
    has_changed = bool(then) or (record.kind is Kind.EPISODE and record.time > moment)
    return linked(title=headline.title, is_reworded=has_changed, is_todays=has_changed)
