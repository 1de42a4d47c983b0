"""What the handler of a request works with."""

from dataclasses import dataclass
from functools import cached_property

from ...config.settings import Settings
from ..model import identity
from ..protocol.envelope import Caller
from ..scrub import Scrubber
from . import projects
from .authors import visible_anywhere, visible_from
from .database import Database


@dataclass(frozen=True, kw_only=True)
class RequestContext:
    """One request's view of the store. The handler runs inside a transaction."""

    db: Database
    settings: Settings
    scrubber: Scrubber
    caller: Caller
    key: str  # the envelope's
    reply_to: str | None = None  # for a handler that leaves the reply to a later stage

    @property
    def new_id(self) -> str:
        """Returns the id for a record that this request makes."""
        return identity.record_id(self.key)

    @cached_property
    def scopes(self) -> list[int]:
        """Returns the scopes that the caller sees, its project last. With no location it sees all."""
        author, location = self.caller.author, self.caller.location
        if not location:
            return visible_anywhere(self.db, author)
        return visible_from(self.db, projects.find_project(self.db, location), author, location.submodule)

    def find_session(self) -> int | None:
        """Returns the caller's session, if it names one and that is stored."""
        project = projects.find_project(self.db, self.caller.place)
        return projects.find_session(self.db, self.caller, project.id) if project else None

    def ensure_session(self) -> int | None:
        """Returns the caller's session, if it names one, and stores it if it is new."""
        return projects.session_of_caller(self.db, self.caller)
