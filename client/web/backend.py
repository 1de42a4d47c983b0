"""The server's line to the stack."""

from typing import Any

from ...config.membership import keeps_store
from ...config.moving import HomeAnchor
from ...ops.health.status import read_status
from ...ops.health.verdicts import Status
from ...ops.stack import lifecycle
from ...shared.model.errors import Unavailable
from ...shared.model.location import Location, named
from ..client import Client, clean_id, current_location
from ..connection import Connection


class StackStopped(Unavailable):
    pass


class ProjectClient(Client):
    """A client on a connection that it shares."""

    def __init__(self, connection: Connection, location: Location) -> None:
        self._connection, self._location = connection, vars(location)

    def unarchive(self, id: str, state: str) -> None:
        self._write("unarchive", id=clean_id(id), state=state)

    def ask(self, op: str, **fields: Any) -> dict[str, Any]:
        return self._connection.ask(op, location=self._location, **fields)


class Backend:
    def __init__(self) -> None:
        self._connection, self._here = Connection(), current_location(None)
        self.home, self.settings = self._connection.home, self._connection.settings
        self.home.create()
        self.anchor = HomeAnchor(self.home, self.home.run)

    def client(self, project: str | None) -> ProjectClient:
        """With no project, that of the folder in which the server was started."""
        if self.anchor.has_moved():  # or a request would start a stack in the old place
            raise Unavailable("Afterword's home was moved. Run `afterword ui` again.")
        if self.home.is_down() and keeps_store(
            self.home, self.settings
        ):  # an open tab must not undo `afterword down`
            raise StackStopped("Afterword was stopped. Start it with `afterword up`.")
        return ProjectClient(self._connection, named(project) if project else self._here)

    def status(self, *, counts: bool = False) -> Status:
        return read_status(self.home, self.settings, counts=counts)

    def start(self) -> None:
        lifecycle.start(self.home, self.settings)
        lifecycle.wait_for_workers(self.home, self.settings)
