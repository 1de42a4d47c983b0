"""Where a backup's records belong in the present store, whatever was renamed or moved in between."""

import sqlite3
from typing import Any

from ..model.records import GENERAL, Kind
from ..scrub import Scrubber
from ..store.counterparts import Counterparts, stored_session
from ..store.database import Database
from ..store.projects import GENERAL_ID, checkouts_of, first_name_of, project_named, project_with_id
from ..store.tombstones import graves_of

Entry = dict[str, Any]
Entries = dict[str, list[Any]]  # by the kind of entry


class Placing:
    """Must be asked while the records still have their tombstones."""

    def __init__(self, backup: Database, store: Database) -> None:
        self._backup, self._store = backup, store
        self._counterparts = Counterparts(backup, store)
        self._session_ids: dict[tuple[str, ...], int] = {}  # by the names that entries give them
        self._new_sessions: dict[int, int] = {}  # the project that each gets here
        self._used: set[int] = set()  # the backup's projects that something returns to

    def project_then(self, record: str) -> int:
        return int(self._row(record)["project"])

    def project_now(self, record: str) -> int | None:
        """Gives its session's project or, for a memory apart from that, the one where it was forgotten."""
        row = self._row(record)
        session = self._counterparts.session(row["session"]) if row["session"] else None
        usual = self._counterparts.project(row["project"])
        if session and row["with_session"]:
            if not self._was_moved_since(record):  # a tombstone stays behind when its session moves
                return session.project
            usual = session.project
        # Nothing moves to `general`, but a salvage puts there the graves whose project it cannot tell.
        graves = [each for each in graves_of(self._store, record) if each != GENERAL_ID]
        if not graves:
            return usual
        return next((each for each in (session and session.project, usual) if each in graves), graves[0])

    def placed(self, entries: Entries, scrubber: Scrubber) -> Entries:
        """Gives the entries the names of the store, and makes the projects that it lacks."""
        query = "SELECT s.id, p.name, agent, s.name FROM sessions s JOIN projects p ON p.id = project"
        for session, *names in self._backup.execute(query):
            self._session_ids[tuple(map(scrubber.identifier, names))] = session
        records = [self._record(each) for each in entries["record"]]
        wanted = {
            _key(each["session"])
            for each in entries["record"]
            if each.get("session") and each["kind"] != Kind.MEMORY
        }
        sessions = [self._session(each) for each in entries["session"] if _key(each) in wanted]
        injections = [self._with_session(each) for each in entries["injection"]]
        # A project that no folder leads to here takes those that the backup knows.
        used = {project_with_id(self._backup, each).name: self._project(each) for each in self._used}
        projects = [
            each | {"name": self._name(used[each["name"]])}
            for each in entries["project"]
            if each["name"] in used and not checkouts_of(self._store, used[each["name"]])
        ]
        return {"project": projects, "session": sessions, "record": records, "injection": injections}

    def _row(self, record: str) -> sqlite3.Row:
        query = """SELECT p.project, kind, session, s.project IS p.project AS with_session FROM records r
            JOIN scopes p ON p.id = r.project LEFT JOIN sessions s ON s.id = session WHERE r.id = ?"""
        row: sqlite3.Row = self._backup.execute(query, (record,)).fetchone()
        return row

    def _was_moved_since(self, record: str) -> bool:
        """Only a memory has such a history, and only a memory moves without its session."""
        query = "SELECT time FROM audit WHERE record = ? AND action = 'moved'"
        now, then = ({time for (time,) in db.execute(query, (record,))} for db in (self._store, self._backup))
        return bool(now - then)

    def _record(self, entry: Entry) -> Entry:
        row, project = self._row(entry["id"]), self.project_now(entry["id"])
        if project is None or project == self._counterparts.project(row["project"]):
            project = self._project(row["project"])
        if row["with_session"] and row["kind"] != Kind.MEMORY:
            self._new_sessions.setdefault(row["session"], project)
        name = self._name(project)
        known_by = entry.get("identities", [])
        identities = [each | {"project": name} for each in known_by if each["project"] != GENERAL]
        # A memory is also known in the projects that it has left, or they would learn it anew.
        identities += [
            each | {"project": self._name(left)}
            for each in known_by
            if (row["kind"] == Kind.MEMORY or each["project"] == GENERAL)
            and (then := project_named(self._backup, each["project"]))
            and (left := self._counterparts.project(then.id)) is not None
        ]
        ratings = [self._with_session(each) for each in entry.get("ratings", [])]
        return self._with_session(entry) | {"project": name, "identities": identities, "ratings": ratings}

    def _session(self, entry: Entry) -> Entry:
        """Its events' ids are still derived from the project in which it began."""
        began_in = stored_session(self._backup, self._session_ids[_key(entry)]).first_project
        project, name = self._place_of(entry)
        moved = {"first_project": began_in} if began_in != first_name_of(self._store, project) else {}
        return entry | moved | {"project": self._name(project), "name": name}

    def _with_session(self, entry: Entry) -> Entry:
        if not (session := entry.get("session")):
            return entry
        project, name = self._place_of(session)
        return entry | {"session": session | {"project": self._name(project), "name": name}}

    def _place_of(self, session: Entry) -> tuple[int, str]:
        """Gives the session's project and name here."""
        theirs = self._session_ids[_key(session)]
        if known := self._counterparts.session(theirs):
            return known.project, known.name
        if theirs not in self._new_sessions:
            self._new_sessions[theirs] = self._project(stored_session(self._backup, theirs).project)
        return self._new_sessions[theirs], session["name"]

    def _project(self, theirs: int) -> int:
        self._used.add(theirs)
        return self._counterparts.ensure_project(theirs)

    def _name(self, project: int) -> str:
        return project_with_id(self._store, project).name


def _key(session: Entry) -> tuple[str, ...]:
    return session["project"], session["agent"], session["name"]
