"""Finding where a backup's records belong in the store, whatever was renamed or moved in between."""

from typing import TypeVar

from ..memory.forgetting.counterparts import Counterparts
from ..model.records import GENERAL, Kind
from ..protocol.entries import (
    Exported,
    Identity,
    InjectionEntry,
    ProjectEntry,
    RatingEntry,
    RecordEntry,
    SessionEntry,
    SessionName,
)
from ..scrub import Scrubber
from ..store.audit import history_of
from ..store.authors import project_of_scope
from ..store.database import Database
from ..store.projects import GENERAL_ID, checkouts_of, first_name_of, project_named, project_with_id
from ..store.records import get_stored
from ..store.sessions import get_session
from ..store.tombstones import projects_with_tombstone

InSession = TypeVar("InSession", RecordEntry, InjectionEntry, RatingEntry)


class Placing:
    """The places of a backup's records in the store, which must still have their tombstones."""

    def __init__(self, backup: Database, store: Database) -> None:
        self._backup, self._store = backup, store
        self._counterparts = Counterparts(backup, store)
        self._session_ids: dict[tuple[str, ...], int] = {}  # by the names that entries give them
        self._new_sessions: dict[int, int] = {}  # the project that each gets here
        self._used: dict[str, int] = {}  # the projects that something returns to, by their earlier names

    def project_then(self, record: str) -> int:
        return project_of_scope(self._backup, get_stored(self._backup, record).project)

    def project_now(self, record: str) -> int | None:
        """Returns its session's project or, for a memory apart from that, the one where it was forgotten."""
        theirs = get_stored(self._backup, record).session
        session = self._counterparts.session(theirs) if theirs else None
        usual = self._counterparts.project(self.project_then(record))
        if session and self._is_with_its_session(record):
            if not self._was_moved_since(record):  # a tombstone stays behind when its session moves
                return session.project.id
            usual = session.project.id
        # Nothing moves to `general`, but a salvage puts there the tombstones whose project it cannot tell.
        buried_in = [each for each in projects_with_tombstone(self._store, record) if each != GENERAL_ID]
        if not buried_in:
            return usual
        likeliest = (session.project.id if session else None, usual)
        return next((each for each in likeliest if each in buried_in), buried_in[0])

    def placed(self, entries: list[Exported], scrubber: Scrubber) -> list[Exported]:
        """Returns the entries under the store's names, and makes the projects that the store lacks."""
        query = "SELECT s.id, p.name, agent, s.name FROM sessions s JOIN projects p ON p.id = project"
        for session, *names in self._backup.execute(query):
            self._session_ids[tuple(map(scrubber.identifier, names))] = session
        unplaced = [each for each in entries if isinstance(each, RecordEntry)]
        records = [self._record(each) for each in unplaced]
        wanted = {_key(each.session) for each in unplaced if each.session and each.kind is not Kind.MEMORY}
        sessions = [
            self._session(each) for each in entries if isinstance(each, SessionEntry) and _key(each) in wanted
        ]
        injections = [
            self._with_session(each) for each in entries if isinstance(each, InjectionEntry) and each.serves
        ]
        # A project that no folder leads to here takes those that the backup knows.
        projects = [
            each.model_copy(update={"name": self._name(self._used[each.name])})
            for each in entries
            if isinstance(each, ProjectEntry) and each.name in self._used
            if not checkouts_of(self._store, self._used[each.name])
        ]
        return [*projects, *sessions, *records, *injections]

    def _is_with_its_session(self, record: str) -> bool:
        """Tells whether the record lay in its session's project when the backup was made."""
        session = get_stored(self._backup, record).session
        return bool(session and get_session(self._backup, session).project.id == self.project_then(record))

    def _was_moved_since(self, record: str) -> bool:
        """Tells whether a memory was moved after the backup. Nothing else moves without its session."""
        then = {each.time for each in history_of(self._backup, record, "moved")}
        return any(each.time not in then for each in history_of(self._store, record, "moved"))

    def _record(self, entry: RecordEntry) -> RecordEntry:
        then, project = self.project_then(entry.id), self.project_now(entry.id)
        if project is None or project == self._counterparts.project(then):
            project = self._project(then)
        if entry.session and entry.kind is not Kind.MEMORY and self._is_with_its_session(entry.id):
            self._new_sessions.setdefault(self._session_ids[_key(entry.session)], project)
        name = self._name(project)
        identities = [
            Identity(key=each.key, project=name) for each in entry.identities if each.project != GENERAL
        ]
        # A memory is also known in the projects that it has left, or they would learn it anew.
        identities += [
            Identity(key=each.key, project=self._name(left))
            for each in entry.identities
            if (entry.kind is Kind.MEMORY or each.project == GENERAL)
            and (known_in := project_named(self._backup, each.project))
            and (left := self._counterparts.project(known_in.id)) is not None
        ]
        ratings = [self._with_session(each) for each in entry.ratings]
        changes = {"project": name, "identities": identities, "ratings": ratings}
        return self._with_session(entry).model_copy(update=changes)

    def _session(self, entry: SessionEntry) -> SessionEntry:
        """Returns a session's entry for here. Its events' ids still derive from the project it began in."""
        began_in = get_session(self._backup, self._session_ids[_key(entry)]).first_project
        project, name = self._place_of(entry)
        moved = {"first_project": began_in} if began_in != first_name_of(self._store, project) else {}
        return entry.model_copy(update=moved | {"project": self._name(project), "name": name})

    def _with_session(self, entry: InSession) -> InSession:
        if not entry.session:
            return entry
        project, name = self._place_of(entry.session)
        session = SessionName(project=self._name(project), agent=entry.session.agent, name=name)
        return entry.model_copy(update={"session": session})

    def _place_of(self, session: SessionName) -> tuple[int, str]:
        """Returns the session's project and name here."""
        theirs = self._session_ids[_key(session)]
        if known := self._counterparts.session(theirs):
            return known.project.id, known.name
        if theirs not in self._new_sessions:
            self._new_sessions[theirs] = self._project(get_session(self._backup, theirs).project.id)
        return self._new_sessions[theirs], session.name

    def _project(self, theirs: int) -> int:
        here = self._counterparts.ensure_project(theirs)
        self._used[project_with_id(self._backup, theirs).name] = here
        return here

    def _name(self, project: int) -> str:
        return project_with_id(self._store, project).name


def _key(session: SessionName) -> tuple[str, ...]:
    return session.project, session.agent, session.name
