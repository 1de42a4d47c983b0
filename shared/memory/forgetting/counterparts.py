"""Matching the projects and sessions of one copy of the store with those of another.

Names alone cannot tell, since projects are renamed, merged and split, and sessions are moved.
"""

from ...model.location import Location
from ...projects.recognition import Checkout
from ...store.backups.comparing import projects_first_called, set_first_name
from ...store.database import Database
from ...store.projects import (
    GENERAL_ID,
    add_former_name,
    add_project,
    checkouts_of,
    first_name_of,
    former_names,
    project_named,
    project_with_id,
)
from ...store.sessions import PROGRAM, Session, get_session, longer_name, sessions_called

_NAMED_BY_THE_USER = ("conversation", PROGRAM)  # two projects may each have a session `s1` of these


class Counterparts:
    """A translation from the ids of the `other` store to the projects and sessions of the store `here`."""

    def __init__(self, other: Database, here: Database) -> None:
        self._other, self._here = other, here
        self._projects: dict[int, int | None] = {GENERAL_ID: GENERAL_ID}
        self._sessions: dict[int, Session | None] = {}

    def project(self, theirs: int) -> int | None:
        if theirs not in self._projects:
            self._projects[theirs] = self._find_project(theirs)
        return self._projects[theirs]

    def ensure_project(self, theirs: int) -> int:
        """Returns the project here. One that is missing is made, under a name that leads to no other."""
        if (known := self.project(theirs)) is not None:
            return known
        name, first_name = project_with_id(self._other, theirs).name, first_name_of(self._other, theirs)
        is_new_here = not projects_first_called(self._here, first_name)
        added = add_project(self._here, Location(name=name, parent="restored"))
        if is_new_here and added.name != first_name:
            set_first_name(self._here, added.id, first_name)
            add_former_name(self._here, added.id, first_name)
        self._projects[theirs] = added.id
        return added.id

    def session(self, theirs: int) -> Session | None:
        if theirs not in self._sessions:
            self._sessions[theirs] = self._find_session(get_session(self._other, theirs))
        return self._sessions[theirs]

    def _find_project(self, theirs: int) -> int | None:
        """Finds a project by its checkouts. Names choose among the parts of a split, or if none is shared."""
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
        found = projects_first_called(self._here, first_name_of(self._other, theirs))
        for name in (project_with_id(self._other, theirs).name, *former_names(self._other, theirs)):
            if namesake := project_named(self._here, name):
                # The name may have passed to a project that the other store knows as another.
                holders = projects_first_called(self._other, first_name_of(self._here, namesake.id))
                if not holders or theirs in holders:
                    found.append(namesake.id)
        return [each for each in found if each != GENERAL_ID]

    def _find_session(self, theirs: Session) -> Session | None:
        known = _called(self._here, theirs)
        began_there = [each for each in known if each.first_project == theirs.first_project]
        place = (self.project(theirs.project.id), theirs.name)
        is_there = [each for each in known if (each.project.id, each.name) == place]
        # A session that was imported into two projects is two sessions.
        twins = {each.first_project for each in _called(self._other, theirs)}
        elsewhere = [
            each for each in known if each.agent not in _NAMED_BY_THE_USER and each.first_project not in twins
        ]
        return next(iter(began_there + is_there + elsewhere), None)


def _called(db: Database, session: Session) -> list[Session]:
    """Returns the sessions with this one's name, with or without the prefix that a move may give it."""
    short = session.name.removeprefix(longer_name(session.first_project, ""))
    names = (short, longer_name(session.first_project, short))
    found = [each for name in names for each in sessions_called(db, session.agent, name)]
    return sorted(found, key=lambda each: each.id)


def _are_one(ours: Checkout, theirs: Checkout) -> bool:
    """Tells whether two checkouts have one remote, or are one clone or plain folder."""
    if ours.origin and ours.origin == theirs.origin:
        return True
    if (ours.machine, ours.made_at) != (theirs.machine, theirs.made_at):
        return False
    renamed = ours.made_at and ours.first_commit and ours.first_commit == theirs.first_commit
    return bool(renamed or (ours.folder and ours.folder == theirs.folder))


def _remotes(checkouts: list[Checkout]) -> set[str]:
    return {remote for each in checkouts for remote in (each.origin, each.earlier_origin) if remote}
