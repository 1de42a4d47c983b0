"""Telling that a hook and a transcript gave the same call, where the two share no id.

The first of some like calls by one route is the first of them by another, and so on.
"""

from ..model import identity
from ..model.events import Event, Route
from ..store.database import Database
from ..store.identities import occurrences_of, set_occurrences
from ..store.sessions import Session, last_worked_at

_NEVER = 1
_TRANSCRIPT_LAG_SECONDS = 30


def next_pairing_key(db: Database, scope: str, event: Event, session: Session) -> bytes | None:
    """Counts a call for its route, and returns the key that it shares with its like by another."""
    if not (event.tool and event.paired_by):
        return None
    likeness = identity.likeness_key(scope, event.tool, event.paired_by)
    counter = identity.digest(likeness, event.channel, session.id)
    set_occurrences(db, counter, occurrence := occurrences_of(db, counter) + 1)
    return identity.digest(likeness, occurrence)


def was_stored_unpaired(db: Database, scope: str, event: Event, session: Session) -> bool:
    """Tells whether a transcript's call is of a time for which the session holds calls that have no such key.

    Those came from an export or an earlier store. The first call that is paired notes how far they reach.
    """
    if not (event.tool and event.paired_by):
        return False
    note = identity.digest(scope, "unpaired until", session.id)
    if not (until := occurrences_of(db, note)):
        worked_at = last_worked_at(db, session.id)
        until = worked_at + _TRANSCRIPT_LAG_SECONDS if worked_at else _NEVER
        set_occurrences(db, note, until)
    return event.channel is not Route.HOOK and event.time is not None and event.time <= until
