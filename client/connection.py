"""Sending typed requests in a caller's name. Every front reaches the store through this."""

import os
from dataclasses import dataclass, replace
from typing import Self

from ..shared.model.location import Location, named
from ..shared.projects.locating import locate
from ..shared.protocol.envelope import Caller, Envelope
from ..shared.protocol.fields import AS_GIVEN
from ..shared.protocol.messages import Request, Result, Write, validated
from . import transport as transports
from .transport import Transport
from .transport.direct import DirectTransport
from .unconfirmed import safe_to_repeat


@dataclass(frozen=True)
class Connection:
    """A transport, and who speaks through it. As a context manager it closes the transport."""

    transport: Transport
    caller: Caller

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.transport.close()

    def send(self, request: Request[Result]) -> Result:
        """Checks the request, sends it, and returns its reply."""
        envelope = self._envelope(request)
        if not isinstance(request, Write) or request.is_idempotent:
            return self.transport.send(envelope)
        with safe_to_repeat(self.transport.home, envelope) as keyed:
            return self.transport.send(keyed)

    def post(self, request: Write[object]) -> None:
        """Sends a write without waiting for it."""
        self.transport.post(self._envelope(request))

    def at(self, location: Location | None) -> "Connection":
        """Returns the same connection in another project or, with None, in every project."""
        return replace(self, caller=replace(self.caller, location=location))

    def in_session(self, session: str | None) -> "Connection":
        """Returns the same connection in the session that the user names, if they name one."""
        return (
            self
            if session is None
            else replace(self, caller=replace(self.caller, session=session, agent=None))
        )

    def _envelope(self, request: Request[Result]) -> Envelope[Result]:
        return Envelope(validated(type(request), request, AS_GIVEN), validated(Caller, self.caller, AS_GIVEN))


def connect(location: Location | None = None, timeout: float | None = None) -> Connection:
    """Returns the user's connection in a project or, with None, in every project."""
    return Connection(transports.open_transport(timeout), Caller(location=location))


def connect_directly(location: Location | None = None) -> Connection:
    """Does what `connect` does, for a command that only asks, and so can start sooner."""
    return Connection(DirectTransport(), Caller(location=location))


def chosen_project(project: str | None) -> str | None:
    """Returns the name that the caller or the environment gives, if any."""
    project = os.environ.get("AFTERWORD_PROJECT", "").strip() or None if project is None else project
    return None if project is None else named(project).name


def current_location(project: str | None) -> Location:
    """Returns the project that is named, or else the current folder's."""
    name = chosen_project(project)
    return named(name) if name else locate(os.getcwd())


def project_in_words(project: str | None) -> str:
    """Names the project in a message. What a marker asks for may not be the project that was used."""
    location = current_location(project)
    return "this folder's project" if location.is_marked else location.name
