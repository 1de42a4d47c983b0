"""The server's line to the stack."""

from ...config.membership import role_of
from ...config.moving import HomeAnchor
from ...ops.health.status import read_status
from ...ops.health.verdicts import Status
from ...ops.stack import lifecycle
from ...shared.model.errors import Unavailable
from ...shared.model.location import named
from ..client import Client, client_on
from ..connection import Connection, connect, current_location


class StackStopped(Unavailable):
    """The user has stopped the stack, so a page offers to start it."""


class Backend:
    def __init__(self) -> None:
        self._here = connect(current_location(None))
        self.home, self.settings = self._here.transport.home, self._here.transport.settings
        self.home.create()
        self.anchor = HomeAnchor(self.home, self.home.run)

    def client(self, project: str | None) -> Client:
        return client_on(self.connection(project))

    def connection(self, project: str | None) -> Connection:
        """Returns a connection in that project, or else in the one where the server was started."""
        if self.anchor.has_moved():  # or a request would start a stack in the old place
            raise Unavailable("Afterword's home was moved. Run `afterword ui` again.")
        # An open tab must not undo `afterword down`.
        if self.home.is_down() and role_of(self.home, self.settings).keeps_store:
            raise StackStopped("Afterword was stopped. Start it with `afterword up`.")
        return self._here.at(named(project)) if project else self._here

    def status(self, *, counts: bool = False) -> Status:
        return read_status(self.home, self.settings, counts=counts)

    def start(self) -> None:
        lifecycle.bring_up(self.home, self.settings)
