"""Finds the session that a transcript's row was copied from.

A fork's transcript repeats its parent's rows, with their ids and times, under a new session id. Nothing in
it need name the parent, and an identity is a digest that includes its session. So a row is looked up under
each session that could have delivered it, which also finds what was forgotten.
"""

import json
import math
import re
import sqlite3
from dataclasses import dataclass, replace

from ..model import identity
from ..model.events import Event, Route
from .database import Database, get_meta, scalar, set_meta
from .projects import Project, Session

_HOUR = 3_600
_HOOK_LAG_SECONDS = 30  # between a row's time and that of the hook which gave the same words
_SAME_MOMENT_SECONDS = 2
# Some models number their calls, and those ids recur in unrelated sessions.
_RANDOM_ID = re.compile(r"(?=[A-Za-z]{0,40}\d)[A-Za-z0-9]{8}")
_RELATED = "shares_rows:{}"  # in `meta`: the sessions with which one is known to share rows
# A session whose records are all gone is taken to have lasted a day.
_ACTIVE_SINCE = """SELECT s.*, p.name AS project_name,
    coalesce(s.first_project, p.first_name, p.name) AS began_in,
    coalesce((SELECT min(time) FROM records WHERE session = s.id), s.active_at - 24 * 3600) AS began
    FROM sessions s JOIN projects p ON p.id = s.project
    WHERE s.agent = ? AND coalesce(s.active_at >= ?, 1) ORDER BY s.id"""


@dataclass(frozen=True)
class Relative:
    """Another session of the same agent, which may hold some of a session's rows."""

    session: Session
    name: str
    scope: str  # its `identity.session_key`
    began: float  # as far as the records that it still has can tell


Origin = tuple[Event, Relative]  # a row as another session had it, and that session


def _relative(agent: str, row: sqlite3.Row) -> Relative:
    project = Project(row["project"], row["project_name"])
    return Relative(
        session=Session(row["id"], project, row["root"], row["began_in"], row["forgotten_at"]),
        name=row["name"],
        scope=identity.agent_session_key(agent, row["name"]),
        began=math.inf if row["began"] is None else row["began"],
    )


class Forks:
    """Lives for one transaction."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._active: dict[tuple[str, int], list[Relative]] = {}  # by agent and hour

    def origin_of(self, event: Event, session: Session) -> Origin | None:
        """Returns None for a row that no other session had."""
        if event.channel is not Route.TRANSCRIPT or event.time is None:
            return None
        others = [each for each in self._active_since(event, event.time) if each.name != event.session]
        if not others:
            return None
        related = json.loads(get_meta(self._db, _RELATED.format(session.id)) or "[]")
        proven = [each for each in others if each.session.id in related]
        if found := self._by_id(event, session, proven) or self._by_report(event, session, proven):
            return found
        # The records with which a session began may have been forgotten. Such a row would be a fork's first.
        if self._has_record_before(session, event.time):
            others = [each for each in others if each.began <= event.time + _HOUR]
        if _RANDOM_ID.search(event.ref or "") and (found := self._by_id(event, session, others)):
            set_meta(self._db, _RELATED.format(session.id), json.dumps([*related, found[1].session.id]))
            return found
        return self._by_hook(event, session, others)

    def _active_since(self, event: Event, when: float) -> list[Relative]:
        hour = int(when // _HOUR)
        if (event.agent, hour) not in self._active:
            rows = self._db.execute(_ACTIVE_SINCE, (event.agent, (hour - 1) * _HOUR))
            self._active[event.agent, hour] = [_relative(event.agent, row) for row in rows]
        return self._active[event.agent, hour]

    def _has_record_before(self, session: Session, when: float) -> bool:
        query = "SELECT EXISTS (SELECT 1 FROM records WHERE session = ? AND time <= ?)"
        return bool(scalar(self._db, query, session.id, when))

    def _by_id(self, event: Event, session: Session, others: list[Relative]) -> Origin | None:
        # A row that its fork gave a new id may be stored under either.
        renamed = event.ref and not event.tool and event.ref != event.delivery
        forms = [event, replace(event, delivery=str(event.ref))] if renamed else [event]
        for other in others:
            for form in forms:
                if self._had(other, identity.delivery_key(other.scope, form), session):
                    return form, other
        return None

    def _by_report(self, event: Event, session: Session, proven: list[Relative]) -> Origin | None:
        """A fork holds a subagent's report as a call's result, and not the subagent's own transcript."""
        if event.subagent and not event.tool:
            for other in proven:
                key = identity.digest(identity.wording_key(other.scope, "report", event.text))
                if self._had(other, key, session):
                    return event, other
        return None

    def _had(self, other: Relative, key: bytes, session: Session) -> bool:
        """A tombstone holds in every project. A copy counts in its own, and in one that it was moved from."""
        began_together = other.session.first_project == session.first_project
        project = other.session.project if began_together else session.project
        query = """SELECT EXISTS (SELECT 1 FROM identities WHERE key = ?
            AND (project = ? OR record NOT IN (SELECT id FROM records)))"""
        return bool(scalar(self._db, query, key, project.id))

    def _by_hook(self, event: Event, session: Session, others: list[Relative]) -> Origin | None:
        """A hook gives a message without its id, and the parent's own transcript may not be read yet."""
        if event.tool or event.subagent:
            return None
        lags = [
            (lag, other)
            for other in others
            if other.session.project.id == session.project.id
            and (lag := self._hook_lag(event, other.scope, other.session)) <= _HOOK_LAG_SECONDS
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
        count = "SELECT count FROM occurrences WHERE key = ?"
        if not (by_hook := scalar(self._db, count, identity.digest(wording, Route.HOOK, session.id))):
            return math.inf
        by_transcript = scalar(self._db, count, identity.digest(wording, Route.TRANSCRIPT, session.id))
        if by_transcript >= by_hook:
            return math.inf
        said = self._db.execute(
            "SELECT r.time FROM identities i JOIN records r ON r.id = i.record WHERE i.key = ?",
            (identity.digest(wording, by_transcript + 1),),
        ).fetchone()
        # A forgotten record has left no time, and is given the benefit of the doubt.
        return abs(float(said["time"]) - (event.time or 0)) if said else _HOOK_LAG_SECONDS
