"""What the handler of a request works with."""

from dataclasses import dataclass
from functools import cached_property

from ...config.membership import Role
from ...config.settings import Settings
from ..model import identity
from ..protocol.envelope import Caller
from ..scrub import Scrubber
from ..store.authors import visible_anywhere
from ..store.database import Database
from ..store.projects import GENERAL_ID
from ..store.sessions import PROGRAM, add_session, sessions_called
from .projects.recognising import ensure_project, find_project
from .scopes import visible_from


@dataclass(frozen=True, kw_only=True)
class RequestContext:
    """One request's view of the store. The handler runs inside a transaction."""

    db: Database
    settings: Settings
    role: Role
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
        return visible_from(self.db, find_project(self.db, location), author, location.submodule)

    def find_session(self) -> int | None:
        """Returns the caller's session, if it names one and that is stored."""
        project = find_project(self.db, self.caller.place)
        return self._session_in(project.id) if project else None

    def ensure_session(self) -> int | None:
        """Returns the caller's session, if it names one, and stores it if it is new."""
        db, caller = self.db, self.caller
        if not caller.session:
            return None
        project, agent = self.ensure_project(), caller.agent or PROGRAM
        known = self._session_in(project)
        return known or add_session(db, project, agent, caller.session, caller.place, caller.author).id

    def ensure_project(self) -> int:
        """Returns the caller's project, and stores it if it is new."""
        return ensure_project(self.db, self.caller.place).id

    def _session_in(self, project: int) -> int | None:
        # What is saved to the general scope may come from any project's session.
        known = sessions_called(self.db, self.caller.agent, self.caller.session)
        return next((each.id for each in known if project in (each.project.id, GENERAL_ID)), None)
