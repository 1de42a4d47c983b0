"""Rating what a session was served, by what it did next."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from ..learning.fixes import Fix
from ..memory.feedback import count_rating
from ..model import identity
from ..model.records import Record
from ..serving.inference import infer_rating
from ..store.ratings import StoredRating
from ..store.records import get_record
from ..store.repeats import repeats_in
from ..store.serves import injections_of
from .context import Consolidation


def rate_served(run: Consolidation, session_id: int, session: Sequence[Record], fixes: Sequence[Fix]) -> None:
    db = run.db
    if not (injections := [each for each in injections_of(db, session_id) if each.records]):
        return
    by_id = {record.id: record for record in session}
    # A failure that came again unchanged was folded into the first, and is the very thing to see here.
    repeats = [
        replace(by_id[each.record], time=datetime.fromtimestamp(each.time, UTC), ref=each.ref)
        for each in repeats_in(db, session_id)
        if each.record in by_id
    ]
    events = sorted([*session, *repeats], key=lambda record: record.time)
    for injection in injections:
        for served in injection.records:
            if inferred := infer_rating(get_record(db, served), injection, events, fixes):
                rating, event = inferred
                stored = StoredRating(
                    id=identity.record_id("inferred", served, event.id),
                    time=event.time.timestamp(),
                    record=served,
                    session=session_id,
                    rating=rating,
                    inferred=True,
                    evidence=event.id,
                )
                run.done["rated"] += count_rating(db, stored)
