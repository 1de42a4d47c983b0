"""Resolving the names in a batch of entries to this store's projects, scopes and sessions."""

from ..memory.projects.recognising import ensure_project
from ..memory.scopes import scope_for
from ..model.location import named
from ..model.memory_types import NOTE
from ..model.records import GENERAL, Kind, Origin
from ..protocol.entries import RecordEntry, SessionName, TombstoneEntry
from ..protocol.merging import Merge
from ..store.audit import whole_history_of
from ..store.authors import personal_scope
from ..store.backups.comparing import ensure_session_row
from ..store.database import Database
from ..store.identities import claim
from ..store.records import find_stored
from ..store.sessions import Session, get_session
from . import instruction_lines


class Arrival:
    """One batch of entries on its way into the store."""

    def __init__(self, db: Database, batch: Merge, author: str | None) -> None:
        self.db, self.author = db, author
        self.cause, self.weigh_in = batch.cause, batch.weigh_in
        self._projects = dict(batch.projects)
        self._into = batch.into

    def project(self, name: str) -> int:
        name = self._into if self._into and name != GENERAL else name
        if name not in self._projects:
            self._projects[name] = ensure_project(self.db, named(name)).id
        return self._projects[name]

    def scope(self, entry: RecordEntry) -> int:
        """Returns a record's scope. One that names its author comes from a store that has decided that."""
        project = self.project(entry.project)
        if self.cause == instruction_lines.CAUSE:
            return self.file_scope(entry.project)
        if entry.author:
            return personal_scope(self.db, project, entry.author) if entry.personal else project
        if entry.kind is not Kind.MEMORY or entry.origin == Origin.SHARED:
            return project
        return scope_for(self.db, project, self.author, entry.type, entry.text)

    def file_scope(self, name: str) -> int:
        """Returns the scope of an instruction file: the user's own is personal, and a repository's is not."""
        return scope_for(self.db, self.project(name), self.author, NOTE, "")

    def session(self, session: SessionName) -> Session:
        """Returns the session of that name, which is stored first if it is new."""
        key = (self.project(session.project), session.agent, session.name)
        return get_session(self.db, ensure_session_row(self.db, *key, author=self.author))

    def was_forgotten(self, session: SessionName | None, when: float | None) -> bool:
        until = self.session(session).forgotten_at if session else None
        return until is not None and (when or 0) <= until

    def add_history(self, entry: RecordEntry | TombstoneEntry) -> None:
        """Adds the entry's digests, and those of its audit entries that the store lacks."""
        record = find_stored(self.db, entry.id)
        for each in entry.identities:
            scope = record.project if record and record.owner else self.project(each.project)
            claim(self.db, bytes.fromhex(each.key), scope, entry.id)
        known = {
            (each.time, each.action, each.cause, each.other) for each in whole_history_of(self.db, entry.id)
        }
        changes = ((each.time, each.action, each.cause, each.other) for each in entry.audit)
        self.db.executemany(
            "INSERT INTO audit (record, time, action, cause, other) VALUES (?, ?, ?, ?, ?)",
            [(entry.id, *change) for change in changes if change not in known],
        )
