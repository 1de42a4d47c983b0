"""Recording what was served and whether it helped, and pausing capture and injection."""

import time

from ..model import identity
from ..model.usefulness import USEFUL
from ..protocol.feedback import NoteRecalled, NoteServed, NoteTold, Pause, PauseInForce, Rate, Resume
from ..protocol.messages import Done
from ..store import notices, pauses, serves
from ..store.audit import last_entry
from ..store.database import Database
from ..store.memories import note_recall
from ..store.ratings import StoredRating, add_rating
from ..store.records import seq_of
from .context import RequestContext
from .lifecycle import revive


def rate(context: RequestContext, request: Rate) -> Done:
    db, session = context.db, context.ensure_session()
    for each in request.ratings:
        seq_of(db, each.id)  # an unknown id undoes the whole batch
        rating = StoredRating(
            id=identity.record_id(context.key, each.id),
            time=time.time(),
            record=each.id,
            session=session,
            rating=each.rating,
            inferred=False,
            evidence=each.evidence,
        )
        count_rating(db, rating)
    return Done()


def count_rating(db: Database, rating: StoredRating) -> bool:
    """Stores a rating, and tells whether it is new. A record that helped counts as recalled."""
    if (is_new := add_rating(db, rating)) and rating.rating in USEFUL:
        note_recall(db, rating.record, rating.time)
    return is_new


def note_served(context: RequestContext, request: NoteServed) -> Done:
    serves.record_served(context.db, context.ensure_session(), request.injections)
    return Done()


def note_told(context: RequestContext, request: NoteTold) -> Done:
    entry = min(request.entry, last_entry(context.db))
    for project in request.projects:
        notices.mark_told(context.db, project, context.caller.author, entry)
    return Done()


def note_recalled(context: RequestContext, request: NoteRecalled) -> Done:
    for record_id in request.ids:
        note_recall(context.db, record_id, request.time)
        revive(context.db, record_id, "its error was searched for", request.time)
    return Done()


def pause(context: RequestContext, request: Pause) -> list[PauseInForce]:
    """Starts a pause. It replaces any pause of the same thing, so that a shorter one ends sooner."""
    db, author, project = context.db, context.caller.author, _project_of(context)
    pauses.end_pauses(db, project, request.what, request.since, author, everywhere=False)
    pauses.add_pauses(db, project, request.what, request.since, request.until, author)
    return pauses.pauses_in_force(db, author)


def resume(context: RequestContext, request: Resume) -> list[PauseInForce]:
    db, author, project = context.db, context.caller.author, _project_of(context)
    pauses.end_pauses(db, project, request.what, request.at, author, everywhere=project is None)
    return pauses.pauses_in_force(db, author)


def _project_of(context: RequestContext) -> int | None:
    return context.ensure_project() if context.caller.location else None
