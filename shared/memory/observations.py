"""Storing events: each once, repeats folded, and what was forgotten kept out."""

import time
from collections.abc import Mapping
from dataclasses import replace
from enum import StrEnum
from typing import Any

from ..model import identity
from ..model.events import AUTOMATED, LIFECYCLE, SUBAGENT, Event, EventKind, ObservationType, Outcome, Route
from ..model.hook_calls import PROBE
from ..model.injections import CAPTURE
from ..model.records import Kind
from ..store.database import Database, set_meta
from ..store.identities import claim, occurrences_of, set_occurrences, sightings_of
from ..store.pauses import paused, spans_of
from ..store.records import get_stored, insert_record, is_stored, reword_record, update_record
from ..store.repeats import FoldedCall, fold, same_last_run, unfold_across
from ..store.sessions import Session, mark_unlearned, note_branch, set_ended
from ..store.tombstones import is_buried
from ..store.transcripts import note_transcript
from ..text.compress import observe
from ..text.turns import is_automated
from .commits.makers import tie_to_sessions
from .forks import Forks, scope_of
from .pairing import next_pairing_key, was_stored_unpaired
from .sessions import ensure_session

PROBE_KEY = "last_probe"  # in `meta`: how `doctor` sees that its probe came through


class EventResult(StrEnum):
    """What became of an event."""

    STORED = "stored"
    FOLDED = "folded"  # into the record of a call that it repeats
    KNOWN = "known"
    FORGOTTEN = "forgotten"
    PAUSED = "paused"


class ObservationWriter:
    """Stores events, for the length of one transaction.

    `earlier_wordings` are the texts as which milder scrubbing rules may have stored each message.
    """

    def __init__(
        self, db: Database, *, urgent: bool, earlier_wordings: Mapping[str, list[str]] | None = None
    ) -> None:
        self._db = db
        self._earlier_wordings = earlier_wordings or {}
        self._urgent = urgent
        self._sessions: dict[tuple[str | None, ...], Session] = {}
        self._forks = Forks(db)
        # Each live start or end of a session or a turn, with the folder in which its session began.
        self.boundaries: list[tuple[Event, str | None]] = []

    def forget_sessions(self) -> None:
        """Drops the sessions that it has cached, which a rollback may have undone."""
        self._sessions.clear()
        self._forks = Forks(self._db)

    def store(self, event: Event) -> EventResult | None:
        """Returns what became of the event, or None if it only marks a point in the session."""
        if event.session.startswith(PROBE):
            set_meta(self._db, PROBE_KEY, event.session)
            return None
        session = self._session(event)
        if session.forgotten_at and (event.time or 0) <= session.forgotten_at:
            return None if event.kind in LIFECYCLE else EventResult.FORGOTTEN
        if event.transcript:
            note_transcript(self._db, event.transcript, session.id, due=event.kind in LIFECYCLE)
        if event.kind in LIFECYCLE:
            set_ended(self._db, session, event.time if event.kind is EventKind.SESSION_END else None)
            if event.channel is Route.HOOK:
                self.boundaries.append((event, session.root))
            return None

        if event.channel is not Route.CONVERSATION and self._was_paused(event, session):
            return EventResult.PAUSED

        scope = identity.session_key(event, session.first_project)
        earlier = self._earlier(identity.delivery_key(scope, event), session)
        if not earlier and event.channel is Route.CONVERSATION and event.kind is EventKind.REPLY:
            # A store may have taken a role such as `AI` for a person's name, and the turn for a prompt.
            earlier = self._earlier(
                identity.delivery_key(scope, replace(event, kind=EventKind.PROMPT)), session
            )
        if not earlier and (origin := self._forks.origin_of(event, session)):
            event, session = origin
            scope = scope_of(session)
            earlier = self._earlier(identity.delivery_key(scope, event), session)
        result = earlier[0] if earlier else self._store_first_delivery(event, session, scope)
        if event.branch and not event.subagent and result is not EventResult.FORGOTTEN:
            note_branch(self._db, session.id, event.branch, event.time or time.time())
        return result

    def _was_paused(self, event: Event, session: Session) -> bool:
        """Tells whether capture was off then or, for an event with a rough time, whenever that may be."""
        when = event.time or time.time()
        if event.latest is None:
            return CAPTURE in paused(self._db, session.project.id, when, event.author)
        spans = spans_of(self._db, session.project.id, CAPTURE, event.author)
        return any(since <= event.latest and (until is None or until > when) for since, until in spans)

    def _store_first_delivery(self, event: Event, session: Session, scope: str) -> EventResult:
        if was_stored_unpaired(self._db, scope, event, session):
            return EventResult.KNOWN
        delivery = identity.delivery_key(scope, event)
        paired = next_pairing_key(self._db, scope, event, session)
        earlier = self._earlier(paired, session) if paired else None
        earlier = earlier or self._under_earlier_wording(event, session, scope)
        shared = None if earlier else self._shared_key(scope, event, session)
        if earlier:
            result, record_id = earlier
        elif shared and (earlier := self._earlier(shared, session)):
            result, record_id = earlier
            if result is EventResult.KNOWN and not self._complete(record_id, event, session):
                earlier = None
        if not earlier:
            result, record_id = self._add(
                event, session, identity.record_id(delivery.hex(), session.first_project)
            )
            if event.tool and event.tool.type is ObservationType.COMMAND and "commit" in event.tool.subject:
                when = event.time or time.time()
                tie_to_sessions(self._db, session.project.id, when, when)
        for key in filter(None, (delivery, shared, paired)):
            claim(self._db, key, session.project.id, record_id)
        return result

    def _under_earlier_wording(
        self, event: Event, session: Session, scope: str
    ) -> tuple[EventResult, str] | None:
        """Finds the event as milder scrubbing rules would have stored it."""
        # These wordings hold secrets, so no key is made of one unless the store has it already.
        for text in self._earlier_wordings.get(event.text, ()):
            before = replace(event, text=text)
            key = self._shared_key(scope, before, session, counts=False)
            if earlier := self._earlier(key or identity.delivery_key(scope, before), session):
                self._shared_key(scope, before, session)
                return earlier
        return None

    def _session(self, event: Event) -> Session:
        key = (event.agent, event.session, event.project, event.folder)
        if key not in self._sessions:
            self._sessions[key] = ensure_session(self._db, event)
        return self._sessions[key]

    def _earlier(self, key: bytes, session: Session) -> tuple[EventResult, str] | None:
        """Finds an earlier delivery. A tombstone holds in every project; a copy counts only in its own."""
        for seen in sightings_of(self._db, key):
            if seen.time is None:
                return EventResult.FORGOTTEN, seen.record
            if seen.project == session.project.id:
                return EventResult.KNOWN, seen.record
        return None

    def _shared_key(self, scope: str, event: Event, session: Session, *, counts: bool = True) -> bytes | None:
        """Returns the key that identifies the same content when it comes by another route."""
        if event.channel is Route.CONVERSATION:
            return None
        # A subagent's report comes as its last reply, its caller's result and a notification.
        if event.tool:
            report = event.tool.output if event.tool.type is ObservationType.SUBAGENT else ""
            return identity.digest(identity.wording_key(scope, "report", report)) if report.strip() else None
        if event.subagent:
            return identity.digest(identity.wording_key(scope, "report", event.text))
        wording = identity.wording_key(scope, event.kind, event.text)
        counter = identity.digest(wording, event.channel, session.id)
        occurrence = occurrences_of(self._db, counter) + 1
        if counts:
            set_occurrences(self._db, counter, occurrence)
        return identity.digest(wording, occurrence)

    def _complete(self, record_id: str, event: Event, session: Session) -> bool:
        """Takes from the second sighting what the first lacked. Returns False for another subagent's call."""
        stored = get_stored(self._db, record_id)
        if not event.tool:
            update_record(self._db, record_id, ref=event.ref if stored.ref is None else stored.ref)
            # Either route may be the only one to know that no person typed it.
            if stored.type == ObservationType.PROMPT and is_automated(event):
                self._mark_automated(record_id, event, session)
        elif stored.tool is None:
            fuller = vars(observe(event, session.root))
            reword_record(
                self._db, record_id, urgent=self._urgent, ref=event.ref, tool=event.tool.name, **fuller
            )
        else:
            return False
        return True

    def _mark_automated(self, record_id: str, event: Event, session: Session) -> None:
        """Changes a prompt's type, but not its text, out of which forgotten words may have been cut."""
        stored = get_stored(self._db, record_id)
        observed = observe(replace(event, text=stored.text), session.root)
        nature = {"type": observed.type, "title": observed.title, "importance": observed.importance}
        reword_record(self._db, record_id, urgent=self._urgent, **nature, **_authorship(event))
        mark_unlearned(self._db, session.id)

    def _add(self, event: Event, session: Session, record_id: str) -> tuple[EventResult, str]:
        # The event's digests are missing only if damage took them. Its id still tells what became of it.
        if is_stored(self._db, record_id):
            return EventResult.KNOWN, record_id
        if is_buried(self._db, record_id):
            return EventResult.FORGOTTEN, record_id
        when = time.time() if event.time is None else event.time
        call = event.tool
        action = identity.action_key(call) if call else None
        result = identity.result_key(call) if call and action else None
        if action and (first := same_last_run(self._db, session.id, action, result, when)):
            fold(
                self._db,
                FoldedCall(record=first, session=session.id, time=when, ref=event.ref, own_id=record_id),
            )
            return EventResult.FOLDED, first
        insert_record(
            self._db,
            urgent=self._urgent,
            id=record_id,
            project=session.project.id,
            session=session.id,
            kind=Kind.OBSERVATION,
            time=when,
            ref=event.ref,
            author=event.author,
            tool=call and call.name,
            action=action,
            result=result,
            **_authorship(event),
            **vars(observe(event, session.root)),
        )
        mark_unlearned(self._db, session.id)
        # An edit, or a run of the action with another result, can arrive late and fall between folded runs.
        if action or (call and call.type is ObservationType.FILE_EDIT and call.outcome is Outcome.SUCCESS):
            unfold_across(self._db, session.id, when, action, urgent=self._urgent)
        return EventResult.STORED, record_id


def _authorship(event: Event) -> dict[str, Any]:
    if event.subagent and event.tool:
        return {"metadata": {SUBAGENT: True}, "speaker": event.speaker}
    return {"metadata": {AUTOMATED: True}} if is_automated(event) else {"speaker": event.speaker}
