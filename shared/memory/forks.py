"""Finding the session that a transcript's row was copied from.

A fork's transcript repeats its parent's rows, with their ids and times, under a new session id. Nothing in
it need name the parent, and an identity is a digest that includes its session. So a row is looked up under
each session that could have delivered it, which also finds what was forgotten.
"""

import heapq
import json
import math
import re
from dataclasses import replace

from ..model import identity
from ..model.events import Event, Route
from ..store.database import Database, get_meta, set_meta
from ..store.identities import occurrences_of, sightings_of
from ..store.sessions import Session, has_record_by, sessions_perhaps_active

_HOUR = 3_600
_HOOK_LAG_SECONDS = 30  # between a row's time and that of the hook which gave the same words
_SAME_MOMENT_SECONDS = 2
_MOST_TRIED = 16  # of the sessions that run at once, for each row after a first
# Some models number their calls, and those ids recur in unrelated sessions.
_RANDOM_ID = re.compile(r"(?=[A-Za-z]{0,40}\d)[A-Za-z0-9]{8}")
_RELATED = "shares_rows:{}"  # in `meta`: the sessions with which one is known to share rows

RowElsewhere = tuple[Event, Session]  # a row as another session had it, and that session


def scope_of(session: Session) -> str:
    """Returns the session's part in the keys of its events."""
    return identity.agent_session_key(session.agent, session.name)


class Forks:
    """The search for the sessions that rows were copied from. It caches, so it lasts one transaction."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._active: dict[tuple[str, int], list[Session]] = {}  # by agent and hour
        self._near: dict[tuple[str, str, int], list[Session]] = {}

    def origin_of(self, event: Event, session: Session) -> RowElsewhere | None:
        """Finds a row in another session of the same agent, if one had it."""
        if event.channel is not Route.TRANSCRIPT or event.time is None:
            return None
        active = self._active_around(event, event.time)
        if all(each.name == event.session for each in active):
            return None
        related = json.loads(get_meta(self._db, _RELATED.format(session.id)) or "[]")
        proven = [each for each in active if each.id in related] if related else []
        if found := self._by_id(event, session, proven) or self._by_report(event, session, proven):
            return found
        if has_record_by(self._db, session.id, event.time):
            others = self._beginning_near(event, event.time, active)
        else:  # the records with which a session began may have been forgotten, and this is a fork's first
            others = [each for each in active if each.name != event.session]
        if _RANDOM_ID.search(event.ref or "") and (found := self._by_id(event, session, others)):
            set_meta(self._db, _RELATED.format(session.id), json.dumps([*related, found[1].id]))
            return found
        return self._by_hook(event, session, others)

    def _active_around(self, event: Event, when: float) -> list[Session]:
        hour = int(when // _HOUR)
        if (event.agent, hour) not in self._active:
            since, until = (hour - 1) * _HOUR, (hour + 2) * _HOUR
            self._active[event.agent, hour] = sessions_perhaps_active(self._db, event.agent, since, until)
        return self._active[event.agent, hour]

    def _beginning_near(self, event: Event, when: float, active: list[Session]) -> list[Session]:
        """Returns those that began nearest to then, since one of two sessions begins with what they share."""
        key = (event.agent, event.session, int(when // _HOOK_LAG_SECONDS))
        if key not in self._near:
            others = (each for each in active if each.name != event.session and _began(each) <= when + _HOUR)
            self._near[key] = heapq.nsmallest(_MOST_TRIED, others, lambda each: abs(_began(each) - when))
        return self._near[key]

    def _by_id(self, event: Event, session: Session, others: list[Session]) -> RowElsewhere | None:
        # A row that its fork gave a new id may be stored under either.
        renamed = event.ref and not event.tool and event.ref != event.delivery
        forms = [event, replace(event, delivery=str(event.ref))] if renamed else [event]
        for other in others:
            for form in forms:
                if self._had(other, identity.delivery_key(scope_of(other), form), session):
                    return form, other
        return None

    def _by_report(self, event: Event, session: Session, proven: list[Session]) -> RowElsewhere | None:
        """Finds a subagent's report, which a fork holds as a call's result and without its transcript."""
        if event.subagent and not event.tool:
            for other in proven:
                key = identity.digest(identity.wording_key(scope_of(other), "report", event.text))
                if self._had(other, key, session):
                    return event, other
        return None

    def _had(self, other: Session, key: bytes, session: Session) -> bool:
        """Tells whether the other session had the key.

        A tombstone holds in every project. A copy counts in its own, and in one that it was moved from.
        """
        project = other.project if other.first_project == session.first_project else session.project
        return any(seen.time is None or seen.project == project.id for seen in sightings_of(self._db, key))

    def _by_hook(self, event: Event, session: Session, others: list[Session]) -> RowElsewhere | None:
        """Finds a message that a hook gave without its id, while the parent's transcript is not read yet."""
        if event.tool or event.subagent:
            return None
        lags = [
            (lag, other)
            for other in others
            if other.project.id == session.project.id
            and (lag := self._hook_lag(event, scope_of(other), other)) <= _HOOK_LAG_SECONDS
        ]
        if not lags:
            return None
        lag, nearest = min(lags, key=lambda each: each[0])
        own_lag = self._hook_lag(event, identity.agent_session_key(event.agent, event.session), session)
        # Agents that run side by side may be given the same prompt at the same moment.
        return (event, nearest) if lag + _SAME_MOMENT_SECONDS < own_lag else None

    def _hook_lag(self, event: Event, scope: str, session: Session) -> float:
        """Returns the seconds between the row and a hook with its words that no row has matched yet."""
        wording = identity.wording_key(scope, event.kind, event.text)
        if not (by_hook := occurrences_of(self._db, identity.digest(wording, Route.HOOK, session.id))):
            return math.inf
        by_transcript = occurrences_of(self._db, identity.digest(wording, Route.TRANSCRIPT, session.id))
        if by_transcript >= by_hook:
            return math.inf
        said = sightings_of(self._db, identity.digest(wording, by_transcript + 1))
        if not said or said[0].time is None:  # it was forgotten, and is given the benefit of the doubt
            return _HOOK_LAG_SECONDS
        return abs(said[0].time - (event.time or 0))


def _began(session: Session) -> float:
    """Returns when a session began. One whose records are all gone is taken to have lasted a day."""
    if session.began_at is not None:
        return session.began_at
    return math.inf if session.active_at is None else session.active_at - 24 * _HOUR
