"""Recording what was served and whether it helped, and pausing capture and injection."""

import time

from ..model import identity
from ..protocol.feedback import NoteServed, Pause, PauseInForce, Rate, Resume
from ..protocol.messages import Done
from ..store import pauses, ratings, serves
from ..store.context import RequestContext
from ..store.projects import ensure_project
from ..store.records import seq_of


def rate(context: RequestContext, request: Rate) -> Done:
    db, session = context.db, context.ensure_session()
    for each in request.ratings:
        seq_of(db, each.id)  # an unknown id undoes the whole batch
        rating_id = identity.record_id(context.key, each.id)
        ratings.add_rating(db, rating_id, time.time(), each.id, session, each.rating, False, each.evidence)
    return Done()


def note_served(context: RequestContext, request: NoteServed) -> Done:
    serves.record_served(context.db, context.ensure_session(), request.injections)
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
    location = context.caller.location
    return ensure_project(context.db, location).id if location else None
