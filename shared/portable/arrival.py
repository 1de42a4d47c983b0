"""One batch on its way into the store: what its names stand for here."""

import sqlite3

from ..project import named
from ..records import GENERAL
from ..store.database import Database
from ..store.projects import ensure_project
from .entries import Batch, RecordEntry, SessionName, TombstoneEntry


class Arrival:
    def __init__(self, db: Database, batch: Batch) -> None:
        self.db, self.cause, self.weigh_in = db, batch.cause, batch.weigh_in
        self._projects = dict(batch.projects)
        self._into = batch.into

    def project(self, name: str) -> int:
        name = self._into if self._into and name != GENERAL else name
        if name not in self._projects:
            self._projects[name] = ensure_project(self.db, named(name)).id
        return self._projects[name]

    def session(self, session: SessionName) -> sqlite3.Row:
        key = (self.project(session.project), session.agent, session.name)
        self.db.execute("INSERT OR IGNORE INTO sessions (project, agent, name) VALUES (?, ?, ?)", key)
        query = "SELECT * FROM sessions WHERE (project, agent, name) = (?, ?, ?)"
        row: sqlite3.Row = self.db.execute(query, key).fetchone()
        return row

    def was_forgotten(self, session: SessionName | None, when: float | None) -> bool:
        until = self.session(session)["forgotten_at"] if session else None
        return until is not None and (when or 0) <= until

    def add_history(self, entry: RecordEntry | TombstoneEntry) -> None:
        self.db.executemany(
            "INSERT OR IGNORE INTO identities VALUES (?, ?, ?)",
            [(bytes.fromhex(each.key), self.project(each.project), entry.id) for each in entry.identities],
        )
        query = "SELECT time, action, cause, other FROM audit WHERE record = ?"
        known = set(map(tuple, self.db.execute(query, (entry.id,))))
        changes = ((each.time, each.action, each.cause, each.other) for each in entry.audit)
        self.db.executemany(
            "INSERT INTO audit (record, time, action, cause, other) VALUES (?, ?, ?, ?, ?)",
            [(entry.id, *change) for change in changes if change not in known],
        )
