"""Storing events: each once, repeats folded, and what was forgotten kept out."""

import json
import time
from collections.abc import Mapping
from dataclasses import replace
from enum import StrEnum
from typing import Any

from ..model import identity
from ..model.events import LIFECYCLE, Channel, Event, EventKind, ObservationType, Outcome
from ..model.occasion import PROBE
from ..model.records import Kind
from ..store.database import Database, scalar, set_meta
from ..store.forks import Forks
from ..store.pauses import CAPTURE, paused
from ..store.projects import Session, ensure_session, set_ended
from ..store.records import insert_record, reword_record
from ..store.tombstones import is_buried
from ..store.transcripts import note_transcript
from ..text.compress import observe

PROBE_KEY = "last_probe"  # in `meta`: how `doctor` sees that its probe came through


class Fate(StrEnum):
    STORED = "stored"
    FOLDED = "folded"
    KNOWN = "known"
    FORGOTTEN = "forgotten"
    PAUSED = "paused"


class ObservationWriter:
    """Lives for one transaction."""

    def __init__(
        self, db: Database, *, urgent: bool, earlier_wordings: Mapping[str, list[str]] | None = None
    ) -> None:
        """`earlier_wordings` are the texts as which milder scrubbing rules may have stored each message."""
        self._db = db
        self._earlier_wordings = earlier_wordings or {}
        self._urgent = urgent
        self._sessions: dict[tuple[str | None, ...], Session] = {}
        self._forks = Forks(db)

    def forget_sessions(self) -> None:
        """After a rollback, which may have undone them."""
        self._sessions.clear()
        self._forks = Forks(self._db)

    def store(self, event: Event) -> Fate | None:
        """None for an event that only marks a point in the session."""
        if event.session.startswith(PROBE):
            set_meta(self._db, PROBE_KEY, event.session)
            return None
        session = self._session(event)
        if session.forgotten_at and (event.time or 0) <= session.forgotten_at:
            return None if event.kind in LIFECYCLE else Fate.FORGOTTEN
        if event.transcript:
            note_transcript(self._db, event.transcript, session.id, due=event.kind in LIFECYCLE)
        if event.kind in LIFECYCLE:
            set_ended(self._db, session, event.time if event.kind is EventKind.SESSION_END else None)
            return None

        off = paused(self._db, session.project.id, event.time or time.time(), event.author)
        if CAPTURE in off and event.channel is not Channel.CONVERSATION:
            return Fate.PAUSED

        scope = identity.session_key(event, session.first_project)
        earlier = self._earlier(identity.delivery_key(scope, event), session)
        if not earlier and (origin := self._forks.origin_of(event, session)):
            event, relative = origin
            scope, session = relative.scope, relative.session
            earlier = self._earlier(identity.delivery_key(scope, event), session)
        return earlier[0] if earlier else self._store_first_delivery(event, session, scope)

    def _store_first_delivery(self, event: Event, session: Session, scope: str) -> Fate:
        delivery = identity.delivery_key(scope, event)
        earlier = self._under_earlier_wording(event, session, scope)
        shared = None if earlier else self._shared_key(scope, event, session)
        if earlier:
            fate, record_id = earlier
        elif shared and (earlier := self._earlier(shared, session)):
            fate, record_id = earlier
            if fate is Fate.KNOWN and not self._complete(record_id, event, session):
                earlier = None
        if not earlier:
            fate, record_id = self._add(
                event, session, identity.record_id(delivery.hex(), session.first_project)
            )
        self._db.executemany(
            "INSERT OR IGNORE INTO identities VALUES (?, ?, ?)",
            [(key, session.project.id, record_id) for key in (delivery, shared) if key],
        )
        return fate

    def _under_earlier_wording(self, event: Event, session: Session, scope: str) -> tuple[Fate, str] | None:
        """These wordings hold secrets, so no key is made of one unless the store has it already."""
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

    def _earlier(self, key: bytes, session: Session) -> tuple[Fate, str] | None:
        """A tombstone holds in every project; a copy counts only in its own."""
        rows = self._db.execute(
            """SELECT i.project, i.record, r.seq FROM identities i LEFT JOIN records r ON r.id = i.record
            WHERE i.key = ? ORDER BY r.seq IS NULL""",
            (key,),
        )
        for project, record_id, seq in rows.fetchall():
            if seq is None or project == session.project.id:
                return Fate.KNOWN if seq else Fate.FORGOTTEN, record_id
        return None

    def _shared_key(self, scope: str, event: Event, session: Session, *, counts: bool = True) -> bytes | None:
        """What identifies the same content when it comes by another route."""
        if event.channel is Channel.CONVERSATION:
            return None
        # A subagent's report comes as its last reply, its caller's result and a notification.
        if event.tool:
            report = event.tool.output if event.tool.type is ObservationType.SUBAGENT else ""
            return identity.digest(identity.wording_key(scope, "report", report)) if report.strip() else None
        if event.subagent:
            return identity.digest(identity.wording_key(scope, "report", event.text))
        wording = identity.wording_key(scope, event.kind, event.text)
        counter = identity.digest(wording, event.channel, session.id)
        occurrence = scalar(self._db, "SELECT count FROM occurrences WHERE key = ?", counter) + 1
        if counts:
            self._db.execute("INSERT OR REPLACE INTO occurrences VALUES (?, ?)", (counter, occurrence))
        return identity.digest(wording, occurrence)

    def _complete(self, record_id: str, event: Event, session: Session) -> bool:
        """Takes from the second sighting what the first lacked. False for another subagent's call."""
        if not event.tool:
            self._db.execute(
                "UPDATE records SET ref = ? WHERE id = ? AND ref IS NULL", (event.ref, record_id)
            )
        elif scalar(self._db, "SELECT tool IS NULL FROM records WHERE id = ?", record_id):
            fuller = vars(observe(event, session.root))
            reword_record(
                self._db, record_id, urgent=self._urgent, ref=event.ref, tool=event.tool.name, **fuller
            )
        else:
            return False
        return True

    def _add(self, event: Event, session: Session, record_id: str) -> tuple[Fate, str]:
        # The event's digests are missing only if damage took them. Its id still tells what became of it.
        if scalar(self._db, "SELECT count(*) FROM records WHERE id = ?", record_id):
            return Fate.KNOWN, record_id
        if is_buried(self._db, record_id):
            return Fate.FORGOTTEN, record_id
        when = time.time() if event.time is None else event.time
        call = event.tool
        action = identity.action_key(call) if call else None
        result = identity.result_key(call) if call and action else None
        if action and (first := self._repeated(session, action, result, when)):
            self._db.execute("UPDATE records SET count = count + 1 WHERE id = ?", (first,))
            self._db.execute(
                "INSERT INTO repeats VALUES (?, ?, ?, ?, ?)", (first, session.id, when, event.ref, record_id)
            )
            return Fate.FOLDED, first
        insert_record(
            self._db,
            urgent=self._urgent,
            id=record_id,
            project=session.project.id,
            session=session.id,
            kind=Kind.OBSERVATION,
            time=when,
            ref=event.ref,
            speaker=event.speaker,
            author=event.author,
            tool=call and call.name,
            action=action,
            result=result,
            **vars(observe(event, session.root)),
        )
        self._db.execute("UPDATE sessions SET unlearned = unlearned + 1 WHERE id = ?", (session.id,))
        if call and call.type is ObservationType.FILE_EDIT and call.outcome is Outcome.SUCCESS:
            self._unfold_across(session, when, None)
        elif action:
            self._unfold_across(session, when, action)
        return Fate.STORED, record_id

    def _repeated(self, session: Session, action: bytes, result: bytes | None, when: float) -> str | None:
        """The record of this action's last run, if it gave the same result and nothing was edited since."""
        last = self._db.execute(
            """SELECT id, seq, time, result FROM records WHERE session = ? AND action = ? AND time <= ?
            ORDER BY time DESC, seq DESC LIMIT 1""",
            (session.id, action, when),
        ).fetchone()
        if not last or last["result"] != result:
            return None
        edited = scalar(
            self._db,
            """SELECT count(*) FROM records WHERE session = ? AND type = 'file_edit' AND outcome = 'success'
            AND time BETWEEN ? AND ? AND (time, seq) > (?, ?)""",
            *(session.id, last["time"], when, last["time"], last["seq"]),
        )
        return None if edited else str(last["id"])

    def _unfold_across(self, session: Session, when: float, action: bytes | None) -> None:
        """An edit, or a run of `action` with another result, can arrive late and fall between folded runs."""
        straddling = self._db.execute(
            """SELECT * FROM records WHERE time <= :at AND (:action IS NULL OR action = :action) AND id IN
            (SELECT record FROM repeats WHERE session = :session AND time > :at)""",
            {"session": session.id, "at": when, "action": action},
        )
        for row in straddling.fetchall():
            later = self._db.execute(
                "SELECT rowid, * FROM repeats WHERE record = ? AND time > ? ORDER BY time",
                (row["id"], when),
            ).fetchall()
            first = later[0]
            own = {"id": first["own_id"], "time": first["time"], "ref": first["ref"], "count": len(later)}
            copy: dict[str, Any] = (
                dict(row)
                | own
                | {"files": json.loads(row["files"]), "metadata": {}, "triggers": [], "seq": None}
            )
            insert_record(self._db, urgent=self._urgent, **copy)
            self._db.execute("DELETE FROM repeats WHERE rowid = ?", (first["rowid"],))
            self._db.execute(
                "UPDATE repeats SET record = ? WHERE record = ? AND time > ?",
                (own["id"], row["id"], when),
            )
            self._db.execute("UPDATE records SET count = count - ? WHERE id = ?", (len(later), row["id"]))
