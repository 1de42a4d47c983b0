"""Which projects a machine sends to its team: those that the team has, and those that the user names."""

from contextlib import closing
from typing import Any

from ...config.home import Home
from ...config.membership import Role
from ...shared.bus import Redis
from ...shared.memory.projects.recognising import require_project
from ...shared.model.hook_calls import PROBE
from ...shared.model.location import Location
from ...shared.model.records import GENERAL
from ...shared.projects.locating import locate
from ...shared.store.database import open_database
from ...shared.store.projects import checkouts_of, project_named
from ...shared.store.reading.holdings import project_totals
from .carried_pauses import send_pauses
from .left_out import LeftOut, LeftOutNotes
from .outbound import Outbound
from .payloads import SET_ASIDE, Item, aside, event_in
from .project_board import ProjectBoard, read_projects


class TeamProjects:
    """Decides what is sent. That is done here, so that not even a private project's name leaves."""

    def __init__(self, home: Home, role: Role) -> None:
        self._home, self._keeps_store = home, role.keeps_store
        self.notes, self.outbound = LeftOutNotes(home), Outbound(home, role)
        self._board: ProjectBoard | None = None
        self._began_at: dict[tuple[str, str], Location] = {}

    def refresh(self, connection: Redis) -> None:
        """Reads which projects the team has. Their pauses from before this home joined go to it first."""
        if (board := read_projects(connection, self._board)) is not self._board:
            send_pauses(self._home, connection, self.outbound, board.project_of)
            self._board = board

    def name_of(self, location: Location | None) -> str | None:
        """Returns what the team calls that project, if it has it."""
        return self._board.project_of(location) if self._board and location else None

    def place_of(self, event: dict[str, Any]) -> Location | None:
        """Returns the location of an event or a hook call: a session stays where it began."""
        if event.get("project"):
            return Location(name=event["project"])
        if not event.get("location"):
            return None
        session = event.get("agent", ""), event.get("session", "")
        if session[0] == "conversation" or not session[1]:
            return Location.from_wire(event["location"])
        return self._began_at.setdefault(session, Location.from_wire(event["location"]))

    def sends(self, location: Location, *, typed: bool = False) -> bool:
        """Tells whether the project goes to the team. `typed` is for a name that the user has just given.

        A name from `AFTERWORD_PROJECT` may have been set for private work, before this home joined.
        """
        if self._has(location):
            return True
        return not location.keys and (typed or not self._was_private(location.name))

    def left_out(self, location: Location, *, typed: bool = False) -> LeftOut | None:
        """Returns the project if it is not sent, and notes that, so that the user is told."""
        if self.sends(location, typed=typed):
            return None
        project = LeftOut(location.name, location.root)
        self.notes.note(project)
        return project

    def still_left_out(self) -> list[LeftOut]:
        """Returns the projects that were noted, but drops the notes of those that the team has by now."""
        for each in self.notes.all():
            if self._has(locate(each.folder) if each.folder else Location(name=each.name)):
                self.notes.clear(each)
        return self.notes.all()

    def note_own_projects(self) -> None:
        """Notes each project of the store that is left behind which the team does not have."""
        with closing(open_database(self._home.database)) as db:
            for name in (each.name for each in project_totals(db, None) if each.name != GENERAL):
                known = [each.as_location(name) for each in checkouts_of(db, require_project(db, name).id)]
                if not any(map(self._has, known or [Location(name=name)])):
                    self.notes.note(LeftOut(name, next((each.root for each in known if each.root), None)))

    def admitted(self, item: Item, *, typed: bool = False) -> Item | None:
        """Returns the event if it may be sent. Of one that names no folder, only the fault is sent."""
        note, event = item.get(SET_ASIDE), event_in(item)
        if self._keeps_store or event.get("session", "").startswith(PROBE):
            return item
        if location := self.place_of(event):
            return None if self.left_out(location, typed=typed) else item
        return aside(note["key"], note["reason"]) if note else None

    def _has(self, location: Location) -> bool:
        """Tells whether the team has this project. On the store's own machine it has every one."""
        return self._keeps_store or bool(self.name_of(self.outbound.placed(location)))

    def _was_private(self, name: str) -> bool:
        if not self._home.database.exists():
            return False
        with closing(open_database(self._home.database)) as db:
            return project_named(db, name) is not None
