"""Which project and which session of one store those of another store are.

Names alone cannot tell, since projects are renamed, merged and split, and sessions are moved.
"""

from dataclasses import dataclass

from ..model.location import Location
from ..projects.recognition import Checkout
from .database import Database
from .projects import (
    GENERAL_ID,
    add_former_name,
    add_project,
    checkouts_of,
    first_name_of,
    former_names,
    project_named,
    project_with_id,
)
from .sessions import PROGRAM, longer_name

_NAMED_BY_THE_USER = ("conversation", PROGRAM)  # two projects may each have a session `s1` of these
_SESSIONS = """SELECT s.id, s.project, s.agent, s.name, coalesce(s.first_project, p.first_name, p.name)
    FROM sessions s JOIN projects p ON p.id = s.project"""


@dataclass(frozen=True)
class StoredSession:
    id: int
    project: int
    agent: str
    name: str
    first_project: str


def stored_session(db: Database, session: int) -> StoredSession:
    return StoredSession(*db.execute(f"{_SESSIONS} WHERE s.id = ?", (session,)).fetchone())


class Counterparts:
    """Takes the ids of the `other` store, and answers with those of the store `here`."""

    def __init__(self, other: Database, here: Database) -> None:
        self._other, self._here = other, here
        self._projects: dict[int, int | None] = {GENERAL_ID: GENERAL_ID}
        self._sessions: dict[int, StoredSession | None] = {}

    def project(self, theirs: int) -> int | None:
        if theirs not in self._projects:
            self._projects[theirs] = self._find_project(theirs)
        return self._projects[theirs]

    def ensure_project(self, theirs: int) -> int:
        """Makes the project if it is not here, under a name that leads to no other."""
        if (known := self.project(theirs)) is not None:
            return known
        name, first_name = project_with_id(self._other, theirs).name, first_name_of(self._other, theirs)
        is_new_here = not _first_called(self._here, first_name)
        added = add_project(self._here, Location(name=name, parent="restored"))
        if is_new_here and added.name != first_name:
            self._here.execute("UPDATE projects SET first_name = ? WHERE id = ?", (first_name, added.id))
            add_former_name(self._here, added.id, first_name)
        self._projects[theirs] = added.id
        return added.id

    def session(self, theirs: int) -> StoredSession | None:
        if theirs not in self._sessions:
            self._sessions[theirs] = self._find_session(stored_session(self._other, theirs))
        return self._sessions[theirs]

    def _find_project(self, theirs: int) -> int | None:
        """Goes by checkouts. Names choose among the parts of a split, and decide where none is shared."""
        own = [each for each in checkouts_of(self._other, theirs) if not each.by_marker]
        known = [each for each in checkouts_of(self._here) if not each.by_marker]
        sharing = [each.project for each in known if any(_are_one(each, other) for other in own)]
        namesakes = self._namesakes(theirs)
        if sharing:
            return next((each for each in namesakes if each in sharing), sharing[-1])
        remotes = _remotes(own)
        for project in namesakes:
            its_remotes = _remotes([each for each in known if each.project == project])
            if not (remotes and its_remotes) or remotes & its_remotes:
                return project
        return None

    def _namesakes(self, theirs: int) -> list[int]:
        """Lists the projects here that have or had one of its names, the likeliest first."""
        found = _first_called(self._here, first_name_of(self._other, theirs))
        for name in (project_with_id(self._other, theirs).name, *former_names(self._other, theirs)):
            if namesake := project_named(self._here, name):
                # The name may have passed to a project that the other store knows as another.
                holders = _first_called(self._other, first_name_of(self._here, namesake.id))
                if not holders or theirs in holders:
                    found.append(namesake.id)
        return [each for each in found if each != GENERAL_ID]

    def _find_session(self, theirs: StoredSession) -> StoredSession | None:
        short = theirs.name.removeprefix(longer_name(theirs.first_project, ""))
        query = f"{_SESSIONS} WHERE s.name IN (?, ?) AND s.agent = ? ORDER BY s.id"
        key = (short, longer_name(theirs.first_project, short), theirs.agent)
        known = [StoredSession(*row) for row in self._here.execute(query, key)]
        began_there = [each for each in known if each.first_project == theirs.first_project]
        is_there = [
            each for each in known if (each.project, each.name) == (self.project(theirs.project), theirs.name)
        ]
        # A session that was imported into two projects is two sessions.
        twins = {StoredSession(*row).first_project for row in self._other.execute(query, key)}
        elsewhere = [
            each for each in known if each.agent not in _NAMED_BY_THE_USER and each.first_project not in twins
        ]
        return next(iter(began_there + is_there + elsewhere), None)


def _first_called(db: Database, name: str) -> list[int]:
    """Lists the projects that began under the name, or into which such a one was merged."""
    query = """SELECT coalesce(within, id) FROM projects
        WHERE owner IS NULL AND coalesce(first_name, name) = ? COLLATE NOCASE ORDER BY within NOT NULL"""
    return [project for (project,) in db.execute(query, (name,))]


def _are_one(ours: Checkout, theirs: Checkout) -> bool:
    """Tells whether they have one remote, or are one clone or plain folder."""
    if ours.origin and ours.origin == theirs.origin:
        return True
    if (ours.machine, ours.made_at) != (theirs.machine, theirs.made_at):
        return False
    renamed = ours.made_at and ours.first_commit and ours.first_commit == theirs.first_commit
    return bool(renamed or (ours.folder and ours.folder == theirs.folder))


def _remotes(checkouts: list[Checkout]) -> set[str]:
    return {remote for each in checkouts for remote in (each.origin, each.earlier_origin) if remote}
