"""One batch on its way into the store: what its names stand for here."""

import sqlite3

from ..memory.projects.recognising import ensure_project
from ..memory.scopes import scope_for
from ..model.location import named
from ..model.memory_types import NOTE
from ..model.records import GENERAL, Kind, Origin
from ..protocol.entries import RecordEntry, SessionName, TombstoneEntry
from ..protocol.merging import Merge
from ..store.authors import personal_scope
from ..store.database import Database, scalar
from . import instruction_lines


class Arrival:
    def __init__(self, db: Database, batch: Merge, author: str | None) -> None:
        self.db, self.cause, self.weigh_in = db, batch.cause, batch.weigh_in
        self.author = author
        self._projects = dict(batch.projects)
        self._into = batch.into

    def project(self, name: str) -> int:
        name = self._into if self._into and name != GENERAL else name
        if name not in self._projects:
            self._projects[name] = ensure_project(self.db, named(name)).id
        return self._projects[name]

    def scope(self, entry: RecordEntry) -> int:
        """A record that names its author comes from a store that has decided who sees it."""
        project = self.project(entry.project)
        if self.cause == instruction_lines.CAUSE:
            return self.file_scope(entry.project)
        if entry.author:
            return personal_scope(self.db, project, entry.author) if entry.personal else project
        if entry.kind is not Kind.MEMORY or entry.origin == Origin.SHARED:
            return project
        return scope_for(self.db, project, self.author, entry.type, entry.text)

    def file_scope(self, name: str) -> int:
        """Of an agent's own file: the user-level one is personal, and a repository's is not."""
        return scope_for(self.db, self.project(name), self.author, NOTE, "")

    def session(self, session: SessionName) -> sqlite3.Row:
        key = (self.project(session.project), session.agent, session.name)
        insert = "INSERT OR IGNORE INTO sessions (project, agent, name, author) VALUES (?, ?, ?, ?)"
        self.db.execute(insert, (*key, self.author))
        query = "SELECT * FROM sessions WHERE (project, agent, name) = (?, ?, ?)"
        row: sqlite3.Row = self.db.execute(query, key).fetchone()
        return row

    def was_forgotten(self, session: SessionName | None, when: float | None) -> bool:
        until = self.session(session)["forgotten_at"] if session else None
        return until is not None and (when or 0) <= until

    def add_history(self, entry: RecordEntry | TombstoneEntry) -> None:
        personal = """SELECT p.id FROM records r JOIN projects p ON p.id = r.project
            WHERE r.id = ? AND owner IS NOT NULL"""
        scope = scalar(self.db, personal, entry.id)
        self.db.executemany(
            "INSERT OR IGNORE INTO identities VALUES (?, ?, ?)",
            [
                (bytes.fromhex(each.key), scope or self.project(each.project), entry.id)
                for each in entry.identities
            ],
        )
        query = "SELECT time, action, cause, other FROM audit WHERE record = ?"
        known = set(map(tuple, self.db.execute(query, (entry.id,))))
        changes = ((each.time, each.action, each.cause, each.other) for each in entry.audit)
        self.db.executemany(
            "INSERT INTO audit (record, time, action, cause, other) VALUES (?, ?, ?, ?, ?)",
            [(entry.id, *change) for change in changes if change not in known],
        )
